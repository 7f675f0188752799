// The launches that host code can make. Each is checked, and returns before the GPU is done.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "engine/cuda/transfer_block.hpp"
#include "optmc/machine.hpp"

namespace optmc::cuda {

// The most shared memory that a warp of any kernel needs.
inline constexpr std::size_t shared_bytes_per_warp = 7168;

// Stored normals need this much room past their end.
inline constexpr std::size_t read_ahead_bytes = group_paths * sizeof(float);

struct KeptScores {
    double* scores;  // `capacity` for each position and level
    std::uint64_t capacity;
};

// Simulates some of the task's chunks. Given `normals` (theirs, from the first, or a book's
// losses), it reads those; otherwise it draws its own and stores nothing. Returns the shape that it
// used.
LaunchShape launch_simulation(const Task& task, Range chunks, const void* normals,
                              const TransferBlock& transfer, KeptScores kept, const GpuInfo& gpu,
                              cudaStream_t stream);

// Writes the normals of these chunks: from the task's streams, or from `words` if given.
void launch_normals(const Task& task, Range chunks, const std::uint32_t* words, void* normals,
                    cudaStream_t stream);

// The same for Sobol's, given the task's dimensions in the GPU's memory.
void launch_sobol(const Task& task, Range chunks, const SobolDimension* dimensions, void* normals,
                  cudaStream_t stream);

// With ceilings, only the scenarios that may lose `least` are revalued, and their losses are in the
// order of `slots`.
struct Screen {
    const LossBound* loss_bounds = nullptr;
    double least = 0;
    unsigned* count = nullptr;
    unsigned* slots = nullptr;
    double* losses = nullptr;  // as in TailLists; they start as -infinity
};

// Some of a book's scenarios. Its arrays are of the task's precision, in the order of stored
// normals.
struct ScenarioBatch {
    RiskView view;
    int draws = 0;
    void* normals = nullptr;
    void* moves = nullptr;
    void* losses = nullptr;  // with room for each slice's
    std::uint64_t first_scenario = 0;
    unsigned scenarios = 0;
    Screen screen{};

    [[nodiscard]] unsigned groups() const { return (scenarios + group_paths - 1) / group_paths; }
};

struct TailLists {
    unsigned* slots;        // room for every scenario of the batch in each zone
    std::int64_t* lengths;  // of those lists
    double* losses;         // these three as in Shares; the batch adds to the last two
    std::int64_t* counts;
    std::int64_t* sums;
};

// From a batch's normals to its moves and losses; and from those to its shares.
void launch_revaluation(const ScenarioBatch& batch, Precision precision, cudaStream_t stream);
void launch_shares(const ScenarioBatch& batch, Precision precision, const Cuts& cuts,
                   const TailLists& lists, cudaStream_t stream);

// Fills the ledger's picks for the task's final ranks.
void launch_selection(const Task& task, const TransferBlock& transfer, KeptScores kept,
                      cudaStream_t stream);

}  // namespace optmc::cuda
