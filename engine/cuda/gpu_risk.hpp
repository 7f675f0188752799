// A book on one GPU: its plan, and the memory that its scenarios pass through.
#pragma once

#include <functional>

#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {

class GpuRisk {
public:
    // Enqueues the task's chunks, some at a time, calling then(chunks, batch) after each batch.
    void revalue(const Task& task, cudaStream_t stream,
                 const std::function<void(Range, const ScenarioBatch&)>& then,
                 const Screen& screen = {});

    // Enqueues the second pass. The stream must be done before its shares are collected.
    void attribute(const AttributionTask& task, cudaStream_t stream);
    void collect(const AttributionTask& task, Shares& shares) const;

private:
    DeviceBuffer legs_;
    DeviceBuffer contracts_;
    DeviceBuffer bands_;
    DeviceBuffer weights_;
    DeviceBuffer history_;
    DeviceBuffer normals_;
    DeviceBuffer moves_;
    DeviceBuffer losses_;
    DeviceBuffer loss_bounds_;
    DeviceBuffer candidates_;
    DeviceBuffer slots_;
    DeviceBuffer shares_;
    PinnedBuffer host_shares_;
};

}  // namespace optmc::cuda
