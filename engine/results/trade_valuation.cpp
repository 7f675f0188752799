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

void complete_trade(const Evidence& evidence, Valuation& result) {
    const PreparedTrade& trade = *evidence.prepared.trade;
    result.cash_flows =
        cash_flows_of(trade, [&](int channel) { return evidence.sample(channel).mean; });
    std::optional<Diagnostic> about_greeks;
    if (result.greeks) about_greeks = complete_greeks(evidence, result, *result.greeks);
    set_digests(result);
    if (const std::optional<FlatEquivalent>& twin = trade.resolved.twin) {
        add_closed_forms(twin->position, result);
        if (result.greeks) twin->beyond.carry.add_to_closed_forms(*result.greeks);
    }
    add_first_doubt(evidence, caveats::infinite_variance(trade), std::move(about_greeks), result);
    add_warnings(result, caveats::of_trade(trade.resolved, result));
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
    Valuation result =
        certain_valuation(job, loss_rule_of(position), figures.price, figures.greeks, paths);
    result.tails.clear();
    result.closed_form = figures.price;
    for (std::size_t i = 0; result.greeks && i < each_greek.size(); ++i)
        (*result.greeks.*each_greek.at(i)).closed_form = figures.greeks.at(i);
    set_digests(result);
    return result;
}

}  // namespace optmc
