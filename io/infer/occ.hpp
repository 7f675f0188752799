// The symbols of listed US options: ACME  270319C00130000 is a call struck at 130.
#pragma once

#include <optional>
#include <string_view>

#include "io/text/dates.hpp"
#include "optmc/position.hpp"

namespace optmc::io {

inline constexpr double occ_multiplier = 100;

struct OccSymbol {
    std::string_view root{};
    std::optional<Date> expiry{};  // empty if the digits are not a valid date
    OptionType type = OptionType::call;
    double strike = 0;
};

// The root may be padded with blanks, and the symbol may start with "O:". If it starts with '.' or
// '-', the strike is an ordinary number, as brokers write it: .ACME270319C112.5.
std::optional<OccSymbol> parse_occ(std::string_view text);

// Whether the root ends in a digit, as ACME1 does. Such a contract was changed after a split or a
// merger, or is a mini, so it may not deliver 100 shares.
bool is_adjusted(std::string_view root);

// Whether options with this root can be on that underlying: SPXW on ^SPX, BRKB on BRK.B.
bool is_root_of(std::string_view root, std::string_view underlying);

}  // namespace optmc::io
