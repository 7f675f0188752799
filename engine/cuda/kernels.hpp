// The launches that host code can make. Each is checked, and returns before the GPU is done.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

#include "engine/cuda/ledger.hpp"
#include "optmc/machine.hpp"

namespace optmc::cuda {

// The most shared memory that a warp of any kernel needs.
inline constexpr std::size_t shared_bytes_per_warp = 7168;

struct KeptScores {
    double* scores;  // `capacity` for each position and level
    std::uint64_t capacity;
};

// Simulates some of the task's chunks. Given `normals` (theirs, from the first), it reads those;
// otherwise it draws its own and stores nothing. Returns the shape that it used.
LaunchShape launch_simulation(const Task& task, Range chunks, const void* normals,
                              const Ledger& ledger, KeptScores kept, const GpuInfo& gpu,
                              cudaStream_t stream);

// Writes the normals of these chunks: from the task's streams, or from `words` if given.
void launch_normals(const Task& task, Range chunks, const std::uint32_t* words, void* normals,
                    cudaStream_t stream);

// Fills the ledger's picks for the task's final ranks.
void launch_selection(const Task& task, const Ledger& ledger, KeptScores kept, cudaStream_t stream);

}  // namespace optmc::cuda
