// A calendar period from today, such as 3M.
#pragma once

#include <optional>
#include <string_view>

#include "io/text/dates.hpp"

namespace optmc::io {

inline constexpr double most_market_years = 1000;

struct Tenor {
    double months = 0;
    double days = 0;

    // A part of a month, as in "1.5 Mo", counts at 30 days a month.
    [[nodiscard]] Date after(Date today) const;
};

// Reads "1W", "3 Mo", "10 years", "1Y6M" and "O/N".
std::optional<Tenor> scan_tenor(std::string_view text);

}  // namespace optmc::io
