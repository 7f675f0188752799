// The argument of a reverse pass's kernel.
#pragma once

#include "engine/cuda/work.hpp"

namespace optmc::cuda {

inline constexpr int reverse_block_warps = 4;
inline constexpr std::size_t shared_bytes_per_reverse_warp = 3712;

// Some chunks of each of a ReverseTask's tables.
struct ReverseWork {
    DrawSetup draws;
    Layout layout;
    Range chunks;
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
