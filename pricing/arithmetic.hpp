// The versions of the arithmetic: everything that decides a job's bits, from the layout of its
// draws to a formula, a coefficient or an order of summing.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace optmc {

// Each correction that changed the bits of some job, oldest first, in the words of a warning.
// Arithmetic n has the first n - 1 of them. A checkpoint finishes under the arithmetic that it
// began with, so the code that a correction replaces stays, behind a test of the version.
inline constexpr std::array<std::string_view, 0> corrections{};

using Arithmetic = std::uint32_t;

inline constexpr Arithmetic newest_arithmetic = corrections.size() + 1;

}  // namespace optmc
