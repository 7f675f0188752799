// Builds a ValueTable, halving its cells until parabolas fit the values that it is given.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "rng/lanes/lanes.hpp"

namespace optmc {

struct TableRange {
    Pair<double> moves{};          // of the spot, as logarithms to base 2
    Pair<double> vol_moves{};      // equal if the vol stays
    std::optional<double> kink{};  // a growth at which the value is known to bend
    // The only growths at which it will be read, in order, if they are known.
    std::span<const double> growths{};
};

struct TablePoint {
    double growth = 1;
    double vol_ratio = 1;
};

class TableFit {
public:
    // A cell is fine if its parabola misses by less than `share` of the value's usual change.
    TableFit(const TableRange& range, double share);

    static int vol_nodes(const TableRange& range);

    // The points whose values it needs next. It is finished when there are none.
    [[nodiscard]] const std::vector<TablePoint>& wanted() const { return wanted_; }

    // Takes those values. A miss below `noise` says nothing about the fit.
    void take(std::span<const double> values, double noise);

    [[nodiscard]] double largest() const;  // of the values, in size

    // The numbers of the table of (value + offset) / unit.
    [[nodiscard]] std::vector<double> numbers(double offset, double unit) const;

private:
    using Cell = Pair<double>;

    void want_nodes();
    [[nodiscard]] double usual_change() const;
    [[nodiscard]] double miss_in(Cell cell) const;
    [[nodiscard]] bool is_worth_halving(Cell cell) const;

    TableRange range_;
    double share_;
    std::vector<double> places_;                   // of the vol's nodes, from -1 to 1
    std::map<double, std::vector<double>> nodes_;  // by growth: the value at each of those
    std::vector<Cell> tried_;                      // whose quarters are wanted
    std::vector<double> ends_;                     // the upper end of each cell that is fine
    std::vector<TablePoint> wanted_;
};

}  // namespace optmc
