#include "engine/problems/risk_problem.hpp"

#include <fmt/format.h>

#include "engine/risk/attribution.hpp"
#include "engine/serial/bytes.hpp"
#include "engine/serial/checksum.hpp"
#include "optmc/names.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

RiskPlan checked_plan(std::span<const BookEntry> book, const RiskRequest& request,
                      const Settings& settings, Arithmetic arithmetic) {
    const auto refuse_if = [](bool asked, const char* field) {
        if (!asked) return;
        throw InputError({.code = "unused",
                          .field = field,
                          .message = "risk has no use for it, as it serves a price: leave it out"});
    };
    refuse_if(settings.greeks, "greeks");
    refuse_if(settings.sensitivities, "sensitivities");
    refuse_if(settings.antithetic, "antithetic");
    refuse_if(settings.control_variate, "control_variate");
    refuse_if(settings.target_error.has_value(), "target_error");
    require(settings.generator == Generator::mt19937 || settings.generator == Generator::philox,
            "generator", fmt::format("{} for risk", name_of(settings.generator)),
            "mt19937 or philox");
    require(request.worst <= 1000, "worst", request.worst, "at most 1000 scenarios");
    return {book, request, arithmetic};
}

// A history's moves over several days overlap, so they are not independent.
Outline outline_of(const RiskPlan& plan) {
    return {.items = 1,
            .arithmetic = plan.arithmetic,
            .chunk_turns = risk_chunk_turns,
            .paths = plan.is_historical() ? std::optional{plan.moves.scenarios} : std::nullopt,
            .independent_paths = !plan.is_historical() || plan.horizon_days == 1,
            .has_second_pass = true};
}

}  // namespace

RiskProblem::RiskProblem(std::span<const BookEntry> book, const RiskRequest& request,
                         const Settings& settings, Arithmetic arithmetic)
    : RiskProblem(checked_plan(book, request, settings, arithmetic), request) {}

RiskProblem::RiskProblem(RiskPlan plan, const RiskRequest& request)
    : Problem(outline_of(plan)),
      plan_(std::move(plan)),
      request_(request),
      prepared_(optmc::prepare(plan_)) {}

// The identity comes from the netted plan, so the book's rows may be reordered or renamed.
Identity RiskProblem::identity() const {
    ByteWriter moves{to_bytes(plan_.moves.weights, plan_.moves.history)};
    for (const Band& band : plan_.moves.bands) {
        moves.write(std::vector(band.drifts.begin(), band.drifts.end()));
    }
    for (const BridgeStep& step : plan_.moves.bridge) moves.write(step.shrink, step.spread);
    ByteWriter legs{to_bytes(plan_.unit)};
    for (Leg leg : plan_.legs) {
        transfer(legs, leg.kind, leg.row, leg.slope, leg.intercept, leg.gap, leg.asset, leg.cash,
                 leg.today, leg.size);
    }
    return {
        {"command", "risk"},
        {"horizon_days", fmt::to_string(plan_.horizon_days)},
        {"the source of moves", fmt::format("one with checksum {:016x}", checksum(moves.bytes))},
        {"the book", fmt::format("one with checksum {:016x}", checksum(legs.bytes))}};
}

Shape RiskProblem::shape(std::size_t /*item*/) const {
    return {.normals = max(plan_.moves.normals, 1)};
}

double RiskProblem::path_cost(const Shape& /*shape*/, std::uint64_t /*count*/,
                              double drawing) const {
    return 1 + drawing + 0.02 * static_cast<double>(plan_.moves.products()) +
           static_cast<double>(plan_.legs.size());
}

double RiskProblem::deviation(std::size_t /*item*/) const {
    return prepared_.spread * prepared_.unit;
}

bool RiskProblem::needs(Correction correction, const Settings& /*settings*/) const {
    return correction == Correction::early_expiry && plan_.has_early_expiry;
}

bool RiskProblem::accepts(const Valuation& first_pass, const Attribution& second_pass) const {
    return second_pass.has_shape_of(Attribution::empty(*this, cuts_of(plan_, first_pass)));
}

}  // namespace optmc
