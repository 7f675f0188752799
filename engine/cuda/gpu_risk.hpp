// Runs risk on one GPU, and owns the GPU's copy of the plan and the buffers for its scenarios.
#pragma once

#include <functional>
#include <memory>

#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {

class GpuRisk {
public:
    // Enqueues the task's chunks in batches, and calls then(chunks, batch) after each.
    void revalue(const Task& task, cudaStream_t stream,
                 const std::function<void(Range, const ScenarioBatch&)>& then,
                 const Screen& screen = {});

    // Enqueues the second pass. Synchronise the stream before calling `collect`.
    void attribute(const AttributionTask& task, cudaStream_t stream);
    void collect(const AttributionTask& task, Shares& shares) const;

private:
    // A book that is not plain has no loss bounds, so the first pass leaves its first losses here
    // for the second. Returns null for any other plan, and for a batch that there is no room for.
    std::byte* kept_losses(const Task& task, Range chunks, cudaStream_t stream);

    std::weak_ptr<const void> kept_for_;  // the plan whose losses those are
    DeviceBuffer kept_losses_;
    DeviceBuffer legs_;
    DeviceBuffer contracts_;
    DeviceBuffer bands_;
    DeviceBuffer weights_;
    DeviceBuffer bridge_;
    DeviceBuffer history_;
    DeviceBuffer tables_;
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
