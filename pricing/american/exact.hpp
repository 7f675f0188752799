// The options whose value has a formula in closed form.
#pragma once

#include "pricing/american/option.hpp"

namespace optmc::american {

// Whether waiting is always at least as good as exercise.
bool is_held_to_expiry(const Option& option);

// Black's formula, for a vol and a strike above 0, and a price that does not drop by dividends.
Value european_value(const Option& option);

// Whether a plain American is worth the one that never expires, to a millionth of its strike.
bool is_as_good_as_perpetual(const Option& option);
Value perpetual_value(const Option& option);

// The value at a vol of 0, when the holder knows the best time.
Value certain_value(const Option& option);

}  // namespace optmc::american
