// A backend's work for early exercise: training a policy, and the inner paths of its dual bound.
// Both are in double precision, on Philox's streams under seeds of their own.
#pragma once

#include <cstdint>
#include <span>

#include "engine/devices/task.hpp"
#include "pricing/exercise/policy.hpp"

namespace optmc {

enum class SideStream : std::uint64_t { training = 1, outer, inner };

// Paths that are independent of those that the job prices. A chunk of them is one group.
class SidePaths {
public:
    SidePaths(const PathProgram& path, int draws, std::uint64_t groups, std::uint64_t job_seed,
              SideStream stream)
        : subject_{.recipe = Programmed{}, .path = &path, .grid = {.floor = -infinity}},
          task_{.subjects = {&subject_, 1},
                .streams = {.generator = Generator::philox,
                            .seed =
                                job_seed ^ static_cast<std::uint64_t>(stream) * 0xd1b54a32d192ed03},
                .layout = {.draws = draws, .paths = groups * group_paths, .most_turns = 1},
                .chunks = {0, groups}} {}
    SidePaths(const SidePaths&) = delete;
    SidePaths& operator=(const SidePaths&) = delete;

    [[nodiscard]] const Task& task() const { return task_; }
    [[nodiscard]] const PathProgram& path() const { return *subject_.path; }

private:
    Subject subject_;
    Task task_;
};

struct TrainingTask {
    const SidePaths& paths;
    Regression regression;  // with `sides` in the host's memory, and no other pointer
    cpu::Threads threads;
};

// Inner paths that follow an outer one up to a decision.
struct Branching {
    std::uint64_t first_chunk = 0;  // of their streams; each serves two groups, as mirror images
    int outer = 0;                  // among the task's
    int decision = 0;
    int draws = 0;  // that they share with the outer path
};

// An inner path's first draw is the decision's number. Its outcome is the first value in memory.
struct InnerTask {
    const SidePaths& paths;  // one branching's
    std::span<const Branching> branchings;
    std::span<const double> outer_normals;  // path by path
    cpu::Threads threads;
};

}  // namespace optmc
