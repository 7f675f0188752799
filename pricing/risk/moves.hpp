// How a book's underlyings move to the horizon, in logarithms to base 2.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "optmc/risk.hpp"
#include "pricing/risk/revalue.hpp"

namespace optmc {

struct Moves {
    struct Row {
        std::size_t name;  // its underlying's index among the names given
        double mean = 0;   // of a simulated move
        double deviation;  // the rough standard deviation of its move
        double highest;    // a move exceeds this at most once in 1e15
    };

    std::vector<Row> underlyings;  // to the horizon, in the order in which they are simulated
    // The moves to earlier expiries (expiries.hpp), and then the values of listed legs.
    std::vector<Row> later_rows;
    int normals = 0;          // per scenario; 0 when replaying a history
    std::vector<Band> bands;  // these four are as in RiskView
    std::vector<double> weights;
    std::vector<BridgeStep> bridge;
    std::vector<double> history;
    std::uint64_t scenarios = 0;  // set only when replaying a history

    [[nodiscard]] std::size_t rows() const { return underlyings.size() + later_rows.size(); }
    [[nodiscard]] const Row& row(std::size_t index) const {
        const std::size_t count = underlyings.size();
        return index < count ? underlyings[index] : later_rows[index - count];
    }

    // The multiplications that turn one scenario's normals into its moves.
    [[nodiscard]] std::size_t products() const {
        std::size_t count = 0;
        for (const Band& band : bands) count += std::size_t{1 + band.steps} * band.normals;
        return count * band_size;
    }
};

// Both build the moves of the named underlyings, whose names must be sorted, and throw InputError.
Moves moves_from(const Factors& factors, const std::vector<std::string>& names,
                 std::uint32_t horizon_days);
Moves moves_from(const History& history, const std::vector<std::string>& names,
                 std::uint32_t horizon_days);

// The natural logarithms of one column's growth over each span of days. Throws InputError.
std::vector<double> log_returns(const History& history, std::size_t column, std::size_t span);

}  // namespace optmc
