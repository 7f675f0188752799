#include "engine/second_pass.hpp"

#include <algorithm>

#include "engine/ceilings.hpp"
#include "engine/exchange.hpp"
#include "engine/stopwatch.hpp"

namespace optmc {

template <class Archive>
void fields(Archive& archive, Cuts& cuts) {
    transfer(archive, cuts.count);
    for (double& loss : cuts.losses) transfer(archive, loss);
}

SecondPass::SecondPass(const Job& job, Ranks& ranks, Team& team, const Task& task, RunState* state)
    : job_(job), ranks_(ranks), team_(team), task_(task) {
    if (state != nullptr) {
        cuts_ = cuts_of(job, state->results[0]);
        streams_ = static_cast<bool>(job.request->on_scenarios);
        std::optional<Findings>& saved = state->findings;
        if (!saved || streams_ || saved->worst_wanted != job.request->worst) {
            saved = Findings::for_job(job, cuts_);
        }
        const bool needed = streams_ || cuts_.count > 0 || job.request->worst > 0;
        if (!needed) saved->chunks = task.layout.chunks();
        findings_ = &*saved;
        done_ = saved->chunks;
    }
    broadcast(ranks, cuts_, streams_, done_);
    task_.cuts = &cuts_;
    if (!finished() && ceilings_would_pay()) {
        ceilings_ = ceilings_of(*job.book, *team.setup().stages, task.crew);
        task_.ceilings = ceilings_;
    }
}

// They can serve only where nothing is wanted of the scenarios outside the tails.
bool SecondPass::ceilings_would_pay() const {
    const BookPlan& book = *job_.book;
    const auto holds_the_worst = [&](const Level& level) {
        return level.tail_share() * static_cast<double>(job_.paths) >=
               static_cast<double>(job_.request->worst);
    };
    return !streams_ && std::ranges::any_of(job_.levels, holds_the_worst) &&
           task_.precision == Precision::float64 && !book.is_historical() &&
           job_.paths >= 8 * group_paths && book.legs.size() >= 4 * book.names.size();
}

double SecondPass::chunk_cost() const {
    return task_.layout.chunk_paths() * job_.path_cost(job_.shape(0), 1);
}

// A round whose losses are wanted is kept small, as rank 0 holds them all.
std::vector<std::uint64_t> SecondPass::share_out(const Pace& pace, double seconds) const {
    auto wanted = static_cast<std::uint64_t>(std::max(1.0, pace.budget(seconds) / chunk_cost()));
    if (streams_) wanted = std::min(wanted, most_scenarios_shared / task_.layout.chunk_paths());
    return pace.share_out({done_, std::min(done_ + wanted, task_.layout.chunks())});
}

double SecondPass::play_round(Pace* pace, double seconds) {
    std::vector<std::uint64_t> bounds;
    if (pace != nullptr) bounds = share_out(*pace, seconds);
    broadcast(ranks_, bounds);
    task_.chunks = {bounds[ranks_.rank()], bounds[ranks_.rank() + 1]};

    Findings own = Findings::for_job(job_, cuts_);
    std::vector<double> losses;
    double worked = 0;
    all_or_none(ranks_, [&] {
        const Stopwatch stopwatch;
        team_.replay(task_, [&](const Task& part, const Delivery& delivery) {
            own.add(part, delivery);
            if (!streams_) return;
            for (const double loss : delivery.shares.losses)
                losses.push_back(loss * job_.book->unit + 0.0);
        });
        worked = stopwatch.seconds();
    });

    const std::vector<Findings> found = gather(ranks_, own);
    const std::vector<std::vector<double>> streamed = gather(ranks_, losses);
    const std::vector<double> times = gather(ranks_, worked);
    all_or_none(ranks_, [&] {
        for (std::size_t rank = 0; pace != nullptr && rank < found.size(); ++rank) {
            findings_->add(found[rank]);
            pace->record(rank, chunk_cost() * static_cast<double>(found[rank].chunks), times[rank]);
            if (streamed[rank].empty()) continue;
            job_.request->on_scenarios(task_.layout.paths_before(bounds[rank]), streamed[rank]);
        }
    });
    done_ = bounds.back();
    return worked;
}

}  // namespace optmc
