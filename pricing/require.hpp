// Refuses a value, with a message that names the field, the value and what is allowed.
#pragma once

#include <fmt/format.h>

#include <string_view>

#include "optmc/errors.hpp"

namespace optmc {

template <class Value>
[[noreturn]] void refuse(std::string_view field, const Value& value, std::string_view allowed) {
    throw InputError(std::string{field}, fmt::format("{} is not allowed: use {}", value, allowed));
}

[[noreturn]] inline void refuse_missing(std::string_view field, std::string_view allowed) {
    throw InputError({.code = "missing",
                      .field = std::string{field},
                      .message = fmt::format("is missing: use {}", allowed)});
}

template <class Value>
void require(bool holds, std::string_view field, const Value& value, std::string_view allowed) {
    if (!holds) refuse(field, value, allowed);
}

}  // namespace optmc
