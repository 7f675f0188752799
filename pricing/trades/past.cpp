#include "pricing/trades/past.hpp"

#include <algorithm>
#include <limits>

#include "pricing/payoffs/barrier.hpp"
#include "pricing/program/evaluate.hpp"
#include "pricing/program/simplify.hpp"
#include "pricing/require.hpp"
#include "pricing/trades/checks.hpp"

namespace optmc {
namespace {

constexpr double beyond_all_prices = std::numeric_limits<double>::infinity();

bool began_earlier(const Trade& trade) {
    return trade.start.value_or(0) < -same_time;
}

// The fields that can state the trade's past in place of its closes.
std::string_view summary_for(const ResolvedTrade& trade) {
    switch (trade.position.payoff) {
        case Payoff::barrier: return "knocked";
        case Payoff::asian:
        case Payoff::asian_geometric:
        case Payoff::average_strike: return "fixings_done and average_so_far";
        default: return trade.reads_extremes() ? "extreme" : "";
    }
}

class PastWalk {
public:
    PastWalk(const Trade& trade, const Closes& closes, ResolvedTrade& resolved, Timeline dates)
        : trade_(trade),
          closes_(closes),
          resolved_(resolved),
          dates_(std::move(dates)),
          assets_(resolved.assets.size()),
          watched_to_(began_earlier(trade) || dates_.empty() ? trade.start.value_or(0)
                                                             : dates_[0].time),
          elapsed_watched_to_(trade.start.value_or(-resolved.elapsed)) {
        for (TradeBlock& block : resolved.blocks) {
            if (!block.reads_low && !block.reads_high) continue;
            block.past_low.assign(assets_, beyond_all_prices);
            block.past_high.assign(assets_, -beyond_all_prices);
        }
    }

    void run_contract() {
        watch_start();
        if (!dates_.empty()) run_blocks();
        watch_until(0);
    }

    // All that a barrier keeps of its past is whether it was hit. Today's hit is not yet past.
    void check_barrier() {
        Position today = trade_.position;
        today.spot = resolved_.assets[0].spot;
        resolved_.watches_today = resolved_.barrier_sees_spot();
        const double until = resolved_.watches_today && Barrier::is_hit_today(today)
                                 ? -1 / 365.0 / trade_.market_years
                                 : 0;
        if (resolved_.is_continuous) watch_start();
        for (const TimelineDate& date : dates_) {
            if (date.time <= until + same_time) watch_date(date);
        }
        watch_until(until);
        if (!trade_.extreme.empty()) see(0, trade_.extreme[0]);
        if (trade_.knocked == true) see(0, today.barrier);

        const TradeBlock& block = resolved_.blocks[0];
        today.spot = Barrier::is_up(today) ? block.past_high[0] : block.past_low[0];
        const bool was_hit = Barrier::is_hit_today(today);
        require(!was_hit || trade_.knocked != false, "knocked",
                fmt::format("false beside a past price of {}", today.spot), "one of the two");
        if (!was_hit || Barrier::knocks_in(today)) return;
        resolved_.has_ended = true;
        resolved_.inputs.terms["rebate"] = {0};
    }

    void take_stated_extremes() {
        const bool reads_both = resolved_.any_block(&TradeBlock::reads_low) &&
                                resolved_.any_block(&TradeBlock::reads_high);
        require(!reads_both, "extreme", "one price for a contract that reads both low and high",
                "fixings");
        const bool is_low = resolved_.any_block(&TradeBlock::reads_low);
        for (std::size_t asset = 0; asset < assets_; ++asset) {
            const double extreme = trade_.extreme[asset];
            const double spot = resolved_.assets[asset].spot;
            see(asset, extreme);
            if (!resolved_.is_continuous || (is_low ? extreme <= spot : extreme >= spot)) continue;
            resolved_.warnings.push_back(
                {.code = "conflict",
                 .field = "extreme",
                 .message = fmt::format("the {} price so far is given as {}, but today's spot of "
                                        "{} is beyond it, and takes its place",
                                        is_low ? "lowest" : "highest", extreme, spot)});
        }
    }

private:
    [[nodiscard]] double close(std::size_t asset, double time) const {
        if (time < -resolved_.elapsed - same_time && trade_.average_so_far)
            return *trade_.average_so_far;
        if (time >= -same_time)
            return closes_.find(asset, 0).value_or(resolved_.assets[asset].spot);
        return closes_.on(asset, time, summary_for(resolved_));
    }

