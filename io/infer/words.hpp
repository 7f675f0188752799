// The words that books use for a field's choices.
#pragma once

#include <optional>
#include <string_view>

#include "io/fields/fields.hpp"

namespace optmc::io {

enum class Instrument { call, put, stock, option };  // `option` is a call or a put

std::optional<Instrument> instrument_of(std::string_view text);

std::optional<LinearType> linear_type_of(std::string_view text);

// Gives +1 for buy or long, and -1 for sell or short.
std::optional<int> sign_of_side(std::string_view text);

// Returns the standard name of the choice that `text` spells, such as "call" for "C". Unknown text
// is returned unchanged.
std::string_view our_name(Field field, std::string_view text);

// As our_name for `exercise`, but under a header such as is_american it reads yes and no too.
std::string_view exercise_name(std::string_view header, std::string_view text);

}  // namespace optmc::io
