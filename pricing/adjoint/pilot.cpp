#include "pricing/adjoint/pilot.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc::adjoint {
namespace {

constexpr double unknown = std::numeric_limits<double>::infinity();
constexpr double deviations_a_mean_size = 1.25;  // of a normal
constexpr double wild_stretch = 3;
constexpr double least_paths_in_band = 100;

// Half a wide band's width, as a share of the distance over which the density may change. It
// shrinks as the paths grow, so that the bias keeps its ratio to the standard error.
double band_share(std::uint64_t paths) {
    return std::min(2 * exp(-ln(static_cast<double>(paths)) / 5), 0.45);
}

// One comparison on one row of the table. Its gap is a - b.
struct Edge {
    Op op = Op::greater;
    double spread =
        unknown;  // the least standard deviation of the gap, or of its move between dates
    double apart = unknown;                        // from another edge
    std::array<double, 2> ends{unknown, unknown};  // from 0 to each end of the gap's range
    std::array<bool, 2> has_side{};                // whether some paths are below 0, and above
    bool rests_at_0 = false;                       // on some path, as max(x, 0) does
    std::size_t forms = 0;                         // in which the program seems to write it
    double only_side = 0;  // its sign is that of the gaps that it shares with an edge that rests

    void see_spread(double size) {
        if (size > 0) spread = std::min(spread, size);
    }

    // One extreme path may lie near 0 by chance, so each end is judged by two.
    void see_range(std::span<const double> gaps) {
        for (int side = 0; side < 2; ++side) {
            double last = -unknown;
            double next = -unknown;
            for (const double gap : gaps) {
                const double outwards = side == 0 ? -gap : gap;
                next = std::max(next, std::min(last, outwards));
                last = std::max(last, outwards);
            }
            has_side.at(side) = has_side.at(side) || next > 0;
            if (last != 0)
                ends.at(side) = std::min(ends.at(side), std::max(std::abs(last), std::abs(next)));
        }
        rests_at_0 = rests_at_0 || std::ranges::count(gaps, 0.0) > 0;
    }

    [[nodiscard]] bool is_surrounded() const { return has_side[0] && has_side[1]; }

    // The distance over which the density is smooth. Paths on one side alone cannot show how near 0
    // a range ends that today's prices bound, so that is given, as a share of the spread.
    [[nodiscard]] double reach(double clear) const {
        const double end = std::ranges::min(ends);
        const double seen = std::clamp(2 * std::min(end, apart), spread / 1024, spread);
        return end < spread / 4 && !is_surrounded() ? std::min(seen, 2 * clear * spread) : seen;
    }