    void see(std::size_t asset, double price) {
        for (TradeBlock& block : resolved_.blocks) {
            if (block.past_low.empty()) continue;
            block.past_low[asset] = std::min(block.past_low[asset], price);
            block.past_high[asset] = std::max(block.past_high[asset], price);
        }
    }

    [[nodiscard]] bool watches_closes() const {
        return resolved_.reads_extremes() && !has_summary(trade_);
    }

    void watch_start() {
        const bool is_continuous = resolved_.is_continuous;
        if (!watches_closes() || (!began_earlier(trade_) && !is_continuous)) return;
        for (std::size_t asset = 0; asset < assets_; ++asset) {
            const bool is_given = !trade_.initial.empty() && !is_continuous;
            see(asset, is_given ? trade_.initial[asset] : close(asset, watched_to_));
            const auto gap = is_continuous ? closes_.gap_since(asset, watched_to_) : std::nullopt;
            if (gap) resolved_.warnings.push_back(*gap);
        }
    }

    void watch_until(double time) {
        if (!resolved_.is_continuous) return;
        for (std::size_t asset = 0; asset < assets_; ++asset) {
            for (const double price : closes_.elapsed_between(asset, elapsed_watched_to_, time))
                see(asset, price);
            if (!watches_closes()) continue;
            for (const double price : closes_.between(asset, watched_to_, time)) see(asset, price);
        }
        watched_to_ = elapsed_watched_to_ = time;
    }

    void watch_date(const TimelineDate& date) {
        watch_until(date.time);
        if (resolved_.is_continuous || (date.due & on_dates) == 0 || !resolved_.reads_extremes())
            return;
        for (std::size_t asset = 0; asset < assets_; ++asset) see(asset, close(asset, date.time));
    }

    // The block is recorded on the first date even if it is not due, and any prices then serve.
    // Returns what it pays.
    Traced run_block(ContractTracer& tracer, std::size_t index, const TimelineDate& date,
                     bool is_due) {
        TradeBlock& block = resolved_.blocks[index];
        std::vector<double> prices = resolved_.inputs.initial;
        const bool has_extremes = is_due && !block.past_low.empty();
        for (std::size_t asset = 0;
             asset < assets_ && (has_extremes || (is_due && block.reads_spot)); ++asset) {
            prices[asset] = close(asset, date.time);
        }
        const auto each_of = [](const std::vector<double>& numbers) {
            return [&numbers](int asset) { return Traced::constant(numbers[asset]); };
        };
        const auto extreme = [&](const std::vector<double>& past) {
            return each_of(has_extremes && std::isfinite(past[0]) ? past : prices);
        };
        const BlockResult result = tracer.run(index, {.spot = each_of(prices),
                                                      .low = extreme(block.past_low),
                                                      .high = extreme(block.past_high),
                                                      .time = date.time + resolved_.elapsed,
                                                      .count = is_due ? ++block.past_runs : 0});
        if (has_extremes) block.past_low = block.past_high = prices;
        return result.paid;
    }

