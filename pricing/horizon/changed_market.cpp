#include "pricing/horizon/changed_market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "pricing/require.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc {
namespace {

constexpr double shortest_time = 1e-4;  // in years; a pillar or a quote that is nearer has gone

// Each forward rate stays at its date.
Curve curve_after(const Rates& rates, double time, double shift, std::string currency) {
    Curve curve{.currency = std::move(currency)};
    for (const double pillar : rates.pillar_times()) {
        if (pillar > time + shortest_time) curve.times.push_back(pillar - time);
    }
    if (curve.times.empty()) curve.times.push_back(1);
    for (const double left : curve.times)
        curve.rates.push_back((rates.integral(time + left) - rates.integral(time)) / left + shift);
    return curve;
}

// Each quote stays at its strike and its date. The last ones never go.
template <class ChangeVol>
VolSurface surface_after(const VolSurface& today, double spot, double time, ChangeVol change_vol) {
    const double last = today.quotes().back().time;
    std::vector<VolQuote> quotes;
    for (VolQuote quote : today.quotes()) {
        if (quote.time < std::min(time + shortest_time, last)) continue;
        quote.time = std::max(quote.time - time, shortest_time);
        if (today.unit() == StrikeUnit::moneyness) quote.strike *= spot;
        quote.vol = change_vol(quote.vol, 1);
        quotes.push_back(quote);
    }
    return VolSurface(std::move(quotes), StrikeUnit::price, today.name());
}

// The spot, and then each day's close. A price cannot fall below its dividends to come.
std::vector<double> closes_of(const Forwards& forwards, const AssetChange& change, double years,
                              double market_years) {
    const int days = trading_day_of(years);
    std::vector<double> closes{forwards.spot};
    for (int day = 1; day <= days; ++day) {
        const double share = day == days ? 1 : day / (years * trading_days_a_year);
        const double growth = day == days          ? change.growth
                              : change.way.empty() ? exp(share * ln(change.growth))
                                                   : change.way[day - 1];
        double close = forwards.spot * growth;
        if (!forwards.dividends.empty()) {
            const double time = share * years * market_years;
            for (const auto& [ex_date, amount] : forwards.dividends)
                close -= ex_date <= time + same_time ? amount : 0;
            close = std::max({close, 1.05 * forwards.dividends_after(time), 1e-6 * forwards.spot});
        }
        closes.push_back(close);
    }
    return closes;
}

void change_asset(const AssetMarket& asset, const AssetChange& change, double years,
                  ChangedTrade& changed) {
    Trade& trade = changed.trade;
    const bool is_local = trade.position.model == Model::local_vol;
    const double time = years * trade.market_years;
    const Forwards forwards =
        is_local ? asset.forwards : asset.forwards_to(trade.position.maturity * trade.market_years);
    const double spot =
        changed.elapsed.closes.emplace_back(closes_of(forwards, change, years, trade.market_years))
            .back();
    const auto change_vol = [&](double vol, double unit) {
        const double shifted = vol * change.vol_ratio + change.vol_shift * unit;
        const bool is_too_low = change.vol_shift < 0 && shifted < least_shifted_vol * unit;
        changed.has_least_vol = changed.has_least_vol || is_too_low;
        return is_too_low ? std::min(vol, least_shifted_vol * unit) : shifted;
    };
    const auto change_terms = [&](auto& terms) {
        const Position& today = asset.flat;
        terms.spot = spot;
        if (is_local || trade.linear_type) return;
        if (today.model != Model::heston) {
            require(today.model != Model::bachelier || today.spot != 0 || change.vol_shift == 0,
                    "spot", today.spot,
                    "a spot other than 0, as under bachelier a vol shock is a share of the spot");
            terms.vol =
                change_vol(today.vol, today.model == Model::bachelier ? std::abs(today.spot) : 1);
        } else if (change.vol_ratio != 1 || change.vol_shift != 0) {
            const double now = change_vol(sqrt(today.v0), 1);
            const double later = change_vol(sqrt(today.theta), 1);
            terms.v0 = now * now;
            terms.theta = later * later;
        }
    };

    Underlying row = asset.row != nullptr ? *asset.row : Underlying{};
    trade.underlyings.empty() ? change_terms(trade.position) : change_terms(row);
    row.vols = is_local
                   ? std::optional{surface_after(row.vols.value(), forwards.spot, time, change_vol)}
                   : std::nullopt;
    row.cash_dividends = forwards.dividends;
    for (CashDividend& dividend : row.cash_dividends) dividend.time -= time;
    if (!forwards.yield.is_flat() && !forwards.yield.has_curve_of(forwards.rate)) {
        row.foreign_currency = fmt::format("foreign {}", changed.market.curves.size());
        changed.market.curves.push_back(curve_after(forwards.yield, time, 0, row.foreign_currency));
        trade.foreign_currency = trade.underlyings.empty() ? row.foreign_currency : "";
    }
    if (asset.row != nullptr) changed.market.underlyings.push_back(std::move(row));
}

}  // namespace

void change_market(std::span<const AssetMarket> assets, const MarketChange& change,
                   ChangedTrade& changed) {
    Trade& trade = changed.trade;
    changed.elapsed.years = change.years;
    for (std::size_t i = 0; i < assets.size(); ++i)
        change_asset(assets[i], change.assets[i], change.years, changed);
    const Rates& rates = assets[0].forwards.rate;
    if (rates.is_flat()) {
        trade.position.rate += change.rate_shift;
        return;
    }
    trade.currency = "domestic";
    changed.market.curves.push_back(
        curve_after(rates, change.years * trade.market_years, change.rate_shift, trade.currency));
}

}  // namespace optmc
