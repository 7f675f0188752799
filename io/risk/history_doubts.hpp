// Finds what would make a history's moves too large or too small. `days` lists, in order, the days
// of `values` that are in use, and none of them has a gap.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "io/series/dated_values.hpp"

namespace optmc::io {

// If nearly all the Saturdays and Sundays only repeat a neighbouring day's prices, this removes
// those from `days`, and returns them.
std::vector<std::size_t> remove_filled_weekends(const DatedValues& values,
                                                std::vector<std::size_t>& days);

void warn_of_filled_weekends(const DatedValues& values, std::span<const std::size_t> removed,
                             Diagnostics& diagnostics);

// Warns of missing days, of splits, and of prices that look filled in or look like ratios.
void warn_of_doubts(const DatedValues& values, std::span<const std::size_t> days,
                    Diagnostics& diagnostics);

}  // namespace optmc::io
