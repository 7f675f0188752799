// Serialises a market: for other ranks, and for the checksum by which a checkpoint knows it.
#pragma once

#include "engine/serial/bytes.hpp"
#include "optmc/trade.hpp"

namespace optmc {

// Each binding names every member, so a new member does not compile until it is listed.

template <>
inline constexpr bool stored_as_is<CashDividend> = true;
template <>
inline constexpr bool stored_as_is<Fixing> = true;
template <>
inline constexpr bool stored_as_is<std::chrono::year_month_day> = true;

// A checksum leaves out what serves only messages, so that a file may be moved or gain a title.
template <class Archive>
void transfer_surface(Archive& archive, std::optional<VolSurface>& surface, bool with_places) {
    std::vector<VolQuote> quotes = surface ? surface->quotes() : std::vector<VolQuote>{};
    StrikeUnit unit = surface ? surface->unit() : StrikeUnit::price;
    std::string name = surface && with_places ? surface->name() : "";
    std::uint64_t count = quotes.size();
    transfer(archive, count, unit, name);
    archive.size_to(quotes, count, 3 * sizeof(double));
    for (auto& [time, strike, vol, line] : quotes) {
        transfer(archive, time, strike, vol);
        if (with_places) transfer(archive, line);
    }
    if (!surface && count > 0) surface.emplace(std::move(quotes), unit, std::move(name));
}

template <class Archive>
void fields(Archive& archive, Curve& curve) {
    auto& [currency, times, rates] = curve;
    transfer(archive, currency, times, rates);
}

// These two are for a market that has its number of underlyings already.

// The flat terms and the correlations. Stored checkpoints have the checksum of these bytes.
template <class Archive>
void transfer_terms(Archive& archive, MarketData& market) {
    auto& [underlyings, correlations, correlation, curves, today] = market;
    transfer(archive, correlations.underlyings, correlations.values, correlation);
    for (auto& [name, spot, vol, dividend, foreign_rate, v0, kappa, theta, xi, rho, jump_intensity,
                jump_mean, jump_vol, foreign_currency, cash_dividends, vols, fixings] :
         underlyings) {
        transfer(archive, name, spot, vol, dividend, foreign_rate, v0, kappa, theta, xi, rho,
                 jump_intensity, jump_mean, jump_vol);
    }
}

// The rest. To be read, it must have no surface yet.
template <class Archive>
void transfer_tables(Archive& archive, MarketData& market, bool with_places) {
    transfer(archive, market.curves);
    for (Underlying& one : market.underlyings) {
        transfer(archive, one.foreign_currency, one.cash_dividends, one.fixings);
        transfer_surface(archive, one.vols, with_places);
    }
    if (with_places) transfer(archive, market.today);
}

}  // namespace optmc
