#include "engine/results/trade_valuation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "engine/results/digests.hpp"
#include "engine/results/greek_errors.hpp"
#include "engine/results/valuation.hpp"
#include "engine/results/warnings.hpp"
#include "pricing/position/prepare.hpp"
#include "pricing/trades/caveats.hpp"
#include "pricing/trades/figures.hpp"

namespace optmc {
namespace {

struct NamedGreek {
    Greek* greek;
    Estimator estimator;
    std::string name;
};

// Lists the trade's five Greeks and then the further ones, for which it makes room.
std::vector<NamedGreek> list_greeks(const Prepared& prepared, Greeks& greeks) {
    std::vector<NamedGreek> all;
    for (std::size_t i = 0; i < each_greek.size(); ++i) {
        all.push_back({&(greeks.*each_greek.at(i)), prepared.greeks.at(i), greek_names.at(i)});
    }
    const PreparedTrade& trade = *prepared.trade;
    if (trade.further.empty()) return all;
    const auto add = [&](Greek& greek, std::string name) {
        all.push_back({&greek, trade.further[all.size() - greek_count], std::move(name)});
    };
    const std::vector<std::string>& names = trade.resolved.underlyings;
    greeks.by_underlying.resize(names.size(), {.gamma = std::vector<Greek>(names.size())});
    for (std::size_t i = 0; i < names.size(); ++i) {
        UnderlyingGreeks& own = greeks.by_underlying[i];
        own.underlying = names[i];
        add(own.delta, fmt::format("the delta to '{}'", names[i]));
        add(own.vega, fmt::format("the vega to '{}'", names[i]));
        add(own.gamma[i], fmt::format("the gamma to '{}'", names[i]));
    }
    for (const auto& [i, j] : trade.plan.bumps.value().pairs()) {
        add(greeks.by_underlying[i].gamma[j],
            fmt::format("the gamma to '{}' and '{}'", names[i], names[j]));
    }
    return all;
}

std::optional<Diagnostic> complete_greeks(const Evidence& evidence, const Valuation& result,
                                          Greeks& greeks) {
    const std::vector<NamedGreek> all = list_greeks(evidence.prepared, greeks);
    std::vector<double> values;
    for (const NamedGreek& one : all) {
        const Estimate found = evidence.greek(one.estimator);
        *one.greek = {.value = found.value, .std_error = found.std_error};
        values.push_back(found.value);
    }
    const std::vector<TradeGreekLimits> limits = greek_limits(evidence.prepared, result, values);
    GreekDoubts doubts;
    for (std::size_t i = 0; i < all.size(); ++i) {
        doubts.widen(evidence, all[i].estimator, limits[i].limits, limits[i].usual, all[i].name,
                     *all[i].greek);
    }
    for (const auto& [i, j] : evidence.prepared.trade->plan.bumps.value().pairs()) {
        greeks.by_underlying[j].gamma[i] = greeks.by_underlying[i].gamma[j];
    }
    return doubts.warning();
}

void set_closed_forms(const FormulaFigures& figures, Valuation& result) {
    result.closed_form = figures.price;
    for (std::size_t i = 0; result.greeks && figures.greeks && i < each_greek.size(); ++i)
        (*result.greeks.*each_greek.at(i)).closed_form = figures.greeks->at(i);
}

// A policy's price is meant to be a little low, and a formula has an error of its own.
void compare_with_formula(const FormulaFigures& figures, Valuation& result) {
    constexpr double usual_shortfall = 0.005;
    constexpr double formula_error = 5e-4;
    set_closed_forms(figures, result);
    const double error = result.std_error.value_or(0);
    if (error == 0) return;
    const double excess = result.price - figures.price;
    result.z_score = excess / error;
    const double allowed = (excess < 0 ? usual_shortfall : formula_error) * figures.price;
    if (std::abs(excess) <= allowed + 5 * error || !result.diagnostics.empty()) return;
    add_warning(
        result,
        Diagnostic{
            .code = "far-from-closed-form",
            .message = excess > 0
                           ? "the price is more than 5 standard errors above its closed form"
                           : "the fitted policy's price is over 0.5% below its closed form: use "
                             "more training paths, or the method formula"});
}

std::optional<Diagnostic> fewer_training_paths(const Settings& settings, const Valuation& result) {
    const std::uint64_t used = result.exercise ? result.exercise->training_paths : 0;
    if (used == 0 || used >= settings.training_paths.value_or(0)) return std::nullopt;
    return Diagnostic{.code = "training-memory",
                      .field = "training_paths",
                      .message = fmt::format("the policy was fitted on {} paths, as more would "
                                             "take over 2 GiB",
                                             used)};
}

Valuation exact_valuation(const Job& job, const Position& position, const FormulaFigures& figures,
                          std::uint64_t paths) {
    Valuation result = certain_valuation(job, loss_rule_of(position), figures.price,
                                         figures.greeks.value_or(GreekValues{}), paths);
    result.tails.clear();
    set_closed_forms(figures, result);
    set_digests(result);
    return result;
}

}  // namespace

void refuse_contract_faults(const Evidence& evidence) {
    const PreparedTrade& trade = *evidence.prepared.trade;
    const Contract& contract = trade.resolved.contract;
    for (int site = 0; site < fault_sites(contract); ++site) {
        const Sample faults = evidence.sample(trade.plan.recipe.first_total() + site);
        if (faults.mean == 0) continue;
        const double count = std::round(faults.mean * static_cast<double>(faults.paths));
        throw InputError(fault_at(
            contract, site,
            trade.plan.bumps
                ? fmt::format("{} time(s) on {} paths and their bumped copies", count, faults.paths)
                : fmt::format("on {} of {} paths", count, faults.paths)));
    }
}

void complete_trade(const Evidence& evidence, const std::optional<FormulaFigures>& of_exercise,
                    Valuation& result) {
    const PreparedTrade& trade = *evidence.prepared.trade;
    const auto mean_of = [&](int channel) { return evidence.sample(channel).mean; };
    result.cash_flows = cash_flows_of(trade, mean_of);
    result.exercise = exercise_of(trade, mean_of);
    std::optional<Diagnostic> about_greeks;
    if (trade.awaits_greeks) result.greeks.reset();
    if (result.greeks) about_greeks = complete_greeks(evidence, result, *result.greeks);
    set_digests(result);
    if (const std::optional<FlatEquivalent>& twin = trade.resolved.twin) {
        add_closed_forms(twin->position, result);
        if (result.greeks) twin->beyond.carry.add_to_closed_forms(*result.greeks);
    }
    add_first_doubt(evidence, caveats::infinite_variance(trade), std::move(about_greeks), result);
    add_warnings(result, caveats::of_trade(trade, result));
    add_warning(result, caveats::overfitted(trade, result));
    if (of_exercise) compare_with_formula(*of_exercise, result);
    add_warning(result, fewer_training_paths(evidence.job.settings, result));
    if (evidence.job.settings.sensitivities)
        add_warning(result, sensitivities_near_boundary(trade, result));
}

void complete_flat_trade(const BeyondFlat& beyond, Valuation& result) {
    add_warnings(result, beyond.warnings);
    if (!result.greeks) return;
    beyond.carry.add_to_estimates(*result.greeks);
    beyond.carry.add_to_closed_forms(*result.greeks);
    set_digests(result);
}

Valuation linear_valuation(const Job& job, const Position& position, const CertainFigures& figures,
                           std::uint64_t paths) {
    return exact_valuation(job, position, {.price = figures.price, .greeks = figures.greeks},
                           paths);
}

// With a single path it would have no errors.
Valuation formula_valuation(const Job& job, const Position& position, const FormulaFigures& figures,
                            std::uint64_t paths) {
    Valuation result = exact_valuation(job, position, figures, std::max<std::uint64_t>(paths, 2));
    result.paths = paths;
    result.method = PricingMethod::formula;
    add_warnings(result, figures.warnings);
    return result;
}

}  // namespace optmc
