// The kernel launches that host code can make. Each checks for errors, and is asynchronous.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "engine/cuda/runtime.hpp"
#include "engine/cuda/work.hpp"
#include "engine/devices/exercise_tasks.hpp"
#include "optmc/machine.hpp"

namespace optmc::cuda {

// The most shared memory that a warp of any kernel needs.
inline constexpr std::size_t shared_bytes_per_warp = 7168;

// Stored normals need this much room past their end.
inline constexpr std::size_t read_ahead_bytes = group_paths * sizeof(float);

// Loads the kernels on the current GPU, which fails if this build has no code for it.
cudaError_t load_kernels();

// Launches the fused kernel of any recipe but Programmed, and returns the launch shape that it
// used.
LaunchShape launch_simulation(const Task& task, Work work, const GpuInfo& gpu,
                              DeviceBuffer& handovers, cudaStream_t stream);

// The shared memory that each warp of a simulating kernel needs.
std::size_t warp_shared_bytes(const Task& task, bool stored);

// Writes the normals of these chunks: from the task's streams, or from `words` if given.
void launch_normals(const Task& task, Range chunks, const std::uint32_t* words, void* normals,
                    cudaStream_t stream);

// Writes the Sobol normals of these chunks. `dimensions` is in device memory.
void launch_sobol(const Task& task, Range chunks, const SobolDimension* dimensions, void* normals,
                  cudaStream_t stream);

// Screens the second pass. Given loss bounds or known losses, only the scenarios that may lose
// `least` or more are revalued, and the batch's losses are then in the order of `slots`.
struct Screen {
    const LossBound* loss_bounds = nullptr;
    const void* known_losses = nullptr;  // in the order of the batch's; NaN where one is not known
    double least = 0;
    unsigned* count = nullptr;
    unsigned* slots = nullptr;
    double* losses = nullptr;  // as in TailLists; they start as the known ones, or as -infinity

    [[nodiscard]] OPTMC_KERNEL bool is_on() const {
        return loss_bounds != nullptr || known_losses != nullptr;
    }
};

// A batch of risk scenarios. Its arrays have the task's precision and the order of stored normals.
struct ScenarioBatch {
    RiskView view;
    int draws = 0;
    void* normals = nullptr;
    void* moves = nullptr;
    void* losses = nullptr;  // has room for the losses of every slice
    std::uint64_t first_scenario = 0;
    unsigned scenarios = 0;
    Screen screen{};

    [[nodiscard]] unsigned groups() const { return (scenarios + group_paths - 1) / group_paths; }
};

// Device memory for the second pass: a list of the scenarios in each zone, and the results.
struct TailLists {
    unsigned* slots;        // room for every scenario of the batch in each zone
    std::int64_t* lengths;  // each list's length
    double* losses;         // these three are as in Shares; a batch adds to the last two
    std::int64_t* counts;
    std::int64_t* sums;
};

// The first turns a batch's normals into moves and losses. The second turns those into Shares.
void launch_revaluation(const ScenarioBatch& batch, Precision precision, cudaStream_t stream);
void launch_shares(const ScenarioBatch& batch, Precision precision, const Cuts& cuts,
                   const TailLists& lists, cudaStream_t stream);

// Runs a regression whose pointers are all in device memory. It makes room in `scratch` if shared
// memory will not do.
void launch_regression(const Regression& job, const GpuInfo& gpu, DeviceBuffer& scratch,
                       cudaStream_t stream);

// Some branchings of an InnerTask, in device memory.
struct InnerBatch {
    const Branching* branchings = nullptr;
    unsigned count = 0;
    const double* outer_normals = nullptr;
    std::uint64_t seed = 0;
    int draws = 0;
    int groups = 0;  // of each branching
};

// The first writes the batch's draws as stored normals. The second adds up each branching's
// outcomes, from a program that keeps `memory` values for each path.
void launch_inner_normals(const InnerBatch& batch, void* normals, cudaStream_t stream);
void launch_inner_sums(const InnerBatch& batch, const double* kept, int memory, double* sums,
                       cudaStream_t stream);

// Chooses the transfer block's brackets from `all` the scores, and tallies those against them.
void launch_narrowing(const Task& task, TransferBlock transfer, KeptScores all, KeptScores kept,
                      cudaStream_t stream);

// Selects the scores at the task's final ranks, and writes them to the transfer block's picks.
// Nothing else may use `bins`.
void launch_selection(const Task& task, const TransferBlock& transfer, KeptScores kept,
                      DeviceBuffer& bins, cudaStream_t stream);

// Copies a small block to pinned memory, which a kernel does sooner than the GPU's copy engine.
inline constexpr std::size_t small_block_bytes = 1024 * sizeof(std::uint64_t);
void launch_download(void* to, const void* from, std::size_t bytes, cudaStream_t stream);

}  // namespace optmc::cuda
