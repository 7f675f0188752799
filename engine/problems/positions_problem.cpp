#include "engine/problems/positions_problem.hpp"

#include <algorithm>
#include <cmath>

#include "engine/problems/books.hpp"
#include "engine/results/digests.hpp"
#include "engine/results/greek_errors.hpp"
#include "engine/results/valuation.hpp"
#include "engine/results/warnings.hpp"
#include "pricing/position/bumps.hpp"
#include "pricing/position/caveats.hpp"
#include "pricing/position/certain.hpp"
#include "pricing/position/prepare.hpp"
#include "pricing/position/steps.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

// Whether the errors that allow for rare paths would differ from these.
bool misses_rare_paths(const Evidence& evidence, const Valuation& result,
                       const std::optional<Greeks>& widened) {
    const double error = result.std_error.value_or(infinity);
    const double in_units = error / evidence.prepared.unit;
    const auto is_wider = [&](auto greek) {
        return (widened.value().*greek).std_error != (result.greeks.value().*greek).std_error;
    };
    return evidence.with_unseen_paths(in_units) > in_units ||
           (evidence.job.settings.target_error &&
            unseen_jumps(evidence.prepared, result.paths, error)) ||
           (widened && std::ranges::any_of(each_greek, is_wider));
}

// Widens the errors of the Greeks where need be, and returns any doubt about them. A run under an
// old arithmetic keeps its errors, and is told so here, as only its paths show if that matters.
std::optional<Diagnostic> review_errors(const Position& position, const Evidence& evidence,
                                        Valuation& result) {
    const Job& job = evidence.job;
    std::optional<Greeks> widened = result.greeks;
    std::optional<Diagnostic> doubt;
    const GreekValues usual = widened ? usual_greeks(position) : GreekValues{};
    const bool bumped = widened && evidence.prepared.path.program;
    if (bumped) {
        const auto limits =
            greek_limits(position, job.problem.outline().arithmetic, evidence.prepared, result);
        GreekDoubts doubts;
        for (std::size_t i = 0; i < each_greek.size(); ++i) {
            doubts.widen(evidence, evidence.prepared.greeks.at(i), limits.at(i), usual.at(i),
                         greek_names.at(i), *widened.*each_greek.at(i));
        }
        doubt = doubts.warning();
    }
    if (!job.includes(Correction::rare_paths)) {
        if (misses_rare_paths(evidence, result, widened))
            add_warning(result, lacks_correction(job.settings, Correction::rare_paths));
    } else if (bumped) {
        result.greeks = widened;
        set_digests(result);
    }
    return doubt || !result.greeks ? doubt : far_greeks(*result.greeks, usual);
}

}  // namespace

PositionsProblem::PositionsProblem(std::span<const Position> positions, const Settings& settings,
                                   Arithmetic arithmetic, cpu::Threads threads,
                                   ProgramSource programs)
    : Problem({.items = positions.size(), .arithmetic = arithmetic}),
      positions_(positions),
      estimation_(estimation_of(settings, arithmetic)),
      programs_(std::move(programs)) {
    require(positions.size() <= max_positions, "positions", positions.size(), "at most 10000000");
    check_each(positions.size(), threads, [&](std::size_t item) {
        validate(positions[item]);
        if (settings.generator == Generator::sobol)
            require_sobol_dimensions(shape_of(positions[item], estimation_));
    });
}

Identity PositionsProblem::identity() const {
    return identity_of(positions_.size(),
                       [&](std::size_t item) -> const Position& { return positions_[item]; });
}

Shape PositionsProblem::shape(std::size_t item) const {
    return shape_of(positions_[item], estimation_);
}

Prepared PositionsProblem::prepare(std::size_t item) const {
    return optmc::prepare(positions_[item], estimation_, programs_);
}

double PositionsProblem::path_cost(const Shape& shape, std::uint64_t count, double drawing) const {
    return book_path_cost(shape, count, drawing);
}

double PositionsProblem::deviation(std::size_t item) const {
    return payoff_deviation(positions_[item]);
}

bool PositionsProblem::needs(Correction correction, const Settings& settings) const {
    return settings.greeks && std::ranges::any_of(positions_, [&](const Position& position) {
               return !is_fused(position, estimation_) && changes_bumps(correction, position);
           });
}

bool PositionsProblem::is_certain(std::size_t item) const {
    return optmc::is_certain(positions_[item]);
}

Valuation PositionsProblem::certain_result(const Job& job, std::size_t item,
                                           std::uint64_t paths) const {
    const Position& position = positions_[item];
    const auto [price, greeks] = certain_figures(position, estimation_);
    Valuation result = certain_valuation(job, loss_rule_of(position), price, greeks, paths);
    add_closed_forms(position, result);
    add_warning(result, caveats::zero_vol(position));
    add_warning(result, caveats::settled_barrier(position));
    return result;
}

void PositionsProblem::annotate(std::size_t item, const Evidence& evidence,
                                Valuation& result) const {
    const Position& position = positions_[item];
    add_closed_forms(position, result);
    std::optional<Diagnostic> about_greeks = review_errors(position, evidence, result);
    add_first_doubt(evidence, caveats::infinite_variance(position), std::move(about_greeks),
                    result);
    add_warning(result, caveats::step_bias(position, model_steps_of(position), result));
    add_warning(result, caveats::settled_barrier(position));
}

}  // namespace optmc
