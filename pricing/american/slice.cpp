#include "pricing/american/slice.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/american/unfused.hpp"
#include "rng/math/exp.hpp"

namespace optmc::american {
namespace {

constexpr int margin = 8;  // nodes beyond the extent, which a step may read and write

OPTMC_KERNEL TwoDoubles two_at(const double* first) {
    TwoDoubles two;
    memcpy(&two, first, sizeof two);
    return two;
}

// A sum over nodes misses the integral of a function with a kink, by Euler and Maclaurin's terms.
// `gains` are those of exercise at four nodes in a row, and turn positive between the middle two.
// Returns what to add at these two, so that the error is of the fourth order in the spacing.
Pair<double> kink_corrections(const std::array<double, 4>& gains) {
    const double rise = gains[2] - gains[1];
    const double bend =
        std::clamp((gains[0] - gains[1] - gains[2] + gains[3]) / 2, -2 * rise, 2 * rise);
    const double first_slope = rise - bend / 2;
    const double slope = sqrt(positive_part(first_slope * first_slope - 2 * bend * gains[1]));
    const double root = slope > 0 ? -2 * gains[1] / (first_slope + slope) : bend < 0 ? 1 : 0;
    const double a = 1 - root;
    const double bernoulli2 = a * (a - 1) + 1.0 / 6;
    const double bernoulli3 = a * (a - 1) * (a - 0.5);
    const double mass = bernoulli2 * slope / 2 + bernoulli3 * bend / 6;
    const double inside = bernoulli3 * slope / 3 + root * mass;
    return {mass - inside, inside};
}

}  // namespace

Slice::Slice(double spacing, const Extent& extent)
    : extent_(extent),
      origin_(extent.below + margin),
      ratios_(index(extent.above + margin) + 1, 1),
      values_(ratios_.size()),
      spare_(ratios_.size()) {
    const double up = exp(spacing);
    const double down = 1 / up;
    for (std::size_t i = index(1); i < ratios_.size(); ++i) ratios_[i] = ratios_[i - 1] * up;
    for (std::size_t i = index(0); i > 0; --i) ratios_[i - 1] = ratios_[i] * down;
}

// The cubics are in the price, and so are exact where the value is linear.
void Slice::interpolate(const Slice& later, double drop, double at_zero) {
    const int lowest = -later.extent_.below;
    const int highest = later.extent_.above;
    const auto on_line = [&](int node, double at) {
        const double rise = later.value(node + 1) - later.value(node);
        return later.value(node) +
               rise * (at - later.price(node)) / (later.price(node + 1) - later.price(node));
    };
    const double* const r = &later.ratios_[later.index(-1)];
    const std::array<double, 4> scales{1 / ((r[0] - r[1]) * (r[0] - r[2]) * (r[0] - r[3])),
                                       1 / ((r[1] - r[0]) * (r[1] - r[2]) * (r[1] - r[3])),
                                       1 / ((r[2] - r[0]) * (r[2] - r[1]) * (r[2] - r[3])),
                                       1 / ((r[3] - r[0]) * (r[3] - r[1]) * (r[3] - r[2]))};
    int left = lowest + 1;
    for (int node = -extent_.below; node <= extent_.above; ++node) {
        const double at = max(price(node) - drop, 0.0);
        double& found = values_[index(node)];
        if (at < later.price(lowest) / 2) {
            found = at_zero + (later.value(lowest) - at_zero) * at / later.price(lowest);
        } else if (at < later.price(lowest)) {
            found = on_line(lowest, at);
        } else if (at > later.price(highest)) {
            found = on_line(highest - 1, at);
        } else {
            while (left < highest - 2 && later.price(left + 1) <= at) ++left;
            const double x = at / later.price(left);
            const double* const v = &later.values_[later.index(left - 1)];
            const double middle = v[1];  // left out of the sum, to spare its digits
            found = middle + (x - r[1]) * ((x - r[2]) * (x - r[3]) * scales[0] * (v[0] - middle) +
                                           (x - r[0]) * (x - r[3]) * scales[2] * (v[2] - middle) +
                                           (x - r[0]) * (x - r[2]) * scales[3] * (v[3] - middle));
        }
    }
}

template <class Choose>
void Slice::step_back_with(const Extent& extent, const Moves& moves, Choose choose) {
    // Beyond its ends, the value is linear in the price.
    double* const low = &values_[index(-extent_.below)];
    double* const high = &values_[index(extent_.above)];
    low[-1] = low[0] + (low[0] - low[1]) * ratios_[index(-1)];
    high[1] = high[0] + (high[0] - high[-1]) * ratios_[index(1)];

    extent_ = extent;
    const double* const from = values_.data();
    const double* const ratios = ratios_.data();
    double* const to = spare_.data();
    const double stay = moves.stay;
    const double move = moves.move;
    const auto step_two = [=](std::size_t i) OPTMC_LAMBDA {
        const TwoDoubles held =
            stay * two_at(from + i) + move * (two_at(from + i - 1) + two_at(from + i + 1));
        const TwoDoubles chosen = choose(held, ratios + i);
        memcpy(to + i, &chosen, sizeof chosen);
    };
    const std::size_t last = index(extent.above);
    for (std::size_t i = index(-extent.below) / 2 * 2; i <= last; i += 4) {
        step_two(i);
        step_two(i + 2);
    }
    values_.swap(spare_);
}

void Slice::step_back(const Extent& extent, const Moves& moves) {
    correct_kinks();
    step_back_with(extent, moves,
                   [](TwoDoubles held, const double* /*ratios*/) OPTMC_LAMBDA { return held; });
}

void Slice::step_back(const Extent& extent, const Moves& moves, const Linear& paid,
                      const Linear& bend) {
    const double slope = paid.slope * extent.centre;
    const double constant = paid.constant;
    step_back_with(extent, moves, [=](TwoDoubles held, const double* ratios) OPTMC_LAMBDA {
        const TwoDoubles taken = slope * two_at(ratios) + constant;
        return held > taken ? held : taken;
    });
    place_boundaries(paid, bend);
    correct_kinks();  // a step late, as exercise would undo a negative correction of a sharp kink
}

void Slice::place_boundaries(const Linear& paid, const Linear& bend) {
    constexpr int stride = 8;  // a narrower region of exercise may keep its boundaries on nodes
    const int last = extent_.above - 3;
    int node = 3 - extent_.below;
    bool is_held = excess(node, paid) > 0;
    while (node < last) {
        const int next = min(node + stride, last);
        if ((excess(next, paid) > 0) != is_held) {
            while ((excess(node + 1, paid) > 0) == is_held) ++node;
            place_boundary(is_held ? node + 1 : node, is_held ? -1 : 1, paid, bend);
            is_held = excess(next, paid) > 0;
        }
        node = next;
    }
}

// A step gets the node next to the boundary wrong, so that one follows from the two beyond it. The
// root of the excess is taken as a parabola, whose slope at the boundary is known.
void Slice::place_boundary(int exercised, int outward, const Linear& paid, const Linear& bend) {
    const auto unit_at = [&](double at) { return bend.slope * at + bend.constant; };
    const double rough_unit = unit_at(price(exercised));
    if (!(rough_unit > 0)) return;
    const int node =
        excess(exercised + outward, paid) > rough_unit ? exercised : exercised + outward;
    const double near = sqrt(positive_part(excess(node + outward, paid)));
    const double far = sqrt(positive_part(excess(node + 2 * outward, paid)));
    const double nodes_off = std::clamp(near / sqrt(rough_unit), 1.0, 2.0);
    const double unit =
        unit_at(price(node) + (nodes_off - 1) * (price(node - outward) - price(node)));
    const double slope = sqrt(positive_part(unit));
    const double turn = far - near - slope;
    if (!(std::abs(turn) < slope)) return;  // the boundary moves too quickly for the nodes
    const double root = min(near - slope - turn * (2 * nodes_off - 1) / (2 * nodes_off + 1), slope);
    if (root > 0) values_[index(node)] += positive_part(root * root - excess(node, paid));
}

void Slice::exercise(const Linear& paid, double drop) {
    std::vector<double>& gains = spare_;
    const std::size_t first = index(-extent_.below);
    const std::size_t last = index(extent_.above);
    for (std::size_t i = first; i <= last; ++i) {
        const double at = max(extent_.centre * ratios_[i] - drop, 0.0);
        gains[i] = paid.slope * at + paid.constant - values_[i];
        values_[i] += positive_part(gains[i]);
    }
    for (std::size_t i = first + 1; i + 2 <= last; ++i) {
        if ((gains[i] > 0) == (gains[i + 1] > 0)) continue;
        std::array<double, 4> near{gains[i - 1], gains[i], gains[i + 1], gains[i + 2]};
        const bool falls = gains[i] > 0;
        if (falls) std::ranges::reverse(near);
        const auto [outside, inside] = kink_corrections(near);
        corrections_.emplace_back(i, falls ? inside : outside);
        corrections_.emplace_back(i + 1, falls ? outside : inside);
    }
}

void Slice::correct_kinks() {
    for (const auto& [at, amount] : corrections_) values_[at] += amount;
    corrections_.clear();
}

}  // namespace optmc::american
