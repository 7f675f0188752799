// Serialises a market: for other ranks, and for the checksum by which a checkpoint knows it.
#pragma once

#include "engine/serial/bytes.hpp"
#include "optmc/trade.hpp"

namespace optmc {

// Each binding names every member, so a new member does not compile until it is listed.

template <class Archive>
void fields(Archive& archive, Underlying& underlying) {
    auto& [name, spot, vol, dividend, foreign_rate, v0, kappa, theta, xi, rho, jump_intensity,
           jump_mean, jump_vol] = underlying;
    transfer(archive, name, spot, vol, dividend, foreign_rate, v0, kappa, theta, xi, rho,
             jump_intensity, jump_mean, jump_vol);
}

template <class Archive>
void fields(Archive& archive, MarketData& market) {
    auto& [underlyings, correlations, correlation] = market;
    transfer(archive, underlyings, correlations.underlyings, correlations.values, correlation);
}

}  // namespace optmc
