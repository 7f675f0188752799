#include "pricing/trades/walk.hpp"

#include <algorithm>
#include <limits>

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

// It draws the normals that the trade's watcher would.
Watcher blind_watcher(const ResolvedTrade& trade) {
    return {trade.bridge_normals(),
            [](int /*asset*/, const Step<Traced>& /*step*/, auto /*normals*/) {}};
}

// What all the walks of a trade share.
struct Itinerary {
    Itinerary(Recorder& recorder, const ResolvedTrade& resolved, const TradePlan& how,
              LocalVolCells* cells = nullptr)
        : trade(resolved),
          plan(how),
          draws(recorder, factor_in(resolved)),
          local_steps(recorder, resolved, how.purpose == Purpose::sizing, cells),
          totals(totals_of(resolved)),
          looped_blocks(resolved.blocks.size()) {
        if (trade.most_decisions > 0)
            decisions.emplace(recorder, trade, how.purpose, how.policy.get(), how.most_columns,
                              how.bumps.has_value());
        const int a_step = trade.asset_count() * trade.asset_normals();
        for (int drawn = 0; const TimelineDate& date : trade.timeline) {
            if (decisions) draws_by_date.push_back(drawn += date.substeps * a_step);
        }
        while (looped_blocks > 0 && trade.blocks[looped_blocks - 1].when == on_expiry)
            --looped_blocks;
        runs = trade.date_runs(looped_blocks);
        std::erase_if(runs, [&](const DateRun& run) { return run.first < trade.lead_in; });
        for (const DateRun& run : runs) always_due &= trade.timeline[run.first].due;
    }

    const ResolvedTrade& trade;
    const TradePlan& plan;
    CorrelatedDraws draws;
    LocalSteps local_steps;
    TotalsLayout totals;
    std::size_t looped_blocks;  // the rest run once, after the loop over the dates
    std::vector<DateRun> runs;  // after the start
    Schedules always_due = ~Schedules{0};
    std::optional<SharedDecisions> decisions;  // these two only if the trade may end early
    std::vector<int> draws_by_date;
};

class TradeWalk {
public:
    // Only the first walk counts cash flows.
    TradeWalk(Recorder& recorder, Itinerary& itinerary, const BumpedMarket& market, bool is_first)
        : recorder_(recorder),
          way_(itinerary),
          trade_(itinerary.trade),
          market_(market),
          is_first_(is_first),
          assets_(recorder, itinerary.draws, itinerary.local_steps, trade_, market),
          extremes_(recorder, trade_, assets_, market),
          initial_(walk_to_start()),
          tracer_(trade_.contract, trade_.inputs, recorder,
                  {.spot = initial_, .low = initial_, .high = initial_, .initial = initial_}),
          value_(recorder, 0.0),
          control_(recorder, 0.0) {
        for (const TradeBlock& block : trade_.blocks) counts_.push_back(block.past_runs);
        if (itinerary.decisions) begin_decisions(*itinerary.decisions);
    }

    WalkResult record() {
        if (trade_.exercises_today) run_exercise(today, true);
        record_dates(recorder_, trade_.timeline.size() - trade_.lead_in, way_.runs.size(),
                     [&](std::size_t row) {
                         unless_all_stopped([&] { record_run(way_.runs[row]); });
                         return way_.runs[row].count;
                     });
        for (std::size_t block = way_.looped_blocks; block < trade_.blocks.size(); ++block) {
            run_block(block, trade_.timeline.size() - 1, 1, 1);
        }
        count_faults();
        if (!decisions_) return {.outcome = value_.get(), .control = settle_control()};
        return {.outcome = decisions_->finish(value_.get()), .control = decisions_->hedge_gains()};
    }

private:
    using Prices = std::function<Traced(int asset)>;

    static constexpr std::size_t today = ~std::size_t{0};  // in place of a date's index

    void begin_decisions(SharedDecisions& shared) {
        const auto first_extreme = [this](double side) {
            const auto reads = side > 0 ? &TradeBlock::reads_high : &TradeBlock::reads_low;
            const auto block = std::ranges::find_if(trade_.blocks, reads);
            return extreme(block - trade_.blocks.begin(), side);
        };
        const Programmed& recipe = way_.plan.recipe;
        decisions_.emplace(
            recorder_, shared, trade_, market_, LivePrices{assets_, initial_, first_extreme},
            DecisionSetup{
                .unit = way_.plan.unit,
                .hedges = recipe.estimation.control_variate || way_.plan.purpose == Purpose::inner,
                .first_channel = recipe.first_total() + way_.totals.first_decision,
                .is_first = is_first_});
    }

