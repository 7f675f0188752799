// The conventions by which an expiry date becomes a maturity in years.
#pragma once

#include "optmc/names.hpp"

namespace optmc {

enum class DayCount {
    actual_365,  // actual days / 365
    actual_360,  // actual days / 360
    thirty_360,  // bond basis: a 31st is the 30th, at the end only if the start is a 30th or 31st
};

template <>
inline constexpr std::array<std::string_view, 3> names<DayCount>{"act/365f", "act/360", "30/360"};

}  // namespace optmc
