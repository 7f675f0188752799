// Early exercise on the CPU: training, and the outer and inner paths of a dual bound.
#pragma once

#include <vector>

#include "engine/cpu/stages.hpp"
#include "engine/devices/exercise_tasks.hpp"

namespace optmc::cpu {

// As in Simulator.
std::vector<double> run_training(const Stages& stages, const TrainingTask& task);
std::vector<double> sum_inner_paths(const Stages& stages, const InnerTask& task);

// Both have a row for each draw or each place, with a value for each path of the group.
struct WalkedGroup {
    std::vector<double> normals;
    std::vector<double> memory;
};

WalkedGroup walk_group(const Stages& stages, const SidePaths& paths, std::uint64_t group);

}  // namespace optmc::cpu
