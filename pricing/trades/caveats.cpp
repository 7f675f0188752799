#include "pricing/trades/caveats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pricing/position/caveats.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/trades/exercise_dates.hpp"
#include "pricing/trades/figures.hpp"
#include "pricing/trades/local_steps.hpp"

namespace optmc::caveats {
namespace {

// Returns the first asset's warning, with its name.
template <class Caveat>
std::optional<Diagnostic> of_any_asset(const ResolvedTrade& trade, Caveat caveat) {
    for (std::size_t i = 0; i < trade.assets.size(); ++i) {
        std::optional<Diagnostic> warning = caveat(trade.assets[i]);
        if (warning && trade.assets.size() > 1)
            warning->message.text +=
                fmt::format(" (for the underlying '{}')", trade.underlyings[i]);
        if (warning) return warning;
    }
    return std::nullopt;
}

std::optional<Diagnostic> coarse_steps(const ResolvedTrade& trade, const Valuation& found) {
    const double longest = longest_step_in(trade.timeline);
    if (longest == 0) return std::nullopt;
    const auto steps = static_cast<int>(std::round(trade.position.maturity / longest));
    std::optional<Diagnostic> warning = of_any_asset(trade, [&](Position asset) {
        if (!trade.has_cliffs) asset.payoff = Payoff::vanilla;
        return step_bias(asset, steps, found);
    });
    if (warning) warning->field = "substeps";
    return warning;
}

std::optional<Diagnostic> coarse_local_vol(const ResolvedTrade& trade, const Valuation& found) {
    if (trade.surfaces.empty() || !found.std_error) return std::nullopt;
    const double bias = local_vol_bias(trade) * found.payoff.stdev.value_or(0);
    if (bias <= 2 * *found.std_error) return std::nullopt;
    return Diagnostic{
        .code = "step-bias",
        .field = "substeps",
        .message = fmt::format("{} steps of local vol may leave a bias of about {:.2g} in "
                               "the price, which exceeds the standard error: more "
                               "substeps reduce it",
                               steps_in(trade.timeline), bias)};
}

std::optional<Diagnostic> coarse_exercise(const PreparedTrade& prepared, const Valuation& found) {
    const ResolvedTrade& trade = prepared.resolved;
    const double bias = stand_in_bias(trade, found);
    if (bias == 0 || !found.std_error || bias <= 2 * *found.std_error ||
        surely_ends_today(prepared, found)) {
        return std::nullopt;
    }
    return Diagnostic{
        .code = "exercise-bias",
        .field = "exercise",
        .message = fmt::format(
            "the dates that stand in for exercise at any time ({} of them) may "
            "leave the price low by about {:.2g}, which exceeds the standard error{}",
            trade.most_decisions, bias, reads_own_dates(trade) ? "" : ": more steps reduce it")};
}

std::optional<Diagnostic> ended_earlier(const ResolvedTrade& trade) {
    if (!trade.has_ended) return std::nullopt;
    return Diagnostic{
        .code = "ended",
        .message = trade.position.payoff == Payoff::barrier
                       ? "the option has been knocked out, so it is worth 0"
                       : "the contract stopped on a date that is past, so it is worth 0"};
}

std::optional<Diagnostic> certain_asset(const ResolvedTrade& trade) {
    return of_any_asset(
        trade, [&](const Position& asset) { return zero_vol(asset, trade.assets.size() > 1); });
}

std::optional<Diagnostic> hit_barrier(const ResolvedTrade& trade) {
    if (trade.position.payoff != Payoff::barrier || trade.has_ended || !trade.watches_today)
        return std::nullopt;
    Position position = trade.position;
    position.spot = trade.assets[0].spot;
    const bool may_pay_rebate =
        trade.inputs.terms.contains("rebate") && !Barrier::is_hit_today(position);
    return may_pay_rebate ? std::nullopt : settled_barrier(position);
}

// The matrix correlates each of Heston's two normals, and a price mixes them by its own `rho`.
std::optional<Diagnostic> weakened_correlation(const ResolvedTrade& trade) {
    if (trade.position.model != Model::heston || !trade.factor) return std::nullopt;
    const auto [lowest, highest] = std::ranges::minmax_element(trade.assets, {}, &Position::rho);
    for (const auto end : {lowest, highest}) {
        const auto one = static_cast<std::size_t>(end - trade.assets.begin());
        for (std::size_t other = 0; other < trade.assets.size(); ++other) {
            const double rho = trade.assets[other].rho;
            const double given = correlation_of(*trade.factor, one, other);
            const double found =
                given * (end->rho * rho + sqrt((1 - end->rho * end->rho) * (1 - rho * rho)));
            if (std::abs(found - given) <= 0.01) continue;
            return Diagnostic{.code = "weakened-correlation",
                              .field = "rho",
                              .message = fmt::format(
                                  "under heston, assets with unlike rho move together less than "
                                  "their correlation says: "
                                  "the prices of '{}' and '{}' have {:.2f}, not {:.2f}",
                                  trade.underlyings[one], trade.underlyings[other], found, given)};
        }
    }
    return std::nullopt;
}

// A `strike` or a `barrier` is there for the contract to take, but a `rate` has a job of its own.
std::optional<Diagnostic> hidden_default(const ResolvedTrade& trade) {
    for (const ContractTerm& term : trade.contract.terms()) {
        const auto* field = std::ranges::find(position_fields, term.name, &PositionField::name);
        const auto given = trade.inputs.terms.find(term.name);
        if (!term.has_default || field == position_fields.end() || !field->is_stored() ||
            given == trade.inputs.terms.end() || term.name == "strike" || term.name == "barrier" ||
            field->member.get(trade.assets[0]) != given->second[0]) {
            continue;
        }
        return Diagnostic{.code = "term-is-field",
                          .field = term.name,
                          .message = fmt::format(
                              "the term '{0}' takes the trade's own {0}, {1}, and not its default: "
                              "rename it if it means something else",
                              term.name, given->second[0])};
    }
    return std::nullopt;
}

// The built-in contracts that are per unit of notional take fractions.
std::optional<Diagnostic> percentage_as_number(const ResolvedTrade& trade) {
    const Payoff payoff = trade.position.payoff;
    if (payoff != Payoff::autocallable && payoff != Payoff::cliquet &&
        payoff != Payoff::variance_swap)
        return std::nullopt;
    for (const auto& [name, values] : trade.inputs.terms) {
        const double size = std::abs(values[0]);
        // One far larger is a level that is meant never to be reached.
        if (name == "periods_per_year" || size < (name == "coupon" ? 1 : 3) || size > 200) continue;
        return Diagnostic{
            .code = "doubtful-unit",
            .field = name,
            .message = fmt::format("{0} is {1}, which is {2}%: write {1}% if that is meant", name,
                                   values[0], 100 * values[0])};
    }
    return std::nullopt;
}

}  // namespace

std::optional<Diagnostic> infinite_variance(const PreparedTrade& trade) {
    if (!trade.grows) return std::nullopt;
    return of_any_asset(trade.resolved, [](Position asset) {
        asset.type = OptionType::call;
        asset.payoff = Payoff::vanilla;
        return infinite_variance(asset);
    });
}

std::optional<Diagnostic> overfitted(const PreparedTrade& trade, const Valuation& found) {
    if (!trade.plan.policy || !found.std_error) return std::nullopt;
    const double trained = trade.plan.policy->value.value * trade.plan.unit;
    const double error = trade.plan.policy->value.error * trade.plan.unit + *found.std_error;
    if (!(std::abs(trained - found.price) > 4 * error + 0.005 * std::abs(found.price)) ||
        found.paths < 1000)
        return std::nullopt;
    return Diagnostic{
        .code = "poor-policy",
        .field = "training_paths",
        .message = fmt::format("the policy was worth {:.6g} on its training paths, which "
                               "is far from this price: use more training paths, and "
                               "check it with the dual bound",
                               trained)};
}

std::vector<Diagnostic> of_trade(const PreparedTrade& prepared, const Valuation& found) {
    const ResolvedTrade& trade = prepared.resolved;
    std::vector<Diagnostic> all = trade.warnings;
    for (const std::optional<Diagnostic>& warning :
         {coarse_steps(trade, found), coarse_local_vol(trade, found),
          coarse_exercise(prepared, found), ended_earlier(trade), certain_asset(trade),
          hit_barrier(trade), weakened_correlation(trade), hidden_default(trade),
          percentage_as_number(trade)}) {
        if (warning) all.push_back(*warning);
    }
    return all;
}

}  // namespace optmc::caveats