    // Where paths rest at 0 the jump is on one side of them, whose bias is of first order.
    [[nodiscard]] EdgeBand band(double width) const {
        if (!rests_at_0 && only_side != 0)
            return {4 / width, only_side > 0 ? 2.0 : 0.0, only_side < 0 ? 2.0 : 0.0};
        if (op == Op::equal && !rests_at_0 && is_surrounded()) return {};
        if (op != Op::equal && !rests_at_0) return {1 / width, 1, 1};
        return {4 / width, op == Op::at_least ? 0.0 : 2.0, op == Op::greater ? 0.0 : 2.0};
    }
};

using Edges = std::map<std::size_t, Edge>;  // by their cells

// Of a - weight b. The deviation comes from the mean distance from the mean.
struct Moments {
    double mean = 0;
    double deviation = 0;
};

Moments moments_of(std::span<const double> a, std::span<const double> b, double weight) {
    const auto at = [&](std::size_t i) { return (a[i] - a[0]) - weight * (b[i] - b[0]); };
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += at(i);
    const auto count = static_cast<double>(a.size());
    const double mean = sum / count;
    double distance = 0;
    for (std::size_t i = 0; i < a.size(); ++i) distance += std::abs(at(i) - mean);
    return {mean + (a[0] - weight * b[0]), deviations_a_mean_size * distance / count};
}

// One run of a comparison on the pilot's paths.
struct Sighting {
    Edge* edge = nullptr;
    std::vector<double> gaps;
    double deviation = 0;
};

bool is_as_far(double gap, double other) {
    return std::abs(gap) == std::abs(other);
}

// An edge such as x > 0 must be met from the same side alone as max(x, 0) > 0 is.
void share_side(const Sighting& resting, const Sighting& other) {
    for (std::size_t i = 0; resting.edge->rests_at_0 && i < other.gaps.size(); ++i) {
        if (other.gaps[i] != 0 && is_as_far(resting.gaps[i], other.gaps[i]))
            other.edge->only_side = other.gaps[i];
    }
}

// Two edges that paths come near together, such as the ends of a range, must not lie in each
// other's bands. A program knows one edge again (jumps.cpp), but not if it is written in another
// way, and the bias is then of first order.
void keep_apart(const Sighting& one, const Sighting& other) {
    constexpr double rounding = 1e-9;
    constexpr double apart_if_rewritten = 1.0 / 32;
    if (one.deviation == 0 || other.deviation == 0) return;
    const double ratio = one.deviation / other.deviation;
    for (const double sign : {-1.0, 1.0}) {
        const auto [mean, deviation] = moments_of(one.gaps, other.gaps, sign * ratio);
        double distance = (std::abs(mean) + deviation) / one.deviation;
        if (distance <= rounding)
            distance =
                std::ranges::equal(one.gaps, other.gaps, is_as_far) ? unknown : apart_if_rewritten;
        for (const Sighting* each : {&one, &other})
            each->edge->apart = std::min(each->edge->apart, distance * each->deviation);
    }
}

// Whether the two put every path on the same side, or every one on the other.
bool may_be_one_edge(const Sighting& one, const Sighting& other) {
    constexpr std::size_t least_on_a_side = 4;
    std::size_t above = 0;
    std::size_t alike = 0;
    for (std::size_t i = 0; i < one.gaps.size(); ++i) {
        above += one.gaps[i] > 0 ? 1 : 0;
        alike += (one.gaps[i] > 0) == (other.gaps[i] > 0) ? 1 : 0;
    }
    return std::min(above, one.gaps.size() - above) >= least_on_a_side &&
           alike % one.gaps.size() == 0;
}

using Lasts = std::map<const Instruction*, Sighting>;

// Forms of one edge differ on a path that is not resting.
std::size_t forms_of(const Sighting& one, const Lasts& lasts) {
    const auto path = std::ranges::max_element(one.gaps, {}, magnitude<double>) - one.gaps.begin();
    std::set<double> distances;
    for (const auto& [instruction, other] : lasts) {
        if (may_be_one_edge(one, other) && other.gaps[path] != 0)
            distances.insert(std::abs(other.gaps[path]));
    }
    return distances.size();
}

// What a path did at the last date, and may do at the next, shapes the density and the jump over
// the distance that it moves between them.
Edges edges_of(const PathProgram& path, double stretch, const Pilot& pilot) {
    Edges edges;
    Lasts lasts;
    pilot(path, stretch, [&](const Instruction& one, std::size_t cell, auto gaps) {
        if (!std::ranges::all_of(gaps, [](double gap) { return std::isfinite(gap); })) return;
        Edge& edge = edges[cell];
        edge.op = static_cast<Op>(one.immediate);
        const double own = moments_of(gaps, gaps, 0).deviation;
        edge.see_spread(own / stretch);
        edge.see_range(gaps);
        Sighting& last = lasts[&one];
        if (last.edge != nullptr) {
            const double move =
                std::max(moments_of(gaps, last.gaps, 1).deviation, own / 1024) / stretch;
            edge.see_spread(move);
            if (last.edge->spread < unknown) last.edge->see_spread(move);
        }
        last = {&edge, {gaps.begin(), gaps.end()}, own};
        edge.forms = std::max(edge.forms, forms_of(last, lasts));
        for (const auto& [instruction, other] : lasts) {
            if (instruction == &one) continue;
            keep_apart(last, other);
            share_side(last, other);
            share_side(other, last);
        }
    });
    return edges;
}

// Wilder paths show how a gap can move, and whether it can rest at 0, where the others never went.
void see_wilder_paths(Edges& edges, const PathProgram& path, const Pilot& pilot) {
    const auto is_known = [](const Edge& edge) { return edge.is_surrounded() || edge.rests_at_0; };
    if (std::ranges::all_of(edges, [&](const auto& one) {
            return is_known(one.second) && one.second.spread < unknown;
        }))
        return;
    for (const auto& [cell, wild] : edges_of(path, wild_stretch, pilot)) {
        Edge& edge = edges[cell];
        if (edge.spread == unknown) edge = wild;
        edge.rests_at_0 = edge.rests_at_0 || wild.rests_at_0;
        if (edge.only_side == 0) edge.only_side = wild.only_side;
        for (int side = 0; side < 2; ++side) {
            if (!wild.has_side.at(side)) continue;
            const double known =
                std::exchange(edge.has_side.at(side), true) ? edge.ends.at(side) : 0;
            edge.ends.at(side) = std::max(known, wild.ends.at(side));
        }
    }
}

}  // namespace

Bands choose_bands(PathProgram& path, const BandSetup& setup) {
    Edges edges = edges_of(path, 1, setup.pilot);
    see_wilder_paths(edges, path, setup.pilot);
    const double share = band_share(setup.paths);
    Bands bands;
    for (const auto& [cell, edge] : edges) {
        if (edge.spread == unknown) continue;
        const double reach = edge.reach(setup.clear);
        bands.lacks_one = bands.lacks_one || reach == 0;
        if (reach == 0) continue;
        const auto numbers = reinterpret<std::array<double, 3>>(edge.band(share * reach));
        std::ranges::copy(numbers, &path.table[cell]);
        bands.has_any = true;
        bands.has_many_forms = bands.has_many_forms || edge.forms > 2;
        const double part = reach / edge.spread;
        if (part < 1.0 / 64 &&
            static_cast<double>(setup.paths) * share * part < least_paths_in_band)
            bands.is_too_narrow = true;
    }
    return bands;
}

}  // namespace optmc::adjoint
