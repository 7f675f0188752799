#include "pricing/smile/local_vols.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "pricing/smile/density.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc::smile {
namespace {

constexpr double most_quoted_slices = 66;  // or one for each expiry
constexpr double last_slice_years = 50;
constexpr double covered_deviations = 4.5;

// The local vol changes as the total variance grows in proportion, so a slice spans about an equal
// factor of it. Before the first expiry the smile keeps its shape, and equal times do.
std::vector<double> slice_ends(const Variances& variances) {
    const std::vector<Smile>& smiles = variances.smiles;
    const double today = variances.forwards.today;
    std::vector<double> log_growths{0};
    std::vector<double> wanted{6};
    double total = wanted[0];
    for (std::size_t i = 1; i < smiles.size(); ++i) {
        log_growths.push_back(ln(variances.at(0, smiles[i].time).shape.value /
                                 variances.at(0, smiles[i - 1].time).shape.value));
        wanted.push_back(std::min(2 + 5 * log_growths[i], 20.0));
        total += wanted[i];
    }
    const double spare = std::max(most_quoted_slices - static_cast<double>(smiles.size()), 0.0);
    const double share = std::min(spare / total, 1.0);

    std::vector<double> ends;
    for (std::size_t i = 0; i < smiles.size(); ++i) {
        const double start = i > 0 ? smiles[i - 1].time : today;
        const int count = 1 + static_cast<int>(share * wanted[i]);
        for (int n = 1; n < count; ++n) {
            double part = static_cast<double>(n) / count;
            if (log_growths[i] > 0.01)
                part = (exp(part * log_growths[i]) - 1) / (exp(log_growths[i]) - 1);
            ends.push_back(start + part * (smiles[i].time - start));
        }
        ends.push_back(smiles[i].time);
    }
    double factor = 1.12;
    do {
        ends.push_back(today + (ends.back() - today) * factor);
        factor = std::min(1 + (factor - 1) * 1.3, 4.0);
    } while (ends.back() < last_slice_years || factor < 1.6);
    return ends;
}

// The ln X beyond which few paths go by that time. `side` is 1 or -1.
double edge_of(const Variances& variances, double time, double side) {
    const double money = variances.at(0, time).shape.value;
    const double farthest = 12 * std::sqrt(money) + money / 2;
    double k = 0;
    for (int round = 0; round < 4; ++round) {
        const double variance = std::max(variances.at(k, time).shape.value, money / 2);
        k = side * std::min(covered_deviations * std::sqrt(variance) + variance / 2, farthest);
    }
    return k;
}

// `w` is the shape that gave the density. Its bend is the node's own, or else the second
// difference.
void set_slopes(NodeSlopes& slopes, const Point& point, const Shape& w, double by_density,
                std::optional<double> spacing) {
    const Shape by = density_gradient(point.k, w);
    if (spacing) slopes.by_neighbours = by_density * by.bend / (*spacing * *spacing);
    slopes.by_spline.first = point.value.first;
    for (std::size_t n = 0; n < 4; ++n) {
        const double of_bend = spacing ? 0 : by.bend * point.bend.weights.at(n);
        slopes.by_spline.weights.at(n) =
            (by_density * by.value - 2 * slopes.by_neighbours) * point.value.weights.at(n) +
            by_density * (by.slope * point.slope.weights.at(n) + of_bend);
    }
}

// A chord lies above a convex curve. This makes the chords right on average, and is smooth.
void lower_to_chords(std::vector<double>& vols, SliceSlopes* slopes) {
    const std::vector<double> exact = vols;
    for (std::size_t i = 1; i + 1 < exact.size(); ++i) {
        const double bulge = (exact[i - 1] + exact[i + 1]) / exact[i] - 2;
        const double damping = 12 + 6 * bulge * bulge;
        const double divisor = 1 + bulge / damping;
        vols[i] /= divisor;
        if (slopes == nullptr) continue;
        const double aside = (damping - 24) / (damping * damping * divisor * divisor);
        slopes->nodes[i + 1].by_exact = {aside, 1 / divisor - aside * (bulge + 2), aside};
    }
}

// The curvature is a second difference, which is its mean around the node. A feature of an early
// smile that is finer than the nodes then counts for its true weight.
std::size_t fill(LocalVolSlice& slice, const Variances& variances, double start,
                 SliceSlopes* slopes) {
    const double time = (start + slice.end) / 2;
    const auto k_at = [&](std::size_t node) {  // with one more node at each end
        return slice.first + (static_cast<double>(node) - 1) * slice.spacing;
    };
    std::array<Variances::Growing, local_vol_nodes + 2> nodes{};
    for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i] = variances.at(k_at(i), time);
    const double least_rate =
        1e-4 * variances.at(0, time).shape.value / (time - variances.forwards.today);
    constexpr double least_density = 0.002;

