// What the tables call an option.
#pragma once

#include <string>

#include "optmc/names.hpp"

namespace optmc::apps {

// "call", "asian put", "up-out call".
inline std::string kind_of(const Position& position) {
    std::string kind{name_of(position.type)};
    if (position.payoff == Payoff::vanilla) {
        return kind;
    }
    const auto style =
        position.barrier_type ? name_of(*position.barrier_type) : name_of(position.payoff);
    return std::string{style} + ' ' + kind;
}

}  // namespace optmc::apps