    // Each group of inner paths has draws of its own, so it may leave the last ones unread.
    void unless_all_stopped(const Recorder::Body& body) {
        way_.plan.purpose == Purpose::inner ? recorder_.where(tracer_.goes_on(), body) : body();
    }

    static Prices constants(const std::vector<double>& by_asset) {
        return [&by_asset](int asset) { return Traced::constant(by_asset[asset]); };
    }

    [[nodiscard]] Prices present_prices() const {
        const Array prices(recorder_, trade_.asset_count());
        assets_.for_each_steadily([&](int asset) { prices.set(asset, assets_.price(asset)); });
        return [prices](int asset) { return prices.get(asset); };
    }

    // Returns the prices on the start.
    Prices walk_to_start() {
        if (trade_.lead_in == 0) return constants(trade_.inputs.initial);
        recorder_.repeat(trade_.lead_in, [&](std::size_t date) {
            assets_.advance_to(date, blind_watcher(trade_));
            return 1;
        });
        for (std::size_t block = 0; block < trade_.blocks.size(); ++block) extremes_.restart(block);
        return present_prices();
    }

    // The past counts only until the block has run again.
    [[nodiscard]] Prices extreme(std::size_t index, double side) const {
        return [this, index, side](int asset) {
            const std::vector<double>& held = way_.plan.held_extremes;
            const Traced since_today =
                held.empty() ? extremes_.price(index, side, asset) : Traced::constant(held[asset]);
            const TradeBlock& block = trade_.blocks[index];
            if (block.past_low.empty()) return since_today;
            const Traced past =
                Traced::constant(counts_[index] > block.past_runs
                                     ? -side * std::numeric_limits<double>::infinity()
                                     : (side > 0 ? block.past_high : block.past_low)[asset]);
            return side > 0 ? max(since_today, past) : min(since_today, past);
        };
    }

