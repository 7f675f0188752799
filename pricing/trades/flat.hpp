// The position on a flat market that has a trade's price, and so takes the tuned kernels.
//
// A payoff on the last price sees only the forward and the discount factor to expiry. Its theta and
// rho also see the curves' first rates, and the value of the dividends.
#pragma once

#include <optional>
#include <vector>

#include "optmc/result.hpp"
#include "pricing/analytic/black.hpp"
#include "pricing/position/certain.hpp"
#include "pricing/trades/asset_market.hpp"

namespace optmc {

// What the trade's theta and rho have beyond the position's, as multiples of its other Greeks.
struct CarryEffects {
    double theta_by_rho = 0;
    double theta_by_delta = 0;
    double rho_by_delta = 0;

    // The errors add up, which bounds those of the sums.
    void add_to_estimates(Greeks& greeks) const;
    void add_to_closed_forms(Greeks& greeks) const;
    void add_to(GreekValues& greeks) const;

    friend bool operator==(const CarryEffects&, const CarryEffects&) = default;
};

// How a trade's result differs from its position's.
struct BeyondFlat {
    CarryEffects carry{};
    std::optional<CertainFigures>
        linear{};  // a forward's or a future's, in place of the position's
    std::vector<Diagnostic> warnings{};
};

struct FlatEquivalent {
    Position position{};
    BeyondFlat beyond{};
};

// Both throw InputError for the first fault that they meet.

// The position that is simulated in the trade's place, if there is one.
std::optional<FlatEquivalent> as_position(const Trade& trade, const MarketIndex& market,
                                          const AssetMove& move = {});

// One with the same price, whatever dates and substeps the trade asks to be walked on.
std::optional<FlatEquivalent> twin_of(const Trade& trade, const MarketIndex& market,
                                      const AssetMove& move = {});

}  // namespace optmc
