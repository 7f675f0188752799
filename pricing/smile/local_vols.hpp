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

// How a node's vol follows the total variances. Its vol before smoothing, `exact`, depends on the
// spline at the slice's middle time, and on that spline's growth in a year.
struct NodeSlopes {
    Row value;                                // the spline's, at this node
    Row by_spline;                            // of `exact`, through this node's own shape
    double by_neighbours = 0;                 // and by the value at each of the nodes beside it
    double by_rate = 0;                       // and by the growth at this node
    std::array<double, 3> by_exact{0, 1, 0};  // of the vol: at the node before, its own, the next
};

struct SliceSlopes {
    double time = 0;
    std::vector<NodeSlopes> nodes;  // with one more at each end, which has only its `value`
};

std::vector<SliceSlopes> slopes_of(LocalVols table, const Variances& variances);

// The table of `after`, with the times and the strikes that `table` has for `before`. The times
// before `stretched` follow today, each by its share of the way back to it.
LocalVols moved_local_vols(const LocalVols& table, const Variances& before, const Variances& after,
                           double stretched);

}  // namespace optmc::smile
