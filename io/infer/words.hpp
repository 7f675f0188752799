// The words that books use for a field's choices.
#pragma once

#include <optional>
#include <string_view>

#include "io/fields/fields.hpp"

namespace optmc::io {

enum class Instrument { call, put, stock, option };  // an `option` does not say which

std::optional<Instrument> instrument_of(std::string_view text);

// +1 for buy or long, -1 for sell or short.
std::optional<int> sign_of_side(std::string_view text);

// Our name for the choice that `text` spells ("C", "Actual/360", "A" for american), else `text`.
std::string_view our_name(Field field, std::string_view text);

}  // namespace optmc::io
