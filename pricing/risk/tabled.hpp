// The contracts of a plan that have no formula in their moves, and the values that stand in for
// one.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "optmc/risk.hpp"
#include "pricing/horizon/held_trade.hpp"
#include "pricing/risk/leg.hpp"

namespace optmc {

struct TabledContract {
    std::shared_ptr<const HeldTrade> trade;
    std::uint32_t contract = 0;
    std::size_t entry = 0;  // one of those that hold it
    double years = 0;       // to the horizon, or to its expiry

    std::vector<int> spot_rows{};  // by asset, at that time
    std::vector<int> vol_rows{};   // by asset; -1 for a vol that stays
    int way_row = -1;              // set for a barrier that the way to the horizon may touch

    // These are set with its values.
    double unit = 1;  // of its leg
    Revaluation revaluation = Revaluation::table;
    bool has_every_touch =
        false;  // whether each replayed scenario that hits its barrier ends beyond it
};

// The values of one unit, in multiples of `unit`.
struct StoredValues {
    Leg::Kind kind = Leg::table;
    std::vector<double> numbers{};  // a table's or a proxy's, or each scenario's value
    double today = 0;
    double unit = 1;
    Revaluation revaluation = Revaluation::table;
    bool has_every_touch = false;
};

}  // namespace optmc
