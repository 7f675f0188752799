// The block of memory that goes to a GPU with a task, and comes back with its tallies.
#pragma once

#include <cstddef>
#include <cstdint>

#include "engine/devices/task.hpp"

namespace optmc::cuda {

// One position's path count and extremes. The extremes are stored as integer keys that sort as the
// values do. The minimum's key is inverted, so both start at zero and grow by atomicMax.
struct PositionCounts {
    static constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

    std::uint64_t paths;
    std::uint64_t max_key;
    std::uint64_t inverted_min_key;

    static OPTMC_KERNEL std::uint64_t key_of(double value) {
        const auto bits = reinterpret<std::uint64_t>(value);
        return bits < sign_bit ? bits | sign_bit : ~bits;
    }
    static OPTMC_KERNEL double value_of(std::uint64_t key) {
        return reinterpret<double>(key < sign_bit ? ~key : key ^ sign_bit);
    }

    [[nodiscard]] OPTMC_KERNEL double min() const { return value_of(~inverted_min_key); }
    [[nodiscard]] OPTMC_KERNEL double max() const { return value_of(max_key); }
};

struct Receipt {
    std::uint64_t chunk_checksum;
    ChunkTotals witness;
};

// Pointers to the arrays within the block. The device's copy and the host's have the same layout.
struct TransferBlock {
    TransferBlock(std::byte* base, const Task& task)
        : channels(task.channels()),
          tallied_channels(task.tallied_channels()),
          levels(static_cast<int>(task.levels)) {
        const std::size_t count = task.subjects.size();
        const auto take = [&]<class T>(T*& array, std::size_t length) {
            static_assert(std::is_trivially_copyable_v<T> && alignof(T) == 8);
            array = base == nullptr ? nullptr : reinterpret_cast<T*>(base + bytes);
            bytes += length * sizeof(T);
        };
        const std::size_t programs = task.programmed() != nullptr ? count : 0;
        std::size_t cells = 0;
        for (const Subject& subject : task.subjects.first(programs))
            cells += subject.path->table.size();
        take(tables, cells);  // first, so that pairs of cells are aligned
        take(subjects, count);
        take(members, programs);
        take(table_starts, programs);
        take(brackets, count * levels);
        input_bytes = bytes;
        take(receipt, 1);
        take(positions, count);
        take(moments, count * tallied_channels);
        take(tails, count * levels);
        take(picks, count * levels);
        take(open_tails, task.sample_ranks.empty() ? 0 : count);
    }

    // While the brackets are open, one list of a position's scores serves all of its levels.
    [[nodiscard]] TransferBlock with_one_open_tail() const {
        TransferBlock block = *this;
        block.levels = 1;
        block.tails = open_tails;
        return block;
    }

    ChannelCounts channels;
    int tallied_channels;
    int levels;
    std::size_t input_bytes = 0;  // the output follows the input, and starts as zeros
    std::size_t bytes = 0;
    Subject* subjects = nullptr;
    std::uint64_t* members = nullptr;  // the positions, sorted by their programs
    std::uint64_t* table_starts = nullptr;
    double* tables = nullptr;
    Bracket* brackets = nullptr;
    Receipt* receipt = nullptr;
    PositionCounts* positions = nullptr;
    Moments* moments = nullptr;
    TailCounts* tails = nullptr;
    Picks* picks = nullptr;
    TailCounts* open_tails = nullptr;
};

}  // namespace optmc::cuda
