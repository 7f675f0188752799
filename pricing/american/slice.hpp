// An option's values at one time, on nodes that are evenly spaced in the logarithm of a price.
#pragma once

#include <utility>
#include <vector>

namespace optmc::american {

// The nodes from -below to above. Node 0 is at the price `centre`.
struct Extent {
    double centre = 0;
    int below = 0;
    int above = 0;
};

// A function of the price, such as what exercise pays where that is above 0.
struct Linear {
    double slope = 0;
    double constant = 0;
};

// The chances of the three moves in one step, discounted.
struct Moves {
    double stay = 0;
    double move = 0;  // up, and the same down
};

class Slice {
public:
    // The values begin at 0.
    Slice(double spacing, const Extent& extent);

    [[nodiscard]] double price(int node) const { return extent_.centre * ratios_[index(node)]; }
    [[nodiscard]] double value(int node) const { return values_[index(node)]; }

    // How much more it is worth than exercise.
    [[nodiscard]] double excess(int node, const Linear& paid) const {
        return value(node) - (paid.slope * extent_.centre * ratios_[index(node)] + paid.constant);
    }

    // Takes the values that `later` has at these prices less `drop`. `at_zero` is the value at 0.
    void interpolate(const Slice& later, double drop, double at_zero);

    // Goes back one step, to an extent within the last.
    void step_back(const Extent& extent, const Moves& moves);

    // The same, while the holder may exercise at any time. Beyond a boundary of exercise the excess
    // grows as the square of the distance, and `bend` gives it at the distance of one node.
    void step_back(const Extent& extent, const Moves& moves, const Linear& paid,
                   const Linear& bend);

    // Exercise on a single date, at the prices less `drop`.
    void exercise(const Linear& paid, double drop);

private:
    [[nodiscard]] std::size_t index(int node) const {
        const int place = origin_ + node;
        return static_cast<std::size_t>(place);
    }

    template <class Choose>
    void step_back_with(const Extent& extent, const Moves& moves, Choose choose);
    void place_boundaries(const Linear& paid, const Linear& bend);
    void correct_kinks();
    void place_boundary(int exercised, int outward, const Linear& paid, const Linear& bend);

    Extent extent_;
    int origin_;
    std::vector<double> ratios_;  // of each node's price to the centre
    std::vector<double> values_;
    std::vector<double> spare_;
    std::vector<std::pair<std::size_t, double>> corrections_;  // still to be added, by index
};

}  // namespace optmc::american
