// The one way that a value is refused.
#pragma once

#include <fmt/format.h>

#include <string_view>

#include "optmc/errors.hpp"

namespace optmc {

template <class Value>
[[noreturn]] void refuse(const char* field, const Value& value, std::string_view allowed) {
    throw InputError(field, fmt::format("{} is not allowed: use {}", value, allowed));
}

template <class Value>
void require(bool holds, const char* field, const Value& value, std::string_view allowed) {
    if (!holds) refuse(field, value, allowed);
}

}  // namespace optmc
