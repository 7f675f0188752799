// The argument of a reverse pass's kernel.
#pragma once

#include "engine/cuda/work.hpp"

namespace optmc::cuda {

inline constexpr std::size_t shared_bytes_per_reverse_warp = 3712;
inline constexpr std::size_t tape_read_ahead = 6144;  // in bytes; the first warp needs that room

// Some chunks of each of a ReverseTask's tables.
struct ReverseWork {
    DrawSetup draws;
    Layout layout;
    Range chunks;
    unsigned* items_taken;  // a warp takes the next when it is free, as two kernels may share a GPU
    const double* tables;
    unsigned table_count;
    unsigned table_size;
    std::uint64_t* sums;
    int slots;
    std::byte* memory;  // warp by warp: the program's values, and then its tape
    std::size_t warp_memory;
    int program_memory;  // in values
};

}  // namespace optmc::cuda
