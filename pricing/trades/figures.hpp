// What a trade's result needs beyond a position's: its cash flows, and the limits of its Greeks.
#pragma once

#include <functional>
#include <vector>

#include "optmc/result.hpp"
#include "pricing/position/greek_limits.hpp"
#include "pricing/trades/prepare.hpp"

namespace optmc {

// The share of a Greek or a sensitivity that its error allows for a fitted policy's own.
inline constexpr double policy_bias = 0.01;

// mean_of(channel) is in simulated units. A released payoff has no cash flows.
std::vector<CashFlow> cash_flows_of(const PreparedTrade& trade,
                                    const std::function<double(int channel)>& mean_of);

// The same for a trade that may end early.
std::optional<EarlyExercise> exercise_of(const PreparedTrade& trade,
                                         const std::function<double(int)>& mean_of);

// Whether it is exercised today, and too far beyond the boundary for more dates to change that.
bool surely_ends_today(const PreparedTrade& trade, const Valuation& found);

// The warning that a position's sensitivities may be off by more than their errors.
Diagnostic rough_sensitivities(std::string_view reason);

// That warning, if today's spot is so near the boundary that a policy's own error moves them much.
std::optional<Diagnostic> sensitivities_near_boundary(const PreparedTrade& trade,
                                                      const Valuation& found);

struct TradeGreekLimits {
    GreekLimits limits;
    double usual;  // the Greek's size for such a trade near the money
};

// `values` has the trade's five Greeks and then the further ones. So has the result.
std::vector<TradeGreekLimits> greek_limits(const Prepared& prepared, const Valuation& found,
                                           const std::vector<double>& values);

}  // namespace optmc
