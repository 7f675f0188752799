#include "pricing/trades/resolved.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "optmc/names.hpp"
#include "pricing/paths/catalogue.hpp"
#include "pricing/position/checks.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/require.hpp"
#include "pricing/trades/dates.hpp"
#include "pricing/trades/terms.hpp"

namespace optmc {
namespace {

void validate_underlyings(const Trade& trade) {
    const std::size_t count = trade.underlyings.size();
    const Payoff payoff = trade.position.payoff;
    const auto require_count = [&](bool holds, const std::string& allowed) {
        require(holds, "underlyings", fmt::format("a list of {}", count), allowed);
    };
    require_count(count <= max_trade_underlyings, "at most 1000 underlyings");
    require_count(payoff != Payoff::spread || count == 2, "two underlyings for a spread");
    require_count(
        count <= 1 || trade.contract || is_contract(payoff),
        fmt::format("one for the payoff {}, or a payoff such as basket", name_of(payoff)));
    std::set<std::string_view> seen;
    for (const std::string& name : trade.underlyings) {
        require(seen.insert(name).second, "underlyings", fmt::format("'{}' twice", name),
                "each underlying once");
    }
    if (count > 0) refuse_own_market_fields(trade.position);
}

// Gives the position its terms from the market, if it takes any, and validates it.
Position checked_on_asset(const Position& position, const Trade& trade, const MarketIndex& market,
                          std::size_t asset) {
    if (trade.underlyings.empty()) {
        validate(position);
        return position;
    }
    const Position filled = market.on_underlying(position, trade.underlyings[asset]);
    try {
        validate(filled);
    } catch (const InputError& error) {
        Diagnostic named = error.diagnostic();
        named.message.text += fmt::format(" (for the underlying '{}')", trade.underlyings[asset]);
        throw InputError(std::move(named));
    }
    return filled;
}

Contract contract_of(const Trade& trade) {
    const Payoff payoff = trade.position.payoff;
    if (trade.contract) {
        require(payoff == Payoff::contract || payoff == Position{}.payoff, "payoff",
                fmt::format("{} beside a contract", name_of(payoff)), "one of the two");
        return *trade.contract;
    }
    std::optional<Contract> built_in = built_in_contract(payoff);
    if (!built_in) refuse_missing("contract", "the payoff's text, or another payoff");
    return std::move(*built_in);
}

// Checks a payoff that is not a contract as a position, which is its twin unless the dates matter.
std::optional<Position> twin_of(const Trade& trade, const MarketIndex& market) {
    Position position = trade.position;
    if (trade.contract || is_contract(position.payoff)) return std::nullopt;
    if (!trade.dates.empty()) position.steps = 1;
    position = checked_on_asset(position, trade, market, 0);
    if (!trade.dates.empty() && has_dates(position.payoff, position.monitoring))
        return std::nullopt;
    return position;
}

std::vector<Position> assets_of(const Trade& trade, const MarketIndex& market) {
    Position stand_in = trade.position;
    stand_in.payoff = Payoff::digital;
    stand_in.strike = 0;
    stand_in.barrier = required;
    stand_in.barrier_type.reset();
    stand_in.monitoring.reset();
    std::vector<Position> assets;
    for (std::size_t i = 0; i < std::max<std::size_t>(trade.underlyings.size(), 1); ++i) {
        assets.push_back(checked_on_asset(stand_in, trade, market, i));
    }
    return assets;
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
    ContractTracer tracer(trade.contract, inputs, recorder, {initial, initial, initial});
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
                               .time = date.time,
                               .count = is_due ? counts[i] += runs[row].count : 0,
                               .repeats = runs[row].count});
            });
        }
        return runs[row].count;
    });
    trade.has_cliffs = tracer.has_cliffs();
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

std::vector<DateRun> ResolvedTrade::date_runs() const {
    return runs_of(timeline, schedules_with(&TradeBlock::pays) |
                                 schedules_with(&TradeBlock::stops) |
                                 schedules_with(&TradeBlock::reads_clock));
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

std::optional<Position> as_position(const Trade& trade, const MarketIndex& market) {
    if (trade.contract || is_contract(trade.position.payoff) || !trade.dates.empty() ||
        trade.substeps || !trade.terms.empty() || !trade.weights.empty() ||
        !trade.initial.empty()) {
        return std::nullopt;
    }
    validate_underlyings(trade);
    return checked_on_asset(trade.position, trade, market, 0);
}

ResolvedTrade resolve(const Trade& trade, const MarketIndex& market) {
    ResolvedTrade resolved{.contract = contract_of(trade),
                           .position = trade.position,
                           .underlyings = trade.underlyings};
    if (trade.contract) resolved.position.payoff = Payoff::contract;
    validate_underlyings(trade);
    resolved.twin = twin_of(trade, market);
    resolved.assets = assets_of(trade, market);
    resolved.is_continuous = watches_continuously(trade, resolved.contract);
    if (resolved.is_continuous) {
        checks::continuous_monitoring(trade.position.model);
        for (Position& asset : resolved.assets) asset.monitoring = Monitoring::continuous;
    }
    resolve_terms(trade, resolved);
    resolve_dates(trade, resolved);
    try_blocks(resolved);
    resolve_substeps(trade, resolved);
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
