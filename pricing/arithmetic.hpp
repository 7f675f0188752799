// The versions of the arithmetic: everything that decides a job's bits, from the layout of its
// draws to a formula, a coefficient or an order of summing.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace optmc {

// Each correction that changed the bits of some job, oldest first. A checkpoint finishes under the
// arithmetic that it began with, so the code that a correction replaces stays, behind `includes`.
enum class Correction : std::uint32_t {
    early_expiry,
    fixed_dates,
    narrow_bumps,
    rare_paths,
    reverse_greeks
};

// In the words of a warning.
inline constexpr std::array<std::string_view, 5> corrections{
    "an option that expires within the horizon settles at its own expiry, not at the horizon",
    "theta moves today and leaves the option's dates where they are",
    "a Greek's bump is narrower where a strong drift or a near barrier bends the price",
    "errors and target errors allow for rare paths, and for a bump's bias and rounding",
    "the Greeks of a smooth payoff on four or more underlyings come from the reverse pass"};

// Arithmetic n includes the first n - 1 corrections.
using Arithmetic = std::uint32_t;

inline constexpr Arithmetic newest_arithmetic = corrections.size() + 1;

constexpr Arithmetic last_without(Correction correction) {
    return static_cast<Arithmetic>(correction) + 1;
}

constexpr bool includes(Arithmetic arithmetic, Correction correction) {
    return arithmetic > last_without(correction);
}

}  // namespace optmc
