// Checks a trade's dates, and decides the model's steps between them.
#pragma once

#include "pricing/trades/resolved.hpp"

namespace optmc {

// The most normals that a path may draw.
inline constexpr std::int64_t most_path_normals = 1'000'000;

// Whether it is a knock-out with a rebate.
bool pays_rebate_at_hit(const Trade& trade);

// Both throw InputError. The first fills in `blocks` and `timeline`, past dates included. The
// second needs to know which prices the blocks read.
void resolve_dates(const Trade& trade, ResolvedTrade& resolved);
void resolve_substeps(const Trade& trade, ResolvedTrade& resolved);

}  // namespace optmc
