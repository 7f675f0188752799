#include "engine/problems/positions_problem.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/cpu/chunk.hpp"
#include "engine/results/digests.hpp"
#include "engine/results/greek_errors.hpp"
#include "engine/results/valuation.hpp"
#include "engine/results/warnings.hpp"
#include "engine/serial/checksum.hpp"
#include "pricing/analytic/closed_form.hpp"
#include "pricing/position/bumps.hpp"
#include "pricing/position/caveats.hpp"
#include "pricing/position/certain.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/position/prepare.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

// Adds a field to the identity unless every position has its default. The trait is a lone
// position's value, or else a checksum of the book's whole column.
void add_trait(Identity& identity, const PositionField& field,
               std::span<const Position> positions) {
    const std::string usual = field.text_in({});
    std::string column;
    bool all_usual = true;
    for (const Position& position : positions) {
        const std::string text = field.text_in(position);
        all_usual = all_usual && text == usual;
        column += column.empty() ? text : "," + text;
    }
    if (all_usual) return;
    if (positions.size() > 1) {
        column = fmt::format("a column with checksum {:016x}", checksum(column));
    }
    identity.push_back({std::string{field.name}, column});
}

void add_closed_forms(const Position& position, Valuation& result) {
    result.closed_form = closed_form_price(position);
    const double z_score = (result.price - result.closed_form.value_or(required)) /
                           result.std_error.value_or(required);
    if (std::isfinite(z_score)) result.z_score = z_score;
    if (!result.greeks) return;
    if (const std::optional<GreekValues> exact = closed_form_greeks(position)) {
        for (std::size_t i = 0; i < each_greek.size(); ++i) {
            (*result.greeks.*each_greek[i]).closed_form = (*exact)[i];
        }
    }
}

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
    const bool bumped = widened && !evidence.prepared.walks.empty();
    if (bumped) {
        const Arithmetic arithmetic = job.problem.outline().arithmetic;
        doubt =
            widen_errors(evidence, greek_limits(position, arithmetic, evidence.prepared, result),
                         usual, *widened);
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
                                   Arithmetic arithmetic, cpu::Threads threads)
    : Problem({.items = positions.size(), .arithmetic = arithmetic}),
      positions_(positions),
      estimation_(estimation_of(settings, arithmetic)) {
    require(positions.size() <= max_positions, "positions", positions.size(), "at most 10000000");
    try {
        threads.for_each(positions.size(),
                         [&](std::size_t i) { validate_item(i, settings.generator); });
    } catch (const InputError&) {
        // Any thread may have met a bad position, so look again for the first one.
        for (std::size_t i = 0; i < positions.size() && positions.size() > 1; ++i) {
            try {
                validate_item(i, settings.generator);
            } catch (const InputError& error) {
                Diagnostic placed = error.diagnostic();
                placed.message.text += fmt::format(" (at index {})", i);
                throw InputError(std::move(placed));
            }
        }
        throw;
    }
}

void PositionsProblem::validate_item(std::size_t item, Generator generator) const {
    validate(positions_[item]);
    if (generator != Generator::sobol) return;
    const Shape plain = shape_of(positions_[item], {.arithmetic = estimation_.arithmetic});
    if (plain.draws() <= sobol_max_dimensions) return;
    refuse("generator",
           fmt::format("sobol for {} steps of {} normal(s)", plain.steps, plain.normals),
           fmt::format("at most {} normals a path, or another generator", sobol_max_dimensions));
}

// Choices come first, so that a refusal names a changed model before the fields that follow from
// it.
Identity PositionsProblem::identity() const {
    Identity identity{{"positions", fmt::to_string(positions_.size())}};
    for (const bool choices : {true, false}) {
        for (const PositionField& field : position_fields) {
            if (field.is_stored() && (field.domain.kind == FieldKind::choice) == choices) {
                add_trait(identity, field, positions_);
            }
        }
    }
    return identity;
}

Shape PositionsProblem::shape(std::size_t item) const {
    return shape_of(positions_[item], estimation_);
}

Prepared PositionsProblem::prepare(std::size_t item) const {
    return optmc::prepare(positions_[item], estimation_);
}

double PositionsProblem::path_cost(const Shape& shape, std::uint64_t count, double drawing) const {
    const double walks = Walked{estimation_}.walks();
    const double own = shape.walked ? 0.5 + 0.5 * walks * shape.draws() * shape.normals
                                    : 0.37 + 0.03 * shape.steps;
    const std::uint64_t passes = (count + cpu::positions_per_pass - 1) / cpu::positions_per_pass;
    return drawing * static_cast<double>(passes) + own * static_cast<double>(count);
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
    // All of these cast doubt on the error bars, so only the first that applies is given.
    std::optional<Diagnostic> doubt = too_few_paths(evidence, result);
    if (!doubt) doubt = caveats::infinite_variance(position);
    if (!doubt) doubt = error_exceeded(evidence, result);
    if (!doubt) doubt = std::move(about_greeks);
    add_warning(result, std::move(doubt));
    add_warning(result, caveats::step_bias(position, result));
    add_warning(result, caveats::settled_barrier(position));
}

}  // namespace optmc
