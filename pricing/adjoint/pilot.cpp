#include "pricing/adjoint/pilot.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "pricing/adjoint/jumps.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc::adjoint {
namespace {

constexpr double unknown = std::numeric_limits<double>::infinity();
constexpr double deviations_a_mean_size = 1.25;  // of a normal

// One comparison on one row of the table.
struct Edge {
    Op op = Op::greater;
    double spread = unknown;  // the least standard deviation of a - b, or of its move between dates
    double room = unknown;    // from 0 to the nearer end of its range, or to another edge
    bool rests_at_0 = false;  // on some path, as max(x, 0) does

    void see_spread(double size) {
        if (size > 0) spread = std::min(spread, size);
    }

    // One extreme path may lie near 0 by chance, so each end is judged by two.
    void see_range(std::span<const double> gaps) {
        for (const double side : {-1.0, 1.0}) {
            double last = -unknown;
            double next = -unknown;
            for (const double gap : gaps) {
                next = std::max(next, std::min(last, side * gap));
                last = std::max(last, side * gap);
            }
            if (last != 0) room = std::min(room, std::max(std::abs(last), std::abs(next)));
        }
        rests_at_0 = rests_at_0 || std::ranges::count(gaps, 0.0) > 0;
    }

    // Where paths rest at 0 the jump is on one side of them, whose bias is of first order.
    [[nodiscard]] EdgeBand band(double share) const {
        const double width = share * std::clamp(2 * room, spread / 1024, spread);
        if (!rests_at_0) return op == Op::equal ? EdgeBand{} : EdgeBand{1 / width, 1, 1};
        return {4 / width, op == Op::at_least ? 0.0 : 2.0, op == Op::greater ? 0.0 : 2.0};
    }
};

// The standard deviation of a - sign b, from its mean distance from its mean.
double deviation_between(std::span<const double> a, std::span<const double> b, double sign = 1) {
    const auto at = [&](std::size_t i) {
        return (a[i] - a[0]) - (b.empty() ? 0 : sign * (b[i] - b[0]));
    };
    const auto count = static_cast<double>(a.size());
    double mean = 0;
    for (std::size_t i = 0; i < a.size(); ++i) mean += at(i) / count;
    double distance = 0;
    for (std::size_t i = 0; i < a.size(); ++i) distance += std::abs(at(i) - mean) / count;
    return deviations_a_mean_size * distance;
}

// One run of a comparison on the pilot's paths.
struct Sighting {
    Edge* edge = nullptr;
    std::vector<double> gaps;
};

// Two levels of one price, such as the ends of a range, must not lie in each other's bands.
void keep_apart(const Sighting& one, const Sighting& other, double deviation) {
    const double rounding = 1e-9 * deviation;
    for (const double sign : {-1.0, 1.0}) {
        const double distance = std::abs(one.gaps[0] - sign * other.gaps[0]);
        if (distance <= rounding || deviation_between(one.gaps, other.gaps, sign) >= rounding)
            continue;
        for (Edge* edge : {one.edge, other.edge}) edge->room = std::min(edge->room, distance);
    }
}

// By their cells. What a path did at the last date, and may do at the next, shapes the density and
// the jump over the distance that it moves between them.
std::map<std::size_t, Edge> edges_of(const PathProgram& path, double stretch, const Pilot& pilot) {
    std::map<std::size_t, Edge> edges;
    std::map<const Instruction*, Sighting> lasts;
    pilot(path, stretch, [&](const Instruction& one, std::size_t cell, auto gaps) {
        if (!std::ranges::all_of(gaps, [](double gap) { return std::isfinite(gap); })) return;
        Edge& edge = edges[cell];
        edge.op = static_cast<Op>(one.immediate);
        const double own = deviation_between(gaps, {});
        edge.see_spread(own / stretch);
        edge.see_range(gaps);
        Sighting& last = lasts[&one];
        if (last.edge != nullptr) {
            const double move = std::max(deviation_between(gaps, last.gaps), own / 1024) / stretch;
            edge.see_spread(move);
            if (last.edge->spread < unknown) last.edge->see_spread(move);
        }
        last = {&edge, {gaps.begin(), gaps.end()}};
        for (const auto& [instruction, other] : lasts) {
            if (instruction != &one) keep_apart(last, other, own);
        }
    });
    return edges;
}

}  // namespace

double band_share(std::uint64_t paths) {
    return std::min(1.6 * exp(-ln(static_cast<double>(paths)) / 5), 0.4);
}

// Where the sides differ by the same on every path, wilder paths may show how they can move.
void choose_bands(const Trace& trace, std::vector<double>& table, std::uint64_t paths,
                  const ProgramSource& source, const Pilot& pilot) {
    const Trace tallying = pilot_of(trace);
    if (tallying.code.empty()) return;
    PathProgram path{source(tallying), std::move(table)};
    std::map<std::size_t, Edge> edges = edges_of(path, 1, pilot);
    if (std::erase_if(edges, [](const auto& one) { return one.second.spread == unknown; }) > 0)
        edges.merge(edges_of(path, 3, pilot));
    table = std::move(path.table);
    for (const auto& [cell, edge] : edges) {
        if (edge.spread == unknown) continue;
        const auto numbers = reinterpret<std::array<double, 3>>(edge.band(band_share(paths)));
        std::ranges::copy(numbers, &table[cell]);
    }
}

}  // namespace optmc::adjoint
