#include "engine/exercise/dual_pass.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "engine/cpu/exercise.hpp"
#include "engine/results/digests.hpp"
#include "engine/results/estimates.hpp"
#include "engine/run/exchange.hpp"

namespace optmc {
namespace {

constexpr std::uint64_t most_outer_values = 1
                                            << 22;  // normals and branchings, on a rank in a round

// The price and the gap are from different paths, so their variances add up.
void set_dual_bound(Valuation& result, double gap, double gap_error) {
    EarlyExercise& exercise = result.exercise.value();
    const bool is_upper = exercise.rights == Rights::holder;
    (is_upper ? exercise.upper_bound : exercise.lower_bound) =
        result.price + (is_upper ? gap : -gap);
    if (const std::optional<double> error = result.std_error) {
        (is_upper ? exercise.upper_std_error : exercise.lower_std_error) =
            sqrt(*error * *error + gap_error * gap_error);
    }
    set_digests(result);
}

// Some outer paths, with a branching and a step for each decision at which one is a candidate.
struct OuterPaths {
    std::vector<double> normals;
    std::vector<Branching> branchings;
    std::vector<DualStep> steps;
    std::vector<std::size_t> ends{0};  // path i's steps run from ends[i] to ends[i + 1]

    void add(const cpu::WalkedGroup& group, std::uint64_t number, const Policy& policy, int inner) {
        const std::size_t path = number % group_paths;
        for (std::size_t i = path; i < group.normals.size(); i += group_paths)
            normals.push_back(group.normals[i]);
        for (std::size_t d = 0; d < policy.decisions.size(); ++d) {
            const auto kept = [&](OuterKept which) {
                return group.memory[(d * outer_kept + which) * group_paths + path];
            };
            if (std::isnan(kept(outcome_if_taken))) continue;
            steps.push_back(
                {.if_taken = kept(outcome_if_taken), .is_taken = kept(policy_takes) != 0});
            branchings.push_back(
                {.first_chunk = (number * policy.decisions.size() + d) * (inner / group_paths / 2),
                 .outer = static_cast<int>(ends.size() - 1),
                 .decision = static_cast<int>(d),
                 .draws = policy.decisions[d].draws});
        }
        ends.push_back(steps.size());
    }
};

}  // namespace

bool lacks_dual_bound(const Valuation& result) {
    const std::optional<EarlyExercise>& exercise = result.exercise;
    return exercise && exercise->rights != Rights::both && !exercise->upper_bound &&
           !exercise->lower_bound;
}

DualPass::DualPass(const Job& job, Driver& driver, Ranks& ranks, DeviceGroup& devices)
    : job_(job), driver_(driver), ranks_(ranks), devices_(devices) {
    RunState* const state = driver.state();
    for (std::uint32_t item = 0; state != nullptr && item < job.items(); ++item) {
        Valuation& result = state->results[item];
        if (!lacks_dual_bound(result)) continue;
        if (result.exercise.value().training_paths == 0) {
            set_dual_bound(result, 0, 0);
            continue;
        }
        items_.push_back(item);
        paths_.push_back(result.paths);
    }
    broadcast(ranks, items_, paths_);
}

double DualPass::share_done() const {
    const double of_item =
        current_ ? static_cast<double>(done_) / static_cast<double>(current_->sizes.outer) : 0;
    return (static_cast<double>(next_) + of_item) / static_cast<double>(items_.size());
}

void DualPass::begin_item() {
    const std::shared_ptr<const PreparedTrade> trade = driver_.prepared(items_[next_]).trade;
    Shape shape = job_.problem.shape(items_[next_]);
    shape.walks = 1;
    const DualSizes sizes = dual_sizes(paths_[next_], shape.decisions);
    current_ = {.trade = trade,
                .programs = dual_programs(*trade),
                .sizes = sizes,
                .draws = shape.draws(),
                .outer_cost = job_.path_cost(shape, 1) * sizes.inner * shape.decisions};
    done_ = 0;
    gaps_.clear();
}

std::vector<double> DualPass::gaps_on(Range outer_paths) {
    const auto& [trade, programs, sizes, draws, cost] = current_.value();
    const Policy& policy = *trade->plan.policy;
    const std::uint64_t seed = job_.settings.seed;
    const SidePaths outer(programs.outer, draws, sizes.outer / group_paths + 1, seed,
                          SideStream::outer);
    OuterPaths paths;
    cpu::WalkedGroup group;
    for (std::uint64_t number = outer_paths.first; number < outer_paths.end; ++number) {
        if (number == outer_paths.first || number % group_paths == 0)
            group = cpu::walk_group(*devices_.setup().stages, outer, number / group_paths);
        paths.add(group, number, policy, sizes.inner);
    }
    if (!paths.branchings.empty()) {
        const SidePaths inner(programs.inner, draws + 1, sizes.inner / group_paths, seed,
                              SideStream::inner);
        const std::vector<double> sums =
            devices_.walk_inner({inner, paths.branchings, paths.normals, devices_.setup().threads});
        for (std::size_t i = 0; i < sums.size(); ++i)
            paths.steps[i].if_waiting = sums[i] / sizes.inner;
    }
    std::vector<double> gaps;
    for (std::size_t i = 0; i < outer_paths.size(); ++i) {
        const auto steps =
            std::span(paths.steps).subspan(paths.ends[i], paths.ends[i + 1] - paths.ends[i]);
        gaps.push_back(duality_gap(steps, policy.decisions[0].side));
    }
    return gaps;
}

// Most gaps are 0, so the error allows for one more path like the largest.
void DualPass::finish_item() {
    const auto count = static_cast<double>(gaps_.size());
    const double mean = std::accumulate(gaps_.begin(), gaps_.end(), 0.0) / count;
    const double largest = std::ranges::max(gaps_);
    double squares = largest * largest;
    for (const double gap : gaps_) squares += (gap - mean) * (gap - mean);
    const double unit = current_.value().trade->plan.unit;
    set_dual_bound(driver_.state()->results[items_[next_]], unit * mean,
                   unit * sqrt(squares / (count - 1) / count));
}

double DualPass::play_round(LoadBalance* balance, double seconds) {
    all_or_none(ranks_, [&] {
        if (!current_) begin_item();
    });
    const Current& current = current_.value();
    std::vector<std::uint64_t> bounds;
    if (balance != nullptr) {
        const std::uint64_t most =
            most_outer_values / (current.draws + job_.problem.shape(items_[next_]).decisions) + 1;
        const auto wanted =
            static_cast<std::uint64_t>(balance->budget(seconds) / current.outer_cost);
        const std::uint64_t count = std::max<std::uint64_t>(std::min(wanted, most), ranks_.size());
        bounds = balance->share_out({done_, std::min(done_ + count, current.sizes.outer)});
    }
    broadcast(ranks_, bounds);

    std::vector<double> own;
    const Stopwatch stopwatch;
    const double compiled_before = devices_.log().compiling.seconds;
    double worked = 0;
    const std::vector<double> times = gather_from(ranks_, [&] {
        own = gaps_on({bounds[ranks_.rank()], bounds[ranks_.rank() + 1]});
        worked = stopwatch.seconds() - (devices_.log().compiling.seconds - compiled_before);
        return worked;
    });
    const std::vector<std::vector<double>> found = gather(ranks_, own);
    for (std::size_t rank = 0; balance != nullptr && rank < found.size(); ++rank) {
        gaps_.insert(gaps_.end(), found[rank].begin(), found[rank].end());
        balance->record(rank, current.outer_cost * static_cast<double>(found[rank].size()),
                        times[rank]);
    }
    done_ = bounds.back();
    if (done_ == current.sizes.outer) {
        if (balance != nullptr) finish_item();
        current_.reset();
        ++next_;
    }
    return worked;
}

}  // namespace optmc