    void run_blocks() {
        Recorder recorder;
        const auto initial = [&](int asset) {
            return Traced::constant(resolved_.inputs.initial[asset]);
        };
        ContractTracer tracer(resolved_.contract, resolved_.inputs, recorder,
                              {initial, initial, initial});
        const Variable paid(recorder, 0.0);
        recorder.repeat(dates_.size(), [&](std::size_t row) {
            const TimelineDate& date = dates_[row];
            const double counts = date.time > -resolved_.elapsed + same_time ? 1 : 0;
            watch_date(date);
            for (std::size_t index = 0; index < resolved_.blocks.size(); ++index) {
                const bool is_due = (date.due & resolved_.blocks[index].when) != 0;
                recorder.when(is_due, [&] {
                    paid.set(paid.get() +
                             run_block(tracer, index, date, is_due) * Traced::constant(counts));
                });
            }
            return 1;
        });
        const int channels = tracer.accumulate_progress();
        recorder.accumulate(channels, paid.get());
        std::vector<double> progress = evaluate(path_program(recorder.finish()), channels + 1, {});
        resolved_.paid_meanwhile = progress.back();
        progress.pop_back();
        if (progress.back() > 0) {
            throw InputError(fault_at(resolved_.contract, static_cast<int>(progress.back()) - 1,
                                      "on the past fixings"));
        }
        resolved_.has_ended = progress.back() < 0;
        resolved_.inputs.progress = std::move(progress);
    }

    const Trade& trade_;
    const Closes& closes_;
    ResolvedTrade& resolved_;
    Timeline dates_;
    std::size_t assets_;
    double watched_to_;          // the closes up to this time are among the extremes
    double elapsed_watched_to_;  // the same for those of the time that has elapsed
};

}  // namespace

void resolve_initial(const Trade& trade, const Closes& closes, ResolvedTrade& resolved) {
    if (!trade.initial.empty()) {
        require(trade.start.value_or(0) <= same_time, "initial",
                "a price beside a start that is still to come", "one of the two");
        return;
    }
    if (!reads_initial(resolved.contract)) return;
    if (!trade.start && (resolved.timeline[0].time < -same_time || has_summary(trade))) {
        refuse_missing("start",
                       "the day that this seasoned trade began, or give its initial prices");
    }
    for (std::size_t asset = 0; began_earlier(trade) && asset < resolved.assets.size(); ++asset)
        resolved.inputs.initial[asset] = closes.on(asset, trade.start.value_or(0), "initial");
}

void resolve_past(const Trade& trade, const Closes& closes, ResolvedTrade& resolved) {
    Timeline& timeline = resolved.timeline;
    const auto start = std::ranges::find_if(
        timeline, [](const TimelineDate& date) { return (date.due & on_start) != 0; });
    if (start != timeline.end()) {
        resolved.lead_in = start + 1 - timeline.begin();
        resolved.watches_today = false;
        return;
    }
    // Today's date is past, unless the trade expires on it and so still pays.
    const bool expires_today = trade.position.maturity <= same_time;
    const auto first_to_come = std::ranges::upper_bound(
        timeline, expires_today ? -same_time : same_time, {}, &TimelineDate::time);
    const bool is_older =
        began_earlier(trade) || has_summary(trade) || timeline[0].time < -same_time;
    if (first_to_come == timeline.begin() && !is_older) return;

    for (std::size_t asset = 0; asset < resolved.assets.size(); ++asset) {
        if (auto doubt = closes.other_unit(asset, resolved.assets[asset].spot))
            resolved.warnings.push_back(std::move(*doubt));
    }
    PastWalk past(trade, closes, resolved, {timeline.begin(), first_to_come});
    timeline.erase(timeline.begin(), first_to_come);
    for (std::size_t asset = 0; expires_today && asset < resolved.assets.size(); ++asset) {
        double& spot = resolved.assets[asset].spot;
        spot = closes.find(asset, 0).value_or(spot);
    }
    if (resolved.position.payoff == Payoff::barrier) return past.check_barrier();
    resolved.watches_today = resolved.is_continuous || !is_older;
    if (!trade.extreme.empty()) past.take_stated_extremes();
    past.run_contract();
}

}  // namespace optmc
