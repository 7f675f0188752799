#include "engine/cpu/exercise.hpp"

#include <algorithm>

#include "engine/cpu/chunk.hpp"
#include "engine/cpu/draws.hpp"
#include "pricing/exercise/backward_walk.hpp"

namespace optmc::cpu {
namespace {

static_assert(Regression::group == group_paths);

// A Team (group_table.hpp) of one thread.
struct OneThread {
    static int slot(int path) { return path; }

    template <class Work>
    static void each(int count, Work work) {
        for (int i = 0; i < count; ++i) work(i);
    }

    template <class Work>
    static void on_paths(Work work) {
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
        for (int path = 0; path < group_paths; ++path) work(path);
    }

    template <class WorkOf>
    static void rows(int count, WorkOf work_of) {
        for (int i = 0; i < count; ++i) on_paths(work_of(i));
    }

    template <class DotOf>
    static void dots(int count, DotOf dot_of) {
        for (int i = 0; i < count; ++i) {
            const Dot dot = dot_of(i);
            std::array<double, Dot::parts> parts{};
            for (int path = 0; path < group_paths; path += Dot::parts) {
#pragma GCC unroll 8
                for (int k = 0; k < Dot::parts; ++k) parts[k] += dot.a[path + k] * dot.b[path + k];
            }
            *dot.total =
                (dot.starts ? 0 : *dot.total) + (((parts[0] + parts[4]) + (parts[2] + parts[6])) +
                                                 ((parts[1] + parts[5]) + (parts[3] + parts[7])));
        }
    }

    static void add_products(int count, const double* rows, double* to, int size) {
        add_products_by_dots<OneThread>(count, rows, to, size);
    }

    template <class IsSecond>
    static void add_rows(int count, const double* first, double* totals, IsSecond is_second) {
        std::fill_n(totals, 2 * Regression::stride, 0.0);
        rows(count, [&](int i) {
            return [from = first + i * Regression::stride,
                    to = totals + (is_second(i) ? Regression::stride : 0)](int path) {
                to[path] += from[path];
            };
        });
    }

    template <class Value>
    static Pair<double> extent(int groups, Value value) {
        std::array<double, group_paths> least{};
        std::array<double, group_paths> most{};
        least.fill(infinity);
        most.fill(-infinity);
        for (int group = 0; group < groups; ++group) {
            on_paths([&](int path) {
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

template <class Steps>
struct WithScratch {
    explicit WithScratch(const Regression& job)
        : scratch(job.scratch_size()),
          steps(job, {scratch.data(), scratch.data() + job.table_size()}) {}

    AlignedVector<double> scratch;
    Steps steps;
};

void regress(const Regression& job, Threads threads) {
    using Factoring = WithScratch<NormalEquations<OneThread>>;
    threads.share_among(
        path_kinds * job.decisions, [&] { return Factoring(job); },
        [](Factoring& own, int i) { own.steps.prepare(i / path_kinds, i % path_kinds); });

    using Walking = WithScratch<BackwardWalk<OneThread>>;
    const Walking solver(job);
    const double* later = nullptr;  // the coefficients of the decision after this one
    for (int decision = job.decisions - 1; decision >= -1; --decision) {
        threads.share_among(
            job.groups, [&] { return Walking(job); },
            [&](Walking& own, int group) {
                later == nullptr ? own.steps.begin(group)
                                 : own.steps.decide(decision + 1, group, later, false);
                if (decision >= 0) own.steps.sum(decision, group);
            });
        if (decision < 0) break;
        solver.steps.fetch_factors(decision);
        later = solver.steps.solve(decision, true);
    }
}

std::span<const double> normals_of(Draws<double>& draws, const Task& task) {
    return {draws.whole_chunk(task.layout.draws), values_in(task.layout.draws)};
}

}  // namespace

std::vector<double> run_training(const Stages& stages, const TrainingTask& task) {
    Regression job = task.regression;
    const std::size_t a_group = values_in(job.memory);
    AlignedVector<double> kept(a_group * job.groups);
    task.threads.share_among(
        job.groups, [&] { return GroupRunner(stages, task.paths.path()); },
        [&](GroupRunner& runner, int group) {
            Draws<double> draws(stages, task.paths.task(), group);
            runner.run(normals_of(draws, task.paths.task()), &kept[a_group * group]);
        });
    std::vector<double> room(job.room_size());
    job.kept = kept.data();
    job.use_room(room.data());
    regress(job, task.threads);
    return {room.begin(), room.begin() + static_cast<std::ptrdiff_t>(job.results_size())};
}

std::vector<double> sum_inner_paths(const Stages& stages, const InnerTask& task) {
    std::vector<double> sums(task.branchings.size());
    task.threads.share_among(
        std::ssize(sums), [&] { return InnerRunner(stages, task); },
        [&](InnerRunner& runner, std::ptrdiff_t i) {
            sums[i] = runner.sum_of(task.branchings[i]);
        });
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
