// Runs reverse passes on one GPU, and owns their buffers.
#pragma once

#include "engine/cuda/program_kernels.hpp"
#include "engine/devices/reverse_task.hpp"

namespace optmc::cuda {

class GpuReverse {
public:
    // The arguments must outlive it.
    GpuReverse(const GpuInfo& gpu, ProgramKernels& programs) : gpu_(gpu), programs_(programs) {}

    void enqueue(const ReverseTask& task, cudaStream_t stream);

    // Adds to the task's sums, once the stream has finished.
    void collect(const ReverseTask& task, std::span<std::int64_t> sums) const;

private:
    const double* upload_tables(const ReverseTask& task, cudaStream_t stream);

    const GpuInfo& gpu_;
    ProgramKernels& programs_;
    PinnedBuffer host_tables_;
    PinnedBuffer host_sums_;
    DeviceBuffer tables_;
    DeviceBuffer sums_;
    DeviceBuffer memory_;
    DeviceBuffer sobol_;
    DeviceBuffer normals_;
};

}  // namespace optmc::cuda
