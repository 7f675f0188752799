// A trade's control variate.
#pragma once

#include <optional>
#include <vector>

#include "pricing/payoffs/vanilla.hpp"
#include "pricing/trades/resolved.hpp"

namespace optmc {

// A weighted sum over the assets: of their growths at expiry or, if it is geometric, of the
// logarithms of those. Then the control is an option on `level` times 2 to that power.
struct TradeControl {
    std::vector<double> weights;
    bool is_geometric = false;
    bool is_on_dates = false;  // whether the sum runs over the dates too
    double level = 0;
    Vanilla option{};
    double mean = 0;
};

// The control varies about as much as an outcome of this unit and spread (see Prepared).
TradeControl control_of(const ResolvedTrade& trade, double unit, double spread);

}  // namespace optmc
