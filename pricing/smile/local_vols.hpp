// Tabulates Dupire's local vol, by time and by ln X.
#pragma once

#include <vector>

#include "pricing/smile/surface.hpp"
#include "pricing/smile/variances.hpp"

namespace optmc::smile {

struct LocalVols {
    std::vector<LocalVolSlice> slices;
    std::size_t limited = 0;  // nodes at which Dupire's formula gave no usable variance
};

LocalVols local_vols_of(const Variances& variances);

// The table of `after`, with the times and the strikes that `table` has for `before`. The times
// before `stretched` follow today, each by its share of the way back to it.
LocalVols moved_local_vols(const LocalVols& table, const Variances& before, const Variances& after,
                           double stretched);

}  // namespace optmc::smile
