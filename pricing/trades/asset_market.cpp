#include "pricing/trades/asset_market.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/position/bumps.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/require.hpp"
#include "rng/math/exp.hpp"

namespace optmc {
namespace {

constexpr double any_vol = 0.2;  // lets a position be checked before its surface is fitted

const Underlying* row_of_asset(const Trade& trade, const MarketIndex& market, std::size_t asset) {
    if (!trade.underlyings.empty())
        return &market.underlying(trade.underlyings[asset], "underlyings");
    return trade.underlying.empty() ? nullptr : &market.underlying(trade.underlying, "underlying");
}

// The currency whose curve gives the foreign rate, or nothing.
std::string foreign_currency_of(const Trade& trade, const Underlying* row) {
    if (trade.position.foreign_rate) return {};
    return trade.foreign_currency.empty() && row != nullptr ? row->foreign_currency
                                                            : trade.foreign_currency;
}

Model lognormal_model_for(const Trade& trade, const Underlying* row) {
    const bool is_currency = trade.position.foreign_rate ||
                             !foreign_currency_of(trade, row).empty() ||
                             (!trade.underlyings.empty() && row->foreign_rate);
    return is_currency ? Model::garman_kohlhagen : Model::black_scholes;
}

void check_local_vol(const Trade& trade, const Underlying* row) {
    const auto refuse_unused = [](const char* field) {
        throw InputError({.code = "unused",
                          .field = field,
                          .message = "is not used by the model local-vol, which fits the quotes: "
                                     "leave it out, or use another model"});
    };
    if (!std::isnan(trade.position.vol)) refuse_unused("vol");
    if (trade.dividend_model) refuse_unused("dividend_model");
    if (row != nullptr && row->vols) return;
    refuse_missing("vols", "the underlying's quoted vols, which local-vol fits, or another model");
}

// The price of a future or of a forward allows for its dividends, and a currency has none.
std::vector<CashDividend> dividends_of(const Underlying* row, Model model) {
    std::vector<CashDividend> dividends;
    if (row == nullptr || model == Model::garman_kohlhagen || model == Model::black76 ||
        model == Model::bachelier) {
        return dividends;
    }
    for (const CashDividend& dividend : row->cash_dividends) {
        if (!(std::abs(dividend.time) <= 1000 && dividend.amount >= 0 &&
              dividend.amount <= 1e100)) {
            refuse("dividends", fmt::format("{} in {} years", dividend.amount, dividend.time),
                   "an amount of 0 or more, within 1000 years");
        }
        if (dividend.time > same_time && dividend.amount > 0) dividends.push_back(dividend);
    }
    std::ranges::sort(dividends, {}, [](const CashDividend& one) {
        return std::pair{one.time, one.amount};
    });
    return dividends;
}

void require_pure_spot(const Forwards& forwards, const MarketIndex& market) {
    const double pure = forwards.pure_spot();
    if (forwards.dividends.empty() || pure > 1e-6 * forwards.spot) return;
    throw InputError("dividends",
                     fmt::format("those up to {} are worth {:.6g}, which is more than the stock's "
                                 "price of {}: check their amounts and their unit",
                                 market.date_at(forwards.dividends.back().time),
                                 forwards.spot - pure, forwards.spot));
}

// Warns if the strike is beyond all the quotes, and its vol over a point from that at the nearest.
std::optional<Diagnostic> far_strike(const FittedSurface& surface, double expiry, double strike,
                                     const std::string& name) {
    const auto [low, high] = std::ranges::minmax_element(
        surface.quotes(), {}, [](const FittedQuote& one) { return one.quote.strike; });
    const double nearest = std::clamp(strike, low->quote.strike, high->quote.strike);
    if (nearest == strike) return std::nullopt;
    const double vol = surface.black_vol(expiry, strike);
    if (std::abs(vol - surface.black_vol(expiry, nearest)) <= 0.01) return std::nullopt;
    return Diagnostic{.code = "short-surface",
                      .field = "vols",
                      .message = fmt::format("the vols of '{}' end at the strike {:.8g}, so the "
                                             "vol of {:.1f}% at {:.8g} is extrapolated",
                                             name, nearest, 100 * vol, strike)};
}

AssetMarket filled_in(Position position, const Trade& trade, const MarketIndex& market,
                      const Underlying* row) {
    position.exercise = Exercise::european;
    const bool is_local = position.model == Model::local_vol;
    if (is_local) {
        check_local_vol(trade, row);
        position.model = lognormal_model_for(trade, row);
    }
    const bool has_own_terms = trade.underlyings.empty();
    if (!has_own_terms) position = with_terms_of(*row, position);
    const bool takes_surface = row != nullptr && row->vols && is_lognormal(position.model) &&
                               !trade.linear_type && (!has_own_terms || std::isnan(position.vol));
    if (takes_surface) position.vol = any_vol;
    if (trade.linear_type) position.vol = 0;

    const double years = trade.market_years;
    const double expiry = position.maturity * years;
    Forwards forwards{.spot = position.spot, .rate = Rates(position.rate / years)};
    if (std::isnan(position.rate) && market.has_curves()) {
        forwards.rate = market.curve_of(trade.currency);
        position.rate = forwards.rate.zero_rate(expiry) * years;
    }
    const std::string foreign = foreign_currency_of(trade, row);
    if (position.model == Model::garman_kohlhagen && !foreign.empty() && market.has_curves()) {
        forwards.yield = market.curve_of(foreign);
        require(!forwards.yield.has_curve_of(forwards.rate), "curves",
                fmt::format("one curve for both '{}' and the trade's currency", foreign),
                "a curve for each currency, or a foreign_rate");
        position.foreign_rate = forwards.yield.zero_rate(expiry) * years;
    } else {
        forwards.yield = rate_moves_paths(position)
                             ? Rates(position.foreign_rate.value_or(position.dividend) / years)
                             : forwards.rate;
    }
    validate(position);

    forwards.dividends = dividends_of(row, position.model);
    AssetMarket asset{.flat = position, .forwards = std::move(forwards), .row = row};
    require_pure_spot(asset.forwards_to(expiry), market);
    if (takes_surface) {
        // Dividends after the last quotes would only rule out their low strikes.
        const Forwards fitted =
            is_local ? asset.forwards : asset.forwards_to(row->vols->quotes().back().time);
        require_pure_spot(fitted, market);
        const FittedSurface& surface = asset.surface.emplace(fit_of(*row->vols, fitted));
        asset.flat.vol = surface.black_vol(expiry, asset.strike_on_surface(trade)) * sqrt(years);
        validate(asset.flat);
    }
    return asset;
}

}  // namespace

Forwards AssetMarket::forwards_to(double time) const {
    Forwards some = forwards;
    std::erase_if(some.dividends,
                  [&](const CashDividend& dividend) { return dividend.time > time + same_time; });
    return some;
}

// A contract's `strike` need not be a price, and a basket's is not that of one asset.
double AssetMarket::strike_on_surface(const Trade& trade) const {
    const bool is_price = !trade.contract && asset_count_of(trade) == 1 && trade.weights.empty();
    if (is_price && trade.position.strike > 0) return trade.position.strike;
    return forwards.forward(trade.position.maturity * trade.market_years);
}

std::vector<Diagnostic> AssetMarket::warnings(const Trade& trade, const MarketIndex& market) const {
    if (!surface) return {};
    const double expiry = trade.position.maturity * trade.market_years;
    std::vector<Diagnostic> all = surface->warnings(row->name);
    if (expiry > surface->last_expiry() + same_time) {
        all.push_back(
            {.code = "short-surface",
             .field = "vols",
             .message = fmt::format("the vols of '{}' in {} end on {}, before the expiry, "
                                    "so the later ones are extrapolated",
                                    row->name, row->vols.value().name(),
                                    market.date_at(surface->last_expiry()))});
    }
    const double strike = strike_on_surface(trade);
    if (auto far = far_strike(*surface, expiry, strike, row->name)) all.push_back(std::move(*far));
    if (trade.dividend_model == DividendModel::spot && !forwards_to(expiry).dividends.empty()) {
        all.push_back({.code = "assumed",
                       .field = "dividend_model",
                       .message =
                           "under spot a quoted vol moves the dividends' value too, so a "
                           "vanilla is worth more than its quote: escrowed gives the quote"});
    }
    return all;
}

std::size_t asset_count_of(const Trade& trade) {
    return std::max<std::size_t>(trade.underlyings.size(), 1);
}

AssetMarket asset_market(Position position, const Trade& trade, const MarketIndex& market,
                         std::size_t asset, const AssetMove& move) {
    require(trade.market_years >= 0.1 && trade.market_years <= 10, "market_years",
            trade.market_years, "a ratio from 0.1 to 10, which is 1 under act/365f");
    const Underlying* const row = row_of_asset(trade, market, asset);
    try {
        AssetMarket found = filled_in(position, trade, market, row);
        if (move) move(found);
        return found;
    } catch (const InputError& error) {
        Diagnostic named = error.diagnostic();
        if (!trade.underlyings.empty() ||
            (row != nullptr && (named.field == "dividends" || named.field == "vols"))) {
            named.message.text += fmt::format(" (for the underlying '{}')", row->name);
        }
        throw InputError(std::move(named));
    }
}

Position stand_in_for(const Trade& trade) {
    Position position = trade.position;
    position.payoff = Payoff::digital;
    position.strike = 0;
    position.barrier = required;
    position.barrier_type.reset();
    position.monitoring.reset();
    if (!trade.linear_type) return position;

    // The forward is the same under every model of a stock.
    const bool is_stock = position.model == Model::heston || position.model == Model::merton ||
                          position.model == Model::local_vol;
    const bool is_currency = position.foreign_rate || !trade.foreign_currency.empty();
    return {.spot = position.spot,
            .strike = trade.position.strike,
            .maturity = position.maturity,
            .rate = position.rate,
            .dividend = position.dividend,
            .foreign_rate = position.foreign_rate,
            .model = !is_stock     ? position.model
                     : is_currency ? Model::garman_kohlhagen
                                   : Model::black_scholes,
            .quantity = position.quantity,
            .multiplier = position.multiplier,
            .premium = position.premium};
}

}  // namespace optmc
