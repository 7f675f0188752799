#include "engine/sensitivities/reverse_pass.hpp"

#include <algorithm>
#include <cmath>

#include "engine/problems/trades_problem.hpp"
#include "engine/results/digests.hpp"
#include "engine/results/warnings.hpp"
#include "engine/run/exchange.hpp"

namespace optmc {

template <class Archive>
void fields(Archive& archive, PendingItem& pending) {
    transfer(archive, pending.item, pending.paths, pending.size);
}

namespace {

constexpr std::size_t formulas_a_thread = 16;  // between two looks at the clock

bool has_formula(const TradesProblem& problem, std::size_t item, const Valuation& result) {
    return result.method == PricingMethod::formula || problem.trade(item).linear_type ||
           (problem.is_certain(item) && result.closed_form);
}

// The next power of 16, so that a few paths can guess it.
double rough_size(double size) {
    return size > 0 ? std::ldexp(1, (std::ilogb(size) | 3) + 1) : 0;
}

std::unique_ptr<ReverseItem> reverse_item(const Job& job, Driver& driver, const DeviceSetup& setup,
                                          const PendingItem& pending, int coarseness) {
    const bool decides = job.problem.shape(pending.item).decisions > 0;
    const TradePlan* const plan = decides ? &driver.prepared(pending.item).trade->plan : nullptr;
    return std::make_unique<ReverseItem>(job, setup, pending, plan, coarseness);
}

}  // namespace

std::unique_ptr<ReverseItem> guess_reverse_item(const Job& job, Driver& driver,
                                                const DeviceSetup& setup) {
    if (job.items() > 1 || setup.gpus.empty() || !driver.prepared(0).trade) return nullptr;
    return reverse_item(job, driver, setup, {0, job.paths, rough_size(driver.prepared(0).size)}, 0);
}

bool lacks_greeks(const Job& job, std::size_t item, const Valuation& result) {
    const TradesProblem* const problem = job.problem.trades();
    return !result.greeks && problem != nullptr && problem->takes_greeks_in_reverse(item);
}

bool awaits_reverse_pass(const Job& job, std::size_t item, const Valuation& result) {
    const bool lacks_rows = job.settings.sensitivities && !result.sensitivities;
    return result.paths > 0 && (lacks_rows || lacks_greeks(job, item, result)) &&
           std::ranges::count(result.diagnostics, left_out("").code, &Diagnostic::code) == 0;
}

ReversePass::ReversePass(const Job& job, Driver& driver, Ranks& ranks, DeviceGroup& devices,
                         std::unique_ptr<ReverseItem> guess)
    : job_(job),
      driver_(driver),
      ranks_(ranks),
      devices_(devices),
      guess_(std::move(guess)),
      state_(driver.state() != nullptr ? driver.state()->reverse : own_) {
    const RunState* const state = driver.state();
    for (std::uint32_t item = 0; state != nullptr && item < job.items(); ++item) {
        const Valuation& result = state->results[item];
        if (!awaits_reverse_pass(job, item, result)) continue;
        pending_.push_back({item,
                            has_formula(*job.problem.trades(), item, result) ? 0 : result.paths,
                            rough_size(std::max(result.payoff.max, -result.payoff.min))});
    }
    broadcast(ranks, pending_, state_.item, state_.chunks, state_.coarseness);
}

bool ReversePass::finished() const {
    return next_ == pending_.size();
}

double ReversePass::share_done() const {
    const double of_item = current_ ? static_cast<double>(state_.chunks) /
                                          static_cast<double>(current_->layout().chunks())
                                    : 0;
    return (static_cast<double>(next_) + of_item) / static_cast<double>(pending_.size());
}

// Rank 0 does these alone.
void ReversePass::take_formulas() {
    const cpu::Threads threads = devices_.setup().threads;
    std::size_t most = formulas_a_thread * threads.count;
    broadcast(ranks_, most);
    const std::size_t first = next_;
    while (!finished() && next_ < first + most && pending_[next_].paths == 0) ++next_;
    RunState* const state = driver_.state();
    const TradesProblem& problem = *job_.problem.trades();
    on_rank_0(ranks_, [&] {
        threads.for_each_slow(next_ - first, [&](std::size_t i) {
            const std::uint32_t item = pending_[first + i].item;
            Valuation& result = state->results[item];
            if (auto found = sensitivities_by_formula(problem.trade(item), problem.market())) {
                result.sensitivities = std::move(found->rows);
                add_warnings(result, found->warnings);
                set_digests(result);
            } else {
                add_warning(result,
                            left_out("there are no sensitivities, as the formula fails just "
                                     "beside this market: use the method monte-carlo"));
            }
        });
    });
}

// A checkpoint's sums go on if they fit the item.
void ReversePass::begin_item() {
    const PendingItem& pending = pending_[next_];
    if (state_.item != pending.item) state_ = {.item = pending.item};
    all_or_none(ranks_, [&] {
        current_ = std::move(guess_);
        if (!current_ || !current_->is_for(pending, state_.coarseness))
            current_ = reverse_item(job_, driver_, devices_.setup(), pending, state_.coarseness);
    });
    if (state_.sums.size() != current_->sum_count() || state_.chunks >= current_->layout().chunks())
        state_.chunks = 0;
    broadcast(ranks_, state_.chunks);
}

double ReversePass::run_some_chunks(LoadBalance* balance, double seconds) {
    std::vector<std::uint64_t> bounds;
    if (balance != nullptr) {
        const std::uint64_t count = balance->chunks_for(seconds, current_->chunk_cost(), 1);
        bounds = balance->share_out(
            {state_.chunks, std::min(state_.chunks + count, current_->layout().chunks())});
    }
    broadcast(ranks_, bounds);

    // A round that fails half way must not be saved, and so counts as none until it has ended.
    const bool goes_on = std::exchange(state_.chunks, 0) > 0 && balance != nullptr;
    const Stopwatch stopwatch;
    const double compiled_before = devices_.log().compiling.seconds;
    double worked = 0;
    const std::vector<double> times = gather_from(ranks_, [&] {
        const Range chunks{bounds[ranks_.rank()], bounds[ranks_.rank() + 1]};
        current_->run(devices_, chunks, state_.sums, !goes_on);
        worked = stopwatch.seconds() - (devices_.log().compiling.seconds - compiled_before);
        return worked;
    });
    ranks_.reduce_sum(state_.sums);
    for (std::size_t rank = 0; balance != nullptr && rank < times.size(); ++rank) {
        const auto chunks = static_cast<double>(bounds[rank + 1] - bounds[rank]);
        balance->record(rank, current_->chunk_cost() * chunks, times[rank]);
    }
    state_.chunks = bounds.back();
    return worked;
}

// Sums that have overflowed are done again, in coarser steps.
void ReversePass::end_item() {
    RunState* const state = driver_.state();
    bool again = false;
    on_rank_0(ranks_, [&] {
        Valuation& result = state->results[state_.item];
        if (std::optional<Diagnostic> refusal = current_->refusal()) {
            add_warning(result, std::move(refusal));
        } else if (!current_->overflows(state_.sums)) {
            current_->complete(state_.sums, result);
            set_digests(result);
        } else if (state_.coarseness < most_coarseness) {
            again = true;
        } else {
            add_warning(result, left_out("there are no sensitivities, as on some paths the outcome "
                                         "has no derivative, or one that is too large to add up"));
        }
    });
    broadcast(ranks_, again);
    current_.reset();
    state_.chunks = 0;
    state_.coarseness = again ? state_.coarseness + 1 : 0;
    if (!again) ++next_;
}

double ReversePass::play_round(LoadBalance* balance, double seconds) {
    const Stopwatch round;
    double worked = 0;
    for (bool has_time = true; has_time && !finished(); broadcast(ranks_, has_time)) {
        if (pending_[next_].paths == 0) {
            take_formulas();
        } else {
            if (!current_) begin_item();
            const bool is_refused = current_->refusal().has_value();
            if (!is_refused) worked += run_some_chunks(balance, seconds);
            if (is_refused || state_.chunks == current_->layout().chunks()) end_item();
        }
        has_time = !current_ && round.seconds() < seconds;
    }
    return worked;
}

}  // namespace optmc
