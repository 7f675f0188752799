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

// The table of `after`, with the times and the strikes that `table` has for `before`.
LocalVols moved_local_vols(const LocalVols& table, const Variances& before, const Variances& after);

}  // namespace optmc::smile
