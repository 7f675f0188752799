// The blocks of a simulating kernel: their size, their shared memory and their number.
#pragma once

#include <algorithm>

#include "engine/cuda/kernels.hpp"

namespace optmc::cuda {

class Blocks {
public:
    // The kernel's registers allow at most `most_threads` in a block.
    Blocks(const Task& task, const Work& work, const GpuInfo& gpu, unsigned most_threads)
        : asked_(task.shape.grid_size), multiprocessors_(gpu.multiprocessors), items_(work.chunks.size() * work.positions) {
        const std::size_t each = warp_shared_bytes(task, work.draws.stored != nullptr);
        most_threads = std::min(most_threads, gpu.max_block_size);
        threads = std::min(task.shape.block_size.value_or(most_threads), most_threads);
        shared_bytes = static_cast<unsigned>(threads / lanes * each);
        most_shared_bytes = static_cast<int>(most_threads / lanes * each);
    }

    // `resident` of them fit on a multiprocessor at once.
    [[nodiscard]] LaunchShape shape(int resident) const { return {.block_size = threads, .grid_size = grid(resident)}; }

    // Blocks that would have no work are not launched.
    [[nodiscard]] unsigned with_work(int resident) const {
        return static_cast<unsigned>(std::min<std::uint64_t>(grid(resident), items_));
    }

    unsigned threads;
    unsigned shared_bytes;
    int most_shared_bytes;

private:
    [[nodiscard]] unsigned grid(int resident) const { return asked_.value_or(multiprocessors_ * std::max(resident, 1)); }

    std::optional<unsigned> asked_;
    unsigned multiprocessors_;
    std::uint64_t items_;
};

}  // namespace optmc::cuda
