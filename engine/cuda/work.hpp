// The argument of every simulating kernel.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/cuda/transfer_block.hpp"

namespace optmc::cuda {

inline constexpr int paths_per_lane = group_paths / lanes;

struct KeptScores {
    double* scores;  // room for `capacity` scores per position and confidence level
    std::uint64_t capacity;
};

struct DrawSetup {
    std::uint64_t seed;
    const void* stored;  // stored normals, starting at `first_chunk`
    std::uint64_t first_chunk;
    int chunk_turns;
};

// Some chunks of some of a task's positions.
struct Work {
    // If `normals` is given, the kernel reads the chunks' draws (for risk, their losses) from it.
    // Otherwise it draws its own and stores nothing.
    Work(const Task& task, Range some_chunks, const void* normals, const TransferBlock& block,
         KeptScores scores)
        : transfer(block),
          kept(scores),
          draws{.seed = task.streams.seed,
                .stored = normals,
                .first_chunk = some_chunks.first,
                .chunk_turns = task.revalues() ? task.layout.chunk_paths() / group_paths
                                               : task.layout.turns_for(task.layout.chunk_paths())},
          layout(task.layout),
          steps(task.steps()),
          chunks(some_chunks),
          task_first_chunk(task.chunks.first),
          positions(static_cast<unsigned>(task.subjects.size())),
          witness(task.witness.value_or(Witness{.position = task.subjects.size()})) {}

    TransferBlock transfer;
    KeptScores kept;
    DrawSetup draws;
    Layout layout;
    int steps;
    Range chunks;
    std::uint64_t task_first_chunk;
    unsigned positions;
    Witness witness;

    // Only for a program's kernel, but that a fused one may have `memory` for its Handovers.
    const std::uint64_t* members = nullptr;  // the positions that have this program
    std::byte* memory = nullptr;             // its values in memory, warp by warp
    std::size_t warp_memory = 0;             // in bytes
    bool keeps_memory = false;               // whether each work item has a warp's worth of its own
};

}  // namespace optmc::cuda
