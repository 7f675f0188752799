// Builds loss bounds that are proven, not estimated. Each cell's line is the chord between the
// losses at its ends, raised by the most that the loss can exceed that chord:
//
// - a stock's loss is linear in the spot and a written option's is convex, so neither exceeds it;
// - a bought option's loss is concave, so its excess at one inner point limits its excess anywhere;
// - a digital is monotone, so it strays by no more than its change over the cell;
// - the spot is convex in the move, which lifts a falling chord by a known amount.
#include "engine/risk/loss_bounds.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numeric>

#include "engine/cpu/aligned.hpp"

namespace optmc {
namespace {

constexpr double reach = 5.5;                 // deviations each way; a move beyond has no bound
constexpr double rounding_allowance = 1e-12;  // as a share of the contracts' gross size
constexpr std::uint32_t contracts_a_thread = 1000;
static_assert(2 * LossBound::cells < group_paths);

// One row's losses, sampled at each cell's start and middle in turn.
struct Curves {
    std::array<double, group_paths> total{};
    std::array<double, group_paths> concave{};
    std::array<double, LossBound::cells> straying{};
    double gross = 0;

    void add(const Leg& first, const std::array<double, group_paths>& losses) {
        const bool digital = first.kind == Leg::black_digital ||
                             first.kind == Leg::normal_digital ||
                             first.kind == Leg::intrinsic_digital;
        gross += std::abs(first.size);
        for (int i = 0; i < group_paths; ++i) total[i] += first.size * losses[i];
        if (digital) {
            for (int cell = 0; cell < LossBound::cells; ++cell) {
                straying[cell] += std::abs(first.size * (losses[2 * cell + 2] - losses[2 * cell]));
            }
        } else if (first.size > 0) {
            for (int i = 0; i < group_paths; ++i) concave[i] += first.size * losses[i];
        }
    }

    void draw_lines(LossBound& bound) const {
        // A cell's middle move gives a spot this far between those at its ends: just under half.
        const double middle = 1 / (1 + exp2(0.5 / bound.cells_per_move));
        for (int cell = 0; cell < LossBound::cells; ++cell) {
            const int i = 2 * cell;
            const double rise = total[i + 2] - total[i];
            const double bulge =
                concave[i + 1] - (concave[i] + middle * (concave[i + 2] - concave[i]));
            const double slack = std::max(bulge, 0.0) / middle + straying[cell] +
                                 std::max(-rise, 0.0) * (1 - 2 * middle) +
                                 rounding_allowance * gross;
            bound.lines[cell] = {total[i] + slack, rise};
        }
    }
};

}  // namespace

std::vector<LossBound> loss_bounds_of(const RiskPlan& plan, const cpu::Stages& stages,
                                      cpu::Threads threads) {
    const RiskView view = plan.view();
    std::vector<LossBound> loss_bounds(plan.moves().rows());
    cpu::AlignedVector<double> moves(loss_bounds.size() * group_paths);
    for (std::size_t u = 0; u < loss_bounds.size(); ++u) {
        const double half = std::max(reach * plan.moves().row(u).deviation, 1e-6);
        loss_bounds[u].first_move = plan.moves().row(u).mean - half;
        loss_bounds[u].cells_per_move = LossBound::cells / (2 * half);
        for (int i = 0; i < group_paths; ++i) {
            moves[u * group_paths + i] = loss_bounds[u].first_move + i * half / LossBound::cells;
        }
    }

    // Row u has the contracts from ends[u] up to ends[u + 1], which may be none.
    std::vector<std::uint32_t> ends(loss_bounds.size() + 1);
    for (std::uint32_t i = 0; i < view.contract_count; ++i) ++ends[plan.first_leg(i).row + 1];
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    std::atomic<std::size_t> next = 0;
    threads.together(view.contract_count / contracts_a_thread, [&] {
        alignas(64) std::array<double, group_paths> losses{};
        for (std::size_t u = next++; u < loss_bounds.size(); u = next++) {
            Curves curves;
            for (std::uint32_t contract = ends[u]; contract < ends[u + 1]; ++contract) {
                stages.doubles.contract_losses(view, contract, moves.data(), group_paths,
                                               losses.data());
                curves.add(plan.first_leg(contract), losses);
            }
            curves.draw_lines(loss_bounds[u]);
        }
    });
    return loss_bounds;
}

}  // namespace optmc