    void record_run(const DateRun& run) {
        const Schedules due = trade_.timeline[run.first].due;
        const auto on = [&](Schedules schedule, const Recorder::Body& body) {
            (schedule & way_.always_due) != 0 ? body()
                                              : recorder_.when((due & schedule) != 0, body);
        };
        assets_.advance_to(run.first, extremes_.watcher());
        if (decisions_) decisions_->settle_hedges();
        if (trade_.is_continuous && extremes_.misses_dates()) extremes_.observe();
        on(on_dates, [&] {
            if (!trade_.is_continuous) extremes_.observe();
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
        if (!decisions_ || trade_.position.exercise == Exercise::european) return;
        // A few of the dates are enough for the size of the outcomes.
        const bool is_skipped = way_.plan.purpose == Purpose::sizing && run.first % 16 != 0;
        const bool happens = (due & on_exercise) != 0 && !is_skipped;
        recorder_.when(happens, [&] { run_exercise(run.first, happens); });
    }

    // A built-in payoff offers what its last block would pay if that day were the expiry.
    void run_exercise(std::size_t date, bool happens) {
        run_block(trade_.blocks.size() - 1, date, happens ? 1 : 0, 1, true);
    }

    // A price that this trade's terms rule out is still traced, and any number will do for it.
    void run_block(std::size_t index, std::size_t date, int count, int repeats,
                   bool is_exercise = false) {
        const TradeBlock& block = trade_.blocks[index];
        const double time = date == today ? -market_.earlier : trade_.timeline[date].time;
        Observation seen{.spot = block.reads_spot ? present_prices() : initial_,
                         .low = block.reads_low ? extreme(index, -1) : initial_,
                         .high = block.reads_high ? extreme(index, 1) : initial_,
                         .time = time + market_.earlier + trade_.elapsed,
                         .count = count,
                         .repeats = repeats,
                         .initial = initial_,
                         .exercises_payment = is_exercise};
        if (decisions_) {
            seen.decide = [&](const Offer& offer) {
                const Decision when =
                    date == today ? Decision{}
                                  : Decision{.time = time, .draws = way_.draws_by_date[date]};
                return decisions_.value().decide(offer, value_.get(), count > 0 ? &when : nullptr);
            };
        }
        const BlockResult result = tracer_.run(index, seen);
        const bool counts =
            way_.plan.recipe.totals > 0 && way_.totals.first_decision > way_.totals.sites;
        const int place = date == today ? -1 : way_.totals.places[date];
        const auto channel = [&](int offset) {
            return is_first_ && place >= 0 ? way_.plan.recipe.first_total() + place + offset : -1;
        };
        if (block.pays) {
            const double lead = block.when == on_dates ? trade_.rebate_lead : 0;
            const double discount =
                market_.discount(trade_, std::max(time - lead, -market_.earlier));
            const Traced value = result.paid * Traced::constant(discount / way_.plan.unit);
            value_.set(value_.get() + value);
            if (counts) recorder_.accumulate(channel(0), value);
        }
        if ((block.stops || is_exercise) && counts)
            recorder_.accumulate(channel(1), result.stopped);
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
            const Quote<Traced> now = assets_.undropped(asset);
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
    Prices initial_;
    ContractTracer tracer_;
    Variable value_;  // of the payments so far, today
    Variable control_;
    std::optional<Decisions> decisions_;
    std::vector<int> counts_;  // how often each block has run
};

Recording record_itinerary(Recorder& recorder, Itinerary& itinerary) {
    const ResolvedTrade& trade = itinerary.trade;
    const TradePlan& plan = itinerary.plan;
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

}  // namespace

TotalsLayout totals_of(const ResolvedTrade& trade) {
    Schedules stopping = trade.schedules_with(&TradeBlock::stops);
    if (trade.most_decisions > 0 && is_contract(trade.position.payoff)) stopping |= on_exercise;
    Schedules listed = trade.schedules_with(&TradeBlock::pays) | stopping;
    if (listed == on_expiry && stopping == 0) listed = 0;
    TotalsLayout totals{.sites = fault_sites(trade.contract), .places = {}};
    totals.count = totals.sites;
    for (const TimelineDate& date : trade.timeline) {
        totals.places.push_back(
            (date.due & listed) != 0 ? std::exchange(totals.count, totals.count + 2) : -1);
    }
    totals.first_decision = std::exchange(totals.count, totals.count + trade.most_decisions);
    return totals;
}

Recording record_trade(const ResolvedTrade& trade, const TradePlan& plan) {
    Recorder recorder(most_unrolled_for(trade));
    Itinerary itinerary(recorder, trade, plan);
    return record_itinerary(recorder, itinerary);
}

std::pair<Recording, Policy> record_training(const ResolvedTrade& trade, double unit,
                                             int most_columns) {
    Recorder recorder(most_unrolled_for(trade));
    const TradePlan plan{.unit = unit, .purpose = Purpose::training, .most_columns = most_columns};
    Itinerary itinerary(recorder, trade, plan);
    Recording recording = record_itinerary(recorder, itinerary);
    SharedDecisions& met = itinerary.decisions.value();
    return {std::move(recording), Policy{met.regressors.basis, std::move(met.decisions)}};
}

// The best policy's value does not change, at first order, as its boundary moves. So its decisions
// count as jumps only beside the contract's own, with which they may coincide.
ReverseRecording record_for_reverse(const ResolvedTrade& trade, double unit,
                                    std::shared_ptr<const Policy> policy,
                                    const BumpedMarket& market) {
    Recorder recorder(most_unrolled_for(trade));
    recorder.mark_comparisons(trade.has_cliffs || trade.most_decisions == 0);
    const TradePlan plan{.unit = unit, .purpose = Purpose::reverse, .policy = std::move(policy)};
    LocalVolCells cells;
    Itinerary itinerary(recorder, trade, plan, &cells);
    recorder.output(0, TradeWalk(recorder, itinerary, market, true).record().outcome);
    return {recorder.finish(), std::move(cells), itinerary.draws.shared_factor()};
}

Recording record_prices(const ResolvedTrade& trade, int first_channel) {
    Recorder recorder(most_unrolled_for(trade));
    const CorrelatedDraws draws(recorder, factor_in(trade));
    const BumpedMarket market(trade);
    LocalSteps local_steps(recorder, trade, false);
    TradeAssets assets(recorder, draws, local_steps, trade, market);
    int channel = first_channel;
    recorder.repeat(trade.timeline.size(), [&](std::size_t date) {
        assets.advance_to(date, blind_watcher(trade));
        recorder.for_each(trade.asset_count(), [&](int asset) {
            recorder.accumulate(trade.timeline[date].is_own() ? channel++ : -1,
                                assets.price(asset));
        });
        return 1;
    });
    return recorder.finish();
}

}  // namespace optmc
