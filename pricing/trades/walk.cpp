#include "pricing/trades/walk.hpp"

#include <algorithm>

#include "pricing/position/forward.hpp"
#include "pricing/trades/extremes.hpp"

namespace optmc {
namespace {

// Unrolling more would spill a GPU's registers.
int most_unrolled_for(const ResolvedTrade& trade) {
    return std::max(1, 4 / trade.asset_normals());
}

const CholeskyFactor* factor_in(const ResolvedTrade& trade) {
    return trade.factor ? &*trade.factor : nullptr;
}

// The assets of one walk. A logarithm starts at 0, so that a price which has not moved is the spot.
class TradeAssets : public MovingAssets {
public:
    TradeAssets(Recorder& recorder, const CorrelatedDraws& draws, const ResolvedTrade& trade,
                const BumpedMarket& market)
        : MovingAssets(
              recorder, draws, model_over(market.assets, 0, 0),
              [&](int index) {
                  const Position& asset = market.assets[index];
                  return ModelState<double>{is_logarithmic(asset.model) ? 0 : asset.spot, asset.v0};
              }),
          trade_(trade),
          market_(market),
          has_substeps_(trade.position.model == Model::heston ||
                        steps_in(trade.timeline) > std::ssize(trade.timeline)) {}

    [[nodiscard]] Traced price(int asset, const Quote<Traced>& quote) const {
        return quote.logarithmic ? Traced::constant(market_.assets[asset].spot) * quote.price()
                                 : quote.price();
    }

    void advance_to(std::size_t index, const Watcher& watcher) const {
        const TimelineDate& date = trade_.timeline[index];
        const double step_years = (date.years + (index == 0 ? market_.earlier : 0)) / date.substeps;
        advance({.model = [&](int asset) { return model_over(market_.assets, asset, step_years); },
                 .steps = date.substeps,
                 .may_have_several_steps = has_substeps_},
                watcher);
    }

private:
    static AnyModel model_over(const std::vector<Position>& assets, int index, double step_years) {
        const Position& asset = assets[index];
        const Frame frame{.price_unit = 1,
                          .logarithmic = is_logarithmic(asset.model),
                          .dates = 1,
                          .step_years = step_years,
                          .carry = carry_of(asset)};
        return model_of(asset, frame, assets.size() > 1);
    }

    const ResolvedTrade& trade_;
    const BumpedMarket& market_;
    bool has_substeps_;
};

// What all the walks of a trade share.
struct Itinerary {
    Itinerary(Recorder& recorder, const ResolvedTrade& resolved, const TradePlan& how)
        : trade(resolved),
          plan(how),
          draws(recorder, factor_in(resolved)),
          totals(totals_of(resolved)),
          looped_blocks(resolved.blocks.size()) {
        while (looped_blocks > 0 && trade.blocks[looped_blocks - 1].when == on_expiry)
            --looped_blocks;
        Schedules apart = 0;
        for (const TradeBlock& block : std::span(trade.blocks).first(looped_blocks)) {
            if (block.pays || block.stops || block.reads_clock) apart |= block.when;
        }
        runs = runs_of(trade.timeline, apart);
        for (const TimelineDate& date : trade.timeline) always_due &= date.due;
    }

    const ResolvedTrade& trade;
    const TradePlan& plan;
    CorrelatedDraws draws;
    TotalsLayout totals;
    std::size_t looped_blocks;  // the rest run once, after the loop over the dates
    std::vector<DateRun> runs;
    Schedules always_due = ~Schedules{0};
};

class TradeWalk {
public:
    // Only the first walk counts cash flows.
    TradeWalk(Recorder& recorder, const Itinerary& itinerary, const BumpedMarket& market,
              bool is_first)
        : recorder_(recorder),
          way_(itinerary),
          trade_(itinerary.trade),
          market_(market),
          is_first_(is_first),
          assets_(recorder, itinerary.draws, trade_, market),
          extremes_(recorder, trade_, assets_, market),
          tracer_(trade_.contract, trade_.inputs, recorder, {initial(), initial(), initial()}),
          value_(recorder, 0.0),
          control_(recorder, 0.0),
          counts_(trade_.blocks.size()) {}

    WalkResult record() {
        record_dates(recorder_, trade_.timeline.size(), way_.runs.size(), [&](std::size_t row) {
            record_run(way_.runs[row]);
            return way_.runs[row].count;
        });
        for (std::size_t block = way_.looped_blocks; block < trade_.blocks.size(); ++block) {
            run_block(block, trade_.timeline.size() - 1, 1, 1);
        }
        count_faults();
        return {.outcome = value_.get(), .control = settle_control()};
    }

private:
    static std::function<Traced(int)> constants(const std::vector<double>& by_asset) {
        return [&by_asset](int asset) { return Traced::constant(by_asset[asset]); };
    }

    [[nodiscard]] std::function<Traced(int)> initial() const {
        return constants(trade_.inputs.initial);
    }

    void record_run(const DateRun& run) {
        const Schedules due = trade_.timeline[run.first].due;
        const auto on = [&](Schedules schedule, const Recorder::Body& body) {
            (schedule & way_.always_due) != 0 ? body()
                                              : recorder_.when((due & schedule) != 0, body);
        };
        assets_.advance_to(run.first, extremes_.watcher());
        on(on_dates, [&] {
            extremes_.observe();
            if (way_.plan.control && way_.plan.control->is_on_dates)
                add_to_control(*way_.plan.control);
        });
        for (std::size_t block = 0; block < way_.looped_blocks; ++block) {
            const Schedules schedule = trade_.blocks[block].when;
            const bool runs = (due & schedule) != 0;
            on(schedule, [&] {
                run_block(block, run.first, runs ? counts_[block] + run.count : 0, run.count);
                extremes_.restart(block);
            });
            if (runs) counts_[block] += run.count;
        }
    }

