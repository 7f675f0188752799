// Runs reverse passes on one GPU, and owns their stream and their buffers.
#pragma once

#include "engine/cuda/program_kernels.hpp"
#include "engine/devices/reverse_task.hpp"

namespace optmc::cuda {

class GpuReverse {
public:
    // The arguments must outlive it.
    GpuReverse(const GpuInfo& gpu, ProgramKernels& programs) : gpu_(gpu), programs_(programs) {}

    void enqueue(const ReverseTask& task);
    void await() const;

    // Adds to the task's sums, once it has been awaited.
    void collect(const ReverseTask& task, std::span<std::int64_t> sums) const;

private:
    const double* upload_tables(const ReverseTask& task, cudaStream_t stream);

    const GpuInfo& gpu_;
    ProgramKernels& programs_;
    Stream stream_;
    PinnedBuffer host_tables_;
    PinnedBuffer host_sums_;
    DeviceBuffer tables_;
    DeviceBuffer sums_;
    DeviceBuffer items_taken_;
    DeviceBuffer memory_;
    DeviceBuffer sobol_;
    DeviceBuffer normals_;
};

}  // namespace optmc::cuda
