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
void transfer_underlying(Archive& archive, Underlying& underlying, bool with_places) {
    auto& [name, spot, vol, dividend, foreign_rate, v0, kappa, theta, xi, rho, jump_intensity,
           jump_mean, jump_vol, foreign_currency, cash_dividends, vols, fixings] = underlying;
    transfer(archive, name, spot, vol, dividend, foreign_rate, v0, kappa, theta, xi, rho,
             jump_intensity, jump_mean, jump_vol, foreign_currency, cash_dividends, fixings);
    transfer_surface(archive, vols, with_places);
}

template <class Archive>
void fields(Archive& archive, Curve& curve) {
    auto& [currency, times, rates] = curve;
    transfer(archive, currency, times, rates);
}

// To be read, the market must be empty.
template <class Archive>
void transfer_market(Archive& archive, MarketData& market, bool with_places) {
    auto& [underlyings, correlations, correlation, curves, today] = market;
    std::uint64_t count = underlyings.size();
    transfer(archive, count, correlations.underlyings, correlations.values, correlation, curves);
    archive.size_to(underlyings, count, sizeof count);
    for (Underlying& one : underlyings) transfer_underlying(archive, one, with_places);
    if (with_places) transfer(archive, today);
}

}  // namespace optmc
