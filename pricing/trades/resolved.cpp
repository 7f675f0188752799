#include "pricing/trades/resolved.hpp"

#include <algorithm>
#include <cmath>

#include "optmc/names.hpp"
#include "pricing/contracts/built_in.hpp"
#include "pricing/paths/catalogue.hpp"
#include "pricing/position/checks.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/require.hpp"
#include "pricing/trades/checks.hpp"
#include "pricing/trades/dates.hpp"
#include "pricing/trades/exercise_dates.hpp"
#include "pricing/trades/past.hpp"
#include "pricing/trades/terms.hpp"

namespace optmc {
namespace {

Contract contract_of(const Trade& trade) {
    const Payoff payoff = trade.position.payoff;
    if (trade.contract) {
        require(payoff == Payoff::contract || payoff == Position{}.payoff, "payoff",
                fmt::format("{} beside a contract", name_of(payoff)), "one of the two");
        return *trade.contract;
    }
    if (pays_rebate_at_hit(trade)) return built_in_named("knock-out");
    std::optional<Contract> built_in = built_in_contract(payoff);
    if (!built_in) refuse_missing("contract", "the payoff's text, or another payoff");
    return std::move(*built_in);
}

// Returns each asset's row of the market, which may be null.
std::vector<const Underlying*> resolve_assets(const Trade& trade, const MarketIndex& market,
                                              ResolvedTrade& resolved) {
    const bool is_local = trade.position.model == Model::local_vol;
    const double expiry = trade.position.maturity * trade.market_years;
    std::vector<const Underlying*> rows;
    bool is_flat = !is_local;
    for (std::size_t i = 0; i < asset_count_of(trade); ++i) {
        const AssetMarket asset = asset_market(stand_in_for(trade), trade, market, i);
        resolved.assets.push_back(asset.flat);
        rows.push_back(asset.row);
        std::ranges::move(asset.warnings(trade, market), std::back_inserter(resolved.warnings));
        if (is_local) resolved.surfaces.push_back(asset.surface.value());
        Forwards& forwards =
            resolved.forwards.emplace_back(is_local ? asset.forwards : asset.forwards_to(expiry));
        is_flat = is_flat && forwards.rate.is_flat() && forwards.yield.is_flat() &&
                  forwards.dividends.empty();
        if (trade.dividend_model == DividendModel::spot)
            resolved.drops.push_back(std::exchange(forwards.dividends, {}));
    }
    if (is_flat) resolved.forwards.clear();
    if (is_flat) resolved.drops.clear();
    resolved.position.rate = resolved.assets[0].rate;
    return rows;
}

// Returns whether the trade watches its extremes between the dates.
bool watches_continuously(const Trade& trade, const Contract& contract) {
    const std::optional<Monitoring> monitoring = trade.position.monitoring;
    if (!contract.uses_extremes()) {
        if (monitoring != Monitoring::continuous) return false;
        throw InputError({.code = "unused",
                          .field = "monitoring",
                          .message = "continuous is not used by a contract that reads neither low "
                                     "nor high, and so sees only its dates: leave it out"});
    }
    if (!monitoring && !trade.contract) refuse_missing("monitoring", "continuous or discrete");
    return monitoring != Monitoring::discrete;
}

// Traces each block with the trade's terms as literals. That shows which prices it reads, and any
// mistake that only the terms can show.
void try_blocks(ResolvedTrade& trade) {
    ContractInputs inputs = trade.inputs;
    inputs.as_literals = true;
    Recorder recorder;
    const auto initial = [&](int asset) { return Traced::constant(inputs.initial[asset]); };
    ContractTracer tracer(trade.contract, inputs, recorder,
                          {.spot = initial, .low = initial, .high = initial, .initial = initial});
    const auto at_start = [&](int /*asset*/) { return recorder.draw(); };
    const auto noting = [&](bool& reads) {
        return [&](int /*asset*/) {
            reads = true;
            return recorder.draw();
        };
    };
    const std::vector<DateRun> runs = trade.date_runs();
    std::vector<std::size_t> rows;
    for (const TradeBlock& block : trade.blocks) {
        rows.push_back(std::ranges::count_if(runs, [&](const DateRun& run) {
            return (trade.timeline[run.first].due & block.when) != 0;
        }));
    }
    tracer.require_room(rows);
    std::vector<int> counts(trade.blocks.size());
    recorder.repeat(runs.size(), [&](std::size_t row) {
        const TimelineDate& date = trade.timeline[runs[row].first];
        for (std::size_t i = 0; i < trade.blocks.size(); ++i) {
            TradeBlock& block = trade.blocks[i];
            const bool is_due = (date.due & block.when) != 0;
            recorder.when(is_due, [&] {
                tracer.run(i, {.spot = noting(block.reads_spot),
                               .low = noting(block.reads_low),
                               .high = noting(block.reads_high),
                               .time = date.time + trade.elapsed,
                               .count = is_due ? counts[i] += runs[row].count : 0,
                               .repeats = runs[row].count,
                               .initial = at_start});
            });
        }
        return runs[row].count;
    });
    trade.has_cliffs = tracer.has_cliffs();
    trade.path_states = tracer.path_states();
    const Recording recording = recorder.finish();
    trade.operations = static_cast<int>(recording.trace.code.size() / 2 +
                                        2 * recording.table.size() / runs.size());
}

}  // namespace

bool ResolvedTrade::any_block(bool TradeBlock::*flag) const {
    return std::ranges::any_of(blocks, flag);
}

Schedules ResolvedTrade::schedules_with(bool TradeBlock::*flag) const {
    Schedules schedules = 0;
    for (const TradeBlock& block : blocks) schedules |= block.*flag ? block.when : 0;
    return schedules;
}

bool ResolvedTrade::has_escrow() const {
    return std::ranges::any_of(forwards,
                               [](const Forwards& one) { return !one.dividends.empty(); });
}

bool ResolvedTrade::has_drops() const {
    return std::ranges::any_of(drops, [](const auto& some) { return !some.empty(); });
}

std::vector<DateRun> ResolvedTrade::date_runs(std::size_t looped_blocks) const {
    Schedules apart = is_on_flat_market() ? on_start | on_exercise : ~Schedules{0};
    for (const TradeBlock& block : std::span(blocks).first(looped_blocks)) {
        if (block.pays || block.stops || block.reads_clock || !block.past_low.empty())
            apart |= block.when;
    }
    return runs_of(timeline, apart);
}

double ResolvedTrade::growth(std::size_t asset, double time) const {
    return is_on_flat_market() ? carry_of(assets[asset]) * time
                               : forwards[asset].growth(time * market_years);
}

double ResolvedTrade::discount(double time) const {
    return is_on_flat_market() ? exp(-position.rate * time)
                               : forwards[0].discount(time * market_years);
}

int ResolvedTrade::bridge_normals() const {
    if (!is_continuous) return 0;
    return (any_block(&TradeBlock::reads_low) ? 1 : 0) +
           (any_block(&TradeBlock::reads_high) ? 1 : 0);
}

int ResolvedTrade::asset_normals() const {
    const Frame any{.price_unit = 1, .logarithmic = true, .dates = 1, .step_years = 0, .carry = 0};
    return normals_of(model_of(assets[0], any, assets.size() > 1)) + bridge_normals();
}

ResolvedTrade resolve(const Trade& trade, const MarketIndex& market) {
    ResolvedTrade resolved{.contract = contract_of(trade),
                           .position = trade.position,
                           .underlyings = trade.underlyings,
                           .market_years = trade.market_years};
    if (trade.contract) resolved.position.payoff = Payoff::contract;
    if (market.elapsed() != nullptr) resolved.elapsed = market.elapsed()->years;
    check_members(trade);
    if (trade.start > same_time && reads_initial(resolved.contract))
        resolved.contract = resolved.contract.starting_later();
    resolved.twin = twin_of(trade, market);
    const Closes closes(trade, market, resolve_assets(trade, market, resolved));
    resolved.is_continuous = watches_continuously(trade, resolved.contract);
    if (resolved.is_continuous) {
        checks::continuous_monitoring(trade.position.model);
        for (Position& asset : resolved.assets) asset.monitoring = Monitoring::continuous;
    }
    resolve_terms(trade, resolved);
    resolve_dates(trade, resolved);
    resolve_initial(trade, closes, resolved);
    try_blocks(resolved);
    resolve_past(trade, closes, resolved);
    resolve_substeps(trade, resolved);
    resolve_rights(resolved);
    if (resolved.assets.size() > 1) resolved.factor = market.factor_of(trade.underlyings);
    return resolved;
}

void validate(const Trade& trade, const MarketData& market) {
    const MarketIndex index(market);
    if (!as_position(trade, index)) resolve(trade, index);
}

std::vector<std::optional<Diagnostic>> faults_of(std::span<const Trade> trades,
                                                 const MarketData& market) {
    const MarketIndex index(market);
    std::vector<std::optional<Diagnostic>> faults(trades.size());
    for (std::size_t i = 0; i < trades.size(); ++i) {
        try {
            if (!as_position(trades[i], index)) resolve(trades[i], index);
        } catch (const InputError& error) {
            faults[i] = error.diagnostic();
        }
    }
    return faults;
}

}  // namespace optmc
