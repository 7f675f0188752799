// The moves to expiries that lie before the horizon, on each scenario's own path.
#pragma once

#include <span>

#include "pricing/risk/moves.hpp"

namespace optmc {

struct Expiry {
    int underlying;  // its row at the horizon
    double share;    // of the way to the horizon: above 0, and below 1

    friend bool operator==(const Expiry&, const Expiry&) = default;
    friend bool operator<(const Expiry& a, const Expiry& b) {
        return a.underlying != b.underlying ? a.underlying < b.underlying : a.share < b.share;
    }
};

struct ExpiryRows {
    std::vector<int> rows;  // the row that each of the given expiries settles on
    double grain = 0;       // if they were too many, each was put off to a multiple of this share
};

// Both add the rows that these expiries need to `moves`, which moves_from made of the same source.
// A simulated move is drawn from the Brownian bridge to the horizon's, with the same correlations.
// A replayed one ends at the close of the trading day in which the expiry falls.
ExpiryRows add_expiries(Moves& moves, std::span<const Expiry> expiries, std::uint32_t horizon_days);
ExpiryRows add_expiries(Moves& moves, std::span<const Expiry> expiries, const History& history,
                        const std::vector<std::string>& names, std::uint32_t horizon_days);

}  // namespace optmc
