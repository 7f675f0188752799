// Prices and implied vols by formula, for each element of some arrays. Nothing here simulates.
#pragma once

#include <functional>
#include <vector>

#include "bindings/elements.hpp"

namespace optmc::bindings {

std::vector<io::Field> closed_form_fields();
std::vector<io::Field> implied_vol_fields();

// It is called now and then, and may throw to end the work.
using Poll = std::function<void()>;

// Both give NaN for an element that has none, and throw InputError.

std::vector<double> closed_forms(const commands::Request& request, const Arrays& arrays,
                                 io::Diagnostics& diagnostics, const Poll& poll);

// The premium is among the arrays. It may be any number, as a chain of quotes has gaps and slips.
std::vector<double> implied_vols(commands::Request request, Arrays arrays,
                                 io::Diagnostics& diagnostics, const Poll& poll);

}  // namespace optmc::bindings
