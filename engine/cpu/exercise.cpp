#include "engine/cpu/exercise.hpp"

#include <algorithm>
#include <atomic>
#include <memory>
#include <new>

#include "engine/cpu/chunk.hpp"
#include "engine/cpu/draws.hpp"

namespace optmc::cpu {
namespace {

static_assert(Regression::group == group_paths);

// A Team (regression.hpp) of one thread.
struct OneThread {
    static int slot(int path) { return path; }
    static void prefetch(const double* /*first*/, int /*count*/) {}

    template <class Work>
    void paths(Work work) const {
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
        for (int path = 0; path < group_paths; ++path) work(path);
    }

    template <class Work>
    void each(int count, Work work) const {
        for (int i = 0; i < count; ++i) work(i);
    }

    template <class Value>
    [[nodiscard]] Pair<double> extent(int groups, Value value) const {
        std::array<double, group_paths> least{};
        std::array<double, group_paths> most{};
        least.fill(infinity);
        most.fill(-infinity);
        for (int group = 0; group < groups; ++group) {
            paths([&](int path) {
                const double one = value(group, path);
                least[path] = min(one, least[path]);
                most[path] = max(one, most[path]);
            });
        }
        return {std::ranges::min(least) + 0.0, std::ranges::max(most) + 0.0};
    }
};

// Runs a program on one group at a time, whose draws are all at hand unless `refill` is overridden.
class GroupRunner : public PathPort<double> {
public:
    GroupRunner(const Stages& stages, const PathProgram& path)
        : stages_(stages),
          program_(*path.program),
          registers_(static_cast<std::size_t>(program_.registers + 1) * group_paths),
          prologue_(prologue_of<double>(path, registers_.data(), group_paths, *this)) {
        stages.doubles.program(prologue_);
    }

    void run(std::span<const double> normals, double* memory) {
        next = normals.data();
        end = next + normals.size();
        Execution<double> body = body_after(prologue_, program_, prologue_.memory, 0);
        body.memory = memory;
        stages_.doubles.program(body);
    }

private:
    void refill() override {}
    void rewind() override {}
    void accumulate(int /*channel*/, const double* /*values*/) override {}

    const Stages& stages_;
    const Program& program_;
    AlignedVector<double> registers_;  // the last takes the output
    Execution<double> prologue_;
};

std::size_t values_in(int rows) {
    return static_cast<std::size_t>(rows) * group_paths;
}

// Draws an inner group's own normals only as far as it goes.
class InnerRunner final : public GroupRunner {
public:
    InnerRunner(const Stages& stages, const InnerTask& task)
        : GroupRunner(stages, task.paths.path()),
          stages_(stages),
          task_(task),
          draws_(task.paths.task().layout.draws),
          normals_(values_in(draws_ + tile_turns)),
          memory_(values_in(task.paths.path().program->memory)) {}

    double sum_of(const Branching& branching) {
        std::fill_n(normals_.begin(), group_paths, branching.decision);
        const double* const outer =
            &task_.outer_normals[std::size_t{1} * branching.outer * (draws_ - 1)];
        for (int draw = 0; draw < branching.draws; ++draw)
            std::fill_n(&normals_[values_in(1 + draw)], group_paths, outer[draw]);
        const std::size_t shared = values_in(1 + branching.draws);

        LaneSums<double> sums;
        const Task& streams = task_.paths.task();
        for (std::uint64_t group = 0; group < streams.chunks.end; ++group) {
            is_mirrored_ = group % 2 == 1;
            if (is_mirrored_) {
                negate(shared);
            } else {
                words_.emplace(stages_, streams.streams, branching.first_chunk + group / 2);
                drawn_ = shared;
            }
            run({normals_.data(), drawn_}, memory_.data());
            stages_.doubles.moments(memory_.data(), group_paths, 0, sums);
        }
        return tree_sum(sums.sums);
    }

private:
    void negate(std::size_t from) {
        for (std::size_t i = from; i < drawn_; ++i) normals_[i] = -normals_[i];
    }