    // A price that this trade's terms rule out is still traced, and any number will do for it.
    void run_block(std::size_t index, std::size_t date, int count, int repeats) {
        const TradeBlock& block = trade_.blocks[index];
        const auto extreme = [&](bool is_read, double side) {
            if (!is_read) return initial();
            if (!way_.plan.held_extremes.empty()) return constants(way_.plan.held_extremes);
            return std::function<Traced(int)>{[this, index, side](int asset) {
                return assets_.price(asset, extremes_.quote(index, side, asset));
            }};
        };
        const double time = trade_.timeline[date].time + market_.earlier;
        Observation seen{
            initial(), extreme(block.reads_low, -1), extreme(block.reads_high, 1), time, count,
            repeats};
        if (block.reads_spot) {
            const Array prices(recorder_, trade_.asset_count());
            recorder_.for_each(prices.size(), [&](int asset) {
                prices.set(asset, assets_.price(asset, assets_.quote(asset)));
            });
            seen.spot = [prices](int asset) { return prices.get(asset); };
        }

        const BlockResult result = tracer_.run(index, seen);
        const bool counts = way_.plan.recipe.totals > way_.totals.sites;
        const int place = way_.totals.places[date];
        const auto channel = [&](int offset) {
            return is_first_ && place >= 0 ? way_.plan.recipe.first_total() + place + offset : -1;
        };
        if (block.pays) {
            const Traced value =
                result.paid *
                Traced::constant(exp(-market_.assets[0].rate * time) / way_.plan.unit);
            value_.set(value_.get() + value);
            if (counts) recorder_.accumulate(channel(0), value);
        }
        if (block.stops && counts) recorder_.accumulate(channel(1), result.stopped);
    }

    void count_faults() {
        const Traced fault = tracer_.fault();
        if (fault.is_literal() || way_.plan.recipe.totals == 0) return;
        const Variable site(recorder_, fault);
        recorder_.where(site.get() > 0.0, [&] {
            recorder_.repeat(way_.totals.sites, [&](std::size_t row) {
                const auto number = static_cast<int>(row);
                recorder_.accumulate(
                    way_.plan.recipe.first_total() + number,
                    select(equal(site.get(), Traced::constant(number + 1)), 1.0, 0.0));
                return 1;
            });
        });
    }

    void add_to_control(const TradeControl& control) const {
        recorder_.for_each(trade_.asset_count(), [&](int asset) {
            const Quote<Traced> now = assets_.quote(asset);
            const Traced part = control.is_geometric ? now.model_price : now.price();
            control_.set(fma(Traced::constant(control.weights[asset]), part, control_.get()));
        });
    }

    [[nodiscard]] Traced settle_control() const {
        const std::optional<TradeControl>& control = way_.plan.control;
        if (!control) return {};
        if (!control->is_on_dates) add_to_control(*control);
        if (!control->is_geometric) return control_.get();
        return control->option.on(Traced::constant(control->level) * exp2(control_.get()));
    }

    Recorder& recorder_;
    const Itinerary& way_;
    const ResolvedTrade& trade_;
    const BumpedMarket& market_;
    bool is_first_;
    TradeAssets assets_;
    Extremes extremes_;
    ContractTracer tracer_;
    Variable value_;  // of the payments so far, today
    Variable control_;
    std::vector<int> counts_;  // how often each block has run
};

}  // namespace

TotalsLayout totals_of(const ResolvedTrade& trade) {
    const Schedules stopping = trade.schedules_with(&TradeBlock::stops);
    Schedules listed = trade.schedules_with(&TradeBlock::pays) | stopping;
    if (listed == on_expiry && stopping == 0) listed = 0;
    TotalsLayout totals{.sites = fault_sites(trade.contract), .places = {}};
    totals.count = totals.sites;
    for (const TimelineDate& date : trade.timeline) {
        totals.places.push_back(
            (date.due & listed) != 0 ? std::exchange(totals.count, totals.count + 2) : -1);
    }
    return totals;
}

Recording record_trade(const ResolvedTrade& trade, const TradePlan& plan) {
    Recorder recorder(most_unrolled_for(trade));
    const Itinerary itinerary(recorder, trade, plan);
    const auto walk = [&](int number) {
        const BumpedMarket market =
            plan.bumps ? plan.bumps->market(trade, number) : BumpedMarket(trade);
        return TradeWalk(recorder, itinerary, market, number == 0).record();
    };
    record_walks(recorder, plan.recipe, TradeBumps::walks_for(trade.asset_count()), walk,
                 [&](const Outcomes& outcome) {
                     return plan.bumps.value().record_differences(recorder, outcome,
                                                                  plan.recipe.outputs());
                 });
    return recorder.finish();
}

Recording record_prices(const ResolvedTrade& trade, int first_channel) {
    Recorder recorder(most_unrolled_for(trade));
    const CorrelatedDraws draws(recorder, factor_in(trade));
    const BumpedMarket market(trade);
    const TradeAssets assets(recorder, draws, trade, market);
    const Watcher blind{trade.bridge_normals(),
                        [](int /*asset*/, const Step<Traced>& /*step*/, auto /*normals*/) {}};
    int channel = first_channel;
    recorder.repeat(trade.timeline.size(), [&](std::size_t date) {
        assets.advance_to(date, blind);
        recorder.for_each(trade.asset_count(), [&](int asset) {
            recorder.accumulate(channel++, assets.price(asset, assets.quote(asset)));
        });
        return 1;
    });
    return recorder.finish();
}

}  // namespace optmc
