// Compiles path programs for one GPU, keeps the latest kernels, and launches them.
#pragma once

#include <list>
#include <memory>

#include "engine/cuda/driver.hpp"
#include "engine/cuda/kernels.hpp"
#include "engine/cuda/ptx/generator.hpp"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {

// Copies each position's table into the host's transfer block, and sorts the positions by program.
void stage_programs(const Task& task, const TransferBlock& host);

// The kind of a task's kernel, whose draws are stored or else its own.
KernelKind kind_of(const Task& task, bool stored);

class ProgramKernels {
    static CUresult unload(CUmodule module);

public:
    struct Kernel {
        std::shared_ptr<const Program> program;
        KernelKind kind;
        unsigned most_threads;
        std::unique_ptr<std::remove_pointer_t<CUmodule>, Release<unload>> module;
        CUfunction function;
    };

    // It is valid until the next call.
    const Kernel& kernel_for(const std::shared_ptr<const Program>& program, const KernelKind& kind);

    [[nodiscard]] bool has(const Program& program) const;

    // Makes one launch for each program among the task's positions, and returns the last one's
    // shape.
    LaunchShape launch(const Task& task, Work work, const TransferBlock& host, const GpuInfo& gpu,
                       cudaStream_t stream);

    // What has been compiled since the last call.
    Compiling take_compiling() { return std::exchange(compiling_, {}); }

    // What the last launch left there, if it `keeps_memory`.
    [[nodiscard]] const double* memory() const {
        return reinterpret_cast<const double*>(memory_.get());
    }

private:
    LaunchShape launch(const Kernel& kernel, const Task& task, Work work, const GpuInfo& gpu,
                       cudaStream_t stream);

    std::list<Kernel> kernels_;  // the last one used comes first
    DeviceBuffer memory_;
    Compiling compiling_;
};

}  // namespace optmc::cuda