    void refill() override {
        const std::size_t from = drawn_;
        const int turns = std::min(tile_turns, draws_ - static_cast<int>(from / group_paths));
        stages_.doubles.normals(words_.value().next(turns), turns, &normals_[from]);
        drawn_ += values_in(turns);
        if (is_mirrored_) negate(from);
        end = normals_.data() + drawn_;
    }

    const Stages& stages_;
    const InnerTask& task_;
    int draws_;
    AlignedVector<double> normals_;
    AlignedVector<double> memory_;
    std::optional<Words> words_;
    std::size_t drawn_ = 0;
    bool is_mirrored_ = false;
};

// Gives each thread one worker, and calls work(worker, i) for each i below `count`.
template <class Make, class Work>
void share_among(Threads threads, int count, Make make_worker, Work work) {
    std::atomic<int> next = 0;
    threads.together(count, [&] {
        auto worker = make_worker();
        for (int i = 0; (i = next++) < count;) work(worker, i);
    });
}

struct Regressor {
    explicit Regressor(const Regression& job)
        : scratch(
              std::make_unique_for_overwrite<double[]>(job.scratch_size())),  // NOLINT(*-c-arrays)
          steps({}, job, scratch.get()) {}

    std::unique_ptr<double[]> scratch;  // NOLINT(*-c-arrays)
    Regressing<OneThread> steps;
};

void regress(const Regression& job, Threads threads) {
    const auto regressor = [&] { return Regressor(job); };
    share_among(threads, path_kinds * job.decisions, regressor,
                [](Regressor& own, int i) { own.steps.prepare(i / path_kinds, i % path_kinds); });
    const Regressor solver(job);
    const double* later = nullptr;  // the coefficients of the decision after this one
    for (int decision = job.decisions; decision-- > 0;) {
        share_among(threads, job.groups, regressor, [&](Regressor& own, int group) {
            later == nullptr ? own.steps.begin(group)
                             : own.steps.decide(decision + 1, group, later, false);
            own.steps.sum(decision, group);
        });
        later = solver.steps.solve(decision, true);
    }
    share_among(threads, job.groups, regressor,
                [&](Regressor& own, int group) { own.steps.decide(0, group, later, false); });
}

std::span<const double> normals_of(Draws<double>& draws, const Task& task) {
    return {draws.whole_chunk(task.layout.draws), values_in(task.layout.draws)};
}

}  // namespace

std::vector<double> run_training(const Stages& stages, const TrainingTask& task) {
    Regression job = task.regression;
    const std::size_t a_group = values_in(job.memory);
    // NOLINTNEXTLINE(*-c-arrays): a vector would fill it first
    const auto kept = std::make_unique_for_overwrite<double[]>(a_group * job.groups);
    share_among(
        task.threads, job.groups, [&] { return GroupRunner(stages, task.paths.path()); },
        [&](GroupRunner& runner, int group) {
            Draws<double> draws(stages, task.paths.task(), group);
            runner.run(normals_of(draws, task.paths.task()), &kept[a_group * group]);
        });
    std::vector<double> room(job.room_size());
    job.kept = kept.get();
    job.use_room(room.data());
    regress(job, task.threads);
    return {room.begin(), room.begin() + static_cast<std::ptrdiff_t>(job.results_size())};
}

std::vector<double> sum_inner_paths(const Stages& stages, const InnerTask& task) {
    std::vector<double> sums(task.branchings.size());
    share_among(
        task.threads, static_cast<int>(sums.size()), [&] { return InnerRunner(stages, task); },
        [&](InnerRunner& runner, int i) { sums[i] = runner.sum_of(task.branchings[i]); });
    return sums;
}

WalkedGroup walk_group(const Stages& stages, const SidePaths& paths, std::uint64_t group) {
    Draws<double> draws(stages, paths.task(), group);
    const std::span<const double> normals = normals_of(draws, paths.task());
    WalkedGroup walked{.normals = {normals.begin(), normals.end()},
                       .memory = std::vector<double>(values_in(paths.path().program->memory))};
    GroupRunner(stages, paths.path()).run(normals, walked.memory.data());
    return walked;
}

}  // namespace optmc::cpu
