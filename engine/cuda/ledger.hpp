// The block of memory that goes to a GPU with a task, and comes back with its tallies.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/task.hpp"

namespace optmc::cuda {

// A payoff is never negative, so its bits are in the order of its value. The minimum is stored with
// its bits inverted: both then start at zero and grow by atomicMax.
struct PositionCounts {
    std::uint64_t paths;
    std::uint64_t max_bits;
    std::uint64_t inverted_min_bits;

    [[nodiscard]] OPTMC_KERNEL double min() const {
        return reinterpret<double>(~inverted_min_bits);
    }
    [[nodiscard]] OPTMC_KERNEL double max() const { return reinterpret<double>(max_bits); }
};

struct Receipt {
    std::uint64_t roll_call;
    ChunkTotals witness;
};

// The same layout serves the device's copy and the host's.
struct Ledger {
    Ledger(std::byte* base, const Task& task)
        : channels(channels_of(task.subjects[0].recipe)), levels(static_cast<int>(task.levels)) {
        const std::size_t count = task.subjects.size();
        const auto take = [&]<class T>(T*& array, std::size_t length) {
            static_assert(std::is_trivially_copyable_v<T> && alignof(T) == 8);
            array = base == nullptr ? nullptr : reinterpret_cast<T*>(base + bytes);
            bytes += length * sizeof(T);
        };
        take(subjects, count);
        take(brackets, count * levels);
        input_bytes = bytes;
        take(receipt, 1);
        take(positions, count);
        take(moments, count * channels);
        take(tails, count * levels);
        take(picks, count * levels);
    }

    int channels;
    int levels;
    std::size_t input_bytes = 0;  // the rest starts as zeros
    std::size_t bytes = 0;
    Subject* subjects = nullptr;
    Bracket* brackets = nullptr;
    Receipt* receipt = nullptr;
    PositionCounts* positions = nullptr;
    Moments* moments = nullptr;
    TailCounts* tails = nullptr;
    Picks* picks = nullptr;
};

}  // namespace optmc::cuda
