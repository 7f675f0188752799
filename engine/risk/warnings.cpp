#include "engine/risk/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace optmc {
namespace {

constexpr double most_table_error = 0.02;  // as a share of the smallest expected shortfall

std::optional<Diagnostic> still_underlyings(const RiskPlan& plan) {
    const auto is_still = [](const Moves::Row& one) { return one.deviation == 0; };
    const auto first = std::ranges::find_if(plan.moves().underlyings, is_still);
    if (first == plan.moves().underlyings.end()) return std::nullopt;
    return Diagnostic{.code = "zero-vol",
                      .message = fmt::format(
                          "the moves of {} underlying(s), such as '{}', have a vol of 0: check "
                          "that 0 does not stand for a missing value",
                          std::ranges::count_if(plan.moves().underlyings, is_still),
                          plan.factors().factors[first->name])};
}

std::optional<Diagnostic> rounded_expiries(const RiskPlan& plan) {
    if (plan.expiry_grain == 0) return std::nullopt;
    return Diagnostic{
        .code = "assumed",
        .field = "maturity",
        .message = fmt::format("the options that expire within the horizon have too many different "
                               "expiries, so each settles up to {:.2g} trading days late",
                               plan.expiry_grain * plan.horizon_days)};
}

// `text` follows "3 position(s), such as 'T1', ".
template <class Test>
std::optional<Diagnostic> of_contracts(const RiskPlan& plan, const char* code, Test applies,
                                       std::string_view text) {
    const auto first = std::ranges::find_if(plan.tabled, applies);
    if (first == plan.tabled.end()) return std::nullopt;
    const std::string& id = first->trade->trade().id;
    return Diagnostic{
        .code = code,
        .id = id,
        .message = fmt::format("{} contract(s), such as '{}', {}",
                               std::ranges::count_if(plan.tabled, applies), id, text)};
}

std::optional<Diagnostic> straight_ways(const RiskPlan& plan) {
    const auto applies = [&](const TabledContract& own) {
        const Leg::Kind kind = plan.first_leg(own.contract).kind;
        return (kind == Leg::table || kind == Leg::proxy) && own.trade->depends_on_way(own.years) &&
               (!plan.is_historical() || trading_day_of(own.years) > 1) && !own.has_every_touch;
    };
    return of_contracts(plan, "straight-way", applies,
                        "depend on prices within the horizon, which go to its end in a straight "
                        "line: a fall or a rise that is undone by then is left out");
}

std::optional<Diagnostic> passed_offers(const RiskPlan& plan) {
    const auto applies = [](const TabledContract& own) {
        return own.trade->has_offers_within(own.years);
    };
    return of_contracts(plan, "assumed", applies,
                        "may be exercised or redeemed within the horizon, and are valued as if "
                        "that chance were let pass");
}

}  // namespace

std::vector<Diagnostic> warnings_of(const RiskPlan& plan) {
    std::vector<Diagnostic> warnings = plan.warnings;
    for (auto find : {still_underlyings, rounded_expiries, straight_ways, passed_offers}) {
        if (std::optional<Diagnostic> warning = find(plan)) warnings.push_back(std::move(*warning));
    }
    return warnings;
}

std::optional<Diagnostic> large_table_error(const RiskResult& result) {
    double size = result.worst.empty() ? 0 : std::abs(result.worst[0].loss);
    for (const RiskTail& tail : result.tails) size = std::min(size, std::abs(tail.es));
    const double error = result.table_error.value_or(0);
    if (error <= most_table_error * size) return std::nullopt;
    const auto amount = [](double value) {
        return value < 1000 ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
    };
    return Diagnostic{.code = "table-error",
                      .field = "table_paths",
                      .message = fmt::format(
                          "in the worst scenarios the loss differs from a full revaluation's by up "
                          "to {}, beside a tail loss of {}, and the error bars leave that out: "
                          "more table_paths or a shorter horizon may lessen it",
                          amount(error), amount(size))};
}

}  // namespace optmc