    if (slopes != nullptr) {
        slopes->time = time;
        for (std::size_t i = 0; i < nodes.size(); ++i)
            slopes->nodes.push_back({.value = variances.knots->at(k_at(i)).value, .by_spline = {}});
    }

    std::size_t limited = 0;
    slice.vols.resize(local_vol_nodes);
    for (std::size_t i = 1; i + 1 < nodes.size(); ++i) {
        Shape w = nodes[i].shape;
        w.bend = (nodes[i - 1].shape.value - 2 * w.value + nodes[i + 1].shape.value) /
                 (slice.spacing * slice.spacing);
        double density = density_factor(k_at(i), w);
        // Where the other terms change quickly too, the mean curvature alone would mislead.
        const double own = density_factor(k_at(i), nodes[i].shape);
        const bool is_mean = density >= std::min(own, 0.1);
        if (density < std::min(own, 0.1)) density = std::min(own, 0.1);
        if (!(density > least_density && nodes[i].rate > least_rate)) ++limited;
        const double vol = slice.vols[i - 1] =
            std::sqrt(std::max(least_rate, nodes[i].rate) / std::max(least_density, density));
        if (slopes == nullptr) continue;
        if (nodes[i].rate > least_rate) slopes->nodes[i].by_rate = vol / (2 * nodes[i].rate);
        if (density > least_density && (is_mean || own < 0.1)) {
            set_slopes(slopes->nodes[i], variances.knots->at(k_at(i)), w, -vol / (2 * density),
                       is_mean ? std::optional{slice.spacing} : std::nullopt);
        }
    }
    lower_to_chords(slice.vols, slopes);
    return limited;
}

LocalVols filled(std::vector<LocalVolSlice> slices, const Variances& variances,
                 std::vector<SliceSlopes>* slopes = nullptr) {
    LocalVols table{.slices = std::move(slices)};
    double start = variances.forwards.today;
    for (LocalVolSlice& slice : table.slices) {
        table.limited += fill(slice, variances, std::min(start, slice.end),
                              slopes != nullptr ? &slopes->emplace_back() : nullptr);
        start = std::max(start, slice.end);
    }
    return table;
}

}  // namespace

LocalVols local_vols_of(const Variances& variances) {
    std::vector<LocalVolSlice> slices;
    for (const double end : slice_ends(variances)) {
        const double first = edge_of(variances, end, -1);
        const double spacing = (edge_of(variances, end, 1) - first) / (local_vol_nodes - 1);
        slices.push_back({.end = end, .first = first, .spacing = spacing});
    }
    return filled(std::move(slices), variances);
}

std::vector<SliceSlopes> slopes_of(LocalVols table, const Variances& variances) {
    std::vector<SliceSlopes> slopes;
    filled(std::move(table.slices), variances, &slopes);
    return slopes;
}

LocalVols moved_local_vols(const LocalVols& table, const Variances& before, const Variances& after,
                           double stretched) {
    std::vector<LocalVolSlice> slices = table.slices;
    const double spot_slide = ln(after.forwards.pure_spot() / before.forwards.pure_spot());
    for (LocalVolSlice& slice : slices) {
        slice.first -=
            spot_slide + (after.forwards.growth(slice.end) - before.forwards.growth(slice.end));
        if (slice.end < stretched)
            slice.end +=
                (after.forwards.today - before.forwards.today) * (1 - slice.end / stretched);
    }
    return filled(std::move(slices), after);
}

}  // namespace optmc::smile
