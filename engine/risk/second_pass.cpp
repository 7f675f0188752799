#include "engine/risk/second_pass.hpp"

#include <algorithm>

#include "engine/risk/loss_bounds.hpp"
#include "engine/run/exchange.hpp"
#include "engine/run/stopwatch.hpp"

namespace optmc {

template <class Archive>
void fields(Archive& archive, Cuts& cuts) {
    transfer(archive, cuts.count);
    for (double& loss : cuts.losses) transfer(archive, loss);
}

SecondPass::SecondPass(const RiskProblem& problem, const Job& job, Ranks& ranks,
                       DeviceGroup& devices, const Task& task, RunState* state)
    : problem_(problem), job_(job), ranks_(ranks), devices_(devices), task_{task} {
    if (state != nullptr) {
        task_.cuts = cuts_of(problem.plan(), state->results[0]);
        streams_ = static_cast<bool>(problem.request().on_scenarios);
        std::optional<Attribution>& saved = state->attribution;
        if (!saved || streams_ || saved->worst_wanted != problem.request().worst) {
            saved = Attribution::empty(problem, task_.cuts);
        }
        const bool needed = streams_ || task_.cuts.count > 0 || problem.request().worst > 0;
        if (!needed) saved->chunks = task.layout.chunks();
        attribution_ = &*saved;
        done_ = saved->chunks;
    }
    broadcast(ranks, task_.cuts, streams_, done_);
    if (!finished() && bounds_would_pay()) {
        loss_bounds_ = loss_bounds_of(problem.plan(), *devices.setup().stages, task.threads);
        task_.loss_bounds = loss_bounds_;
    }
}

// Loss bounds skip the scenarios outside the tails, so they serve only if those are not needed.
bool SecondPass::bounds_would_pay() const {
    const RiskPlan& plan = problem_.plan();
    const auto holds_the_worst = [&](const ConfidenceLevel& level) {
        return level.tail_share() * static_cast<double>(job_.paths) >=
               static_cast<double>(problem_.request().worst);
    };
    return !streams_ && std::ranges::any_of(job_.levels, holds_the_worst) &&
           task_.precision == Precision::float64 && plan.is_plain && !plan.is_historical() &&
           job_.paths >= 8 * group_paths && plan.legs.size() >= 4 * plan.moves().rows();
}

double SecondPass::chunk_cost() const {
    return task_.layout.chunk_paths() * job_.path_cost(problem_.shape(0), 1);
}

// If every loss is to be streamed, a round is kept small, as rank 0 holds all of its losses.
std::vector<std::uint64_t> SecondPass::share_out(const LoadBalance& balance, double seconds) const {
    auto wanted = static_cast<std::uint64_t>(std::max(1.0, balance.budget(seconds) / chunk_cost()));
    if (streams_) wanted = std::min(wanted, most_scenarios_shared / task_.layout.chunk_paths());
    return balance.share_out({done_, std::min(done_ + wanted, task_.layout.chunks())});
}

double SecondPass::play_round(LoadBalance* balance, double seconds) {
    std::vector<std::uint64_t> bounds;
    if (balance != nullptr) bounds = share_out(*balance, seconds);
    broadcast(ranks_, bounds);
    task_.chunks = {bounds[ranks_.rank()], bounds[ranks_.rank() + 1]};

    Attribution own = Attribution::empty(problem_, task_.cuts);
    std::vector<double> losses;
    double worked = 0;
    const std::vector<double> times = gather_from(ranks_, [&] {
        const Stopwatch stopwatch;
        devices_.attribute(task_, [&](const Task& part, const Delivery& delivery) {
            own.add(part, delivery);
            if (!streams_) return;
            for (const double loss : delivery.shares.losses)
                losses.push_back(loss * problem_.plan().unit + 0.0);
        });
        worked = stopwatch.seconds();
        return worked;
    });

    own.reduce(ranks_);
    const std::vector<std::vector<double>> streamed = gather(ranks_, losses);
    on_rank_0(ranks_, [&] {
        attribution_->add(own);
        for (std::size_t rank = 0; rank < times.size(); ++rank) {
            const auto chunks = static_cast<double>(bounds[rank + 1] - bounds[rank]);
            balance->record(rank, chunk_cost() * chunks, times[rank]);
            if (streamed[rank].empty()) continue;
            problem_.request().on_scenarios(task_.layout.paths_before(bounds[rank]),
                                            streamed[rank]);
        }
    });
    done_ = bounds.back();
    return worked;
}

}  // namespace optmc
