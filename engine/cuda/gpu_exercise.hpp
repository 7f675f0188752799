// Runs the tasks of early exercise on one GPU, and owns their buffers.
#pragma once

#include <vector>

#include "engine/cuda/kernels.hpp"
#include "engine/cuda/program_kernels.hpp"

namespace optmc::cuda {

class GpuExercise {
public:
    // The arguments must outlive it.
    GpuExercise(const GpuInfo& gpu, ProgramKernels& programs) : gpu_(gpu), programs_(programs) {}

    // As in Simulator. Both wait for the stream.
    std::vector<double> train(const TrainingTask& task, cudaStream_t stream);
    std::vector<double> walk_inner(const InnerTask& task, cudaStream_t stream);

private:
    void stage(const Task& task, std::span<const double> more, cudaStream_t stream);
    void walk(const Task& task, const void* normals, cudaStream_t stream);
    std::vector<double> download(std::size_t count, cudaStream_t stream);

    const GpuInfo& gpu_;
    ProgramKernels& programs_;
    PinnedBuffer host_block_;
    PinnedBuffer host_results_;
    DeviceBuffer device_block_;
    DeviceBuffer room_;  // the results come first
    DeviceBuffer scratch_;
    DeviceBuffer branchings_;
    const double* more_ = nullptr;  // in the device's block
};

}  // namespace optmc::cuda
