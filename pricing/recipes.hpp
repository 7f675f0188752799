// Everything that can be simulated. The backends compile a kernel for each entry of this list.
#pragma once

#include <variant>

#include "pricing/models/lognormal.hpp"
#include "pricing/path.hpp"
#include "pricing/payoffs/vanilla.hpp"
#include "pricing/vanilla_greeks.hpp"

namespace optmc {

using Recipe = std::variant<Path<Lognormal, Vanilla>, VanillaGreeks>;

inline constexpr int max_channels = 5;

inline int channels_of(const Recipe& recipe) {
    return std::visit([](const auto& one) { return one.channels; }, recipe);
}

}  // namespace optmc
