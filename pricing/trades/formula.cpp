#include "pricing/trades/formula.hpp"

#include "pricing/american/formula.hpp"
#include "pricing/analytic/closed_form.hpp"
#include "pricing/position/bumps.hpp"
#include "pricing/trades/checks.hpp"
#include "pricing/trades/flat.hpp"

namespace optmc {
namespace {

bool is_vanilla(const Trade& trade) {
    return !trade.linear_type && !trade.contract && trade.position.payoff == Payoff::vanilla;
}

// In the market's years.
american::ExerciseTimes exercise_times_of(const Trade& trade) {
    const double start = trade.start.value_or(0);
    if (trade.position.exercise == Exercise::american)
        return {.open_from = start * trade.market_years};
    std::vector<double> dates = bermudan_dates_of(trade);
    for (double& date : dates) date *= trade.market_years;
    return {.dates = std::move(dates)};
}

// An American or Bermudan vanilla under a lognormal model, in the market's years.
struct EarlyVanilla {
    american::Option option;
    std::vector<Diagnostic> warnings;
};

EarlyVanilla early_vanilla_of(const Trade& trade, const MarketIndex& market,
                              const AssetMove& move = {}) {
    check_members(trade);
    const AssetMarket asset = asset_market(trade.position, trade, market, 0, move);
    const Position& flat = asset.flat;
    const double expiry = flat.maturity * trade.market_years;
    return {{.sign = flat.type == OptionType::call ? 1.0 : -1.0,
             .spot = flat.spot,
             .strike = flat.strike,
             .vol = flat.vol / sqrt(trade.market_years),
             .drops = trade.dividend_model == DividendModel::spot,
             .is_future = !rate_moves_paths(flat),
             .periods = american::periods_of(asset.forwards, expiry, exercise_times_of(trade))},
            asset.warnings(trade, market)};
}

std::optional<FormulaFigures> early_formula_of(const Trade& trade, const MarketIndex& market,
                                               bool with_greeks, const AssetMove& move) {
    if (!is_vanilla(trade) || !is_lognormal(trade.position.model)) return std::nullopt;
    EarlyVanilla vanilla = early_vanilla_of(trade, market, move);
    const std::optional<double> price = american::price_of(vanilla.option);
    if (!price) return std::nullopt;
    FormulaFigures figures{.price = *price, .warnings = std::move(vanilla.warnings)};
    if (with_greeks) figures.greeks = american::greeks_of(vanilla.option);
    if (figures.greeks) {
        auto& [delta, gamma, vega, theta, rho] = *figures.greeks;
        vega /= sqrt(trade.market_years);
        theta *= trade.market_years;
        rho /= trade.market_years;
    }
    return figures;
}

}  // namespace

std::vector<double> bermudan_dates_of(const Trade& trade) {
    const double start = trade.start.value_or(0);
    std::vector<double> dates = trade.dates;
    const std::uint32_t steps = trade.position.steps.value_or(1);
    for (std::uint32_t i = 1; i < steps; ++i)
        dates.push_back(start + (trade.position.maturity - start) * i / steps);
    return dates;
}

std::optional<FormulaFigures> formula_of(const Trade& trade, const MarketIndex& market,
                                         bool with_greeks, const AssetMove& move) {
    if (trade.position.exercise != Exercise::european && !trade.linear_type)
        return early_formula_of(trade, market, with_greeks, move);
    std::optional<FlatEquivalent> flat = as_position(trade, market, move);
    if (!flat) flat = twin_of(trade, market, move);
    if (!flat) return std::nullopt;
    if (const auto& linear = flat->beyond.linear)
        return FormulaFigures{.price = linear->price, .greeks = linear->greeks};
    const std::optional<double> price = closed_form_price(flat->position);
    if (!price) return std::nullopt;
    FormulaFigures figures{.price = *price, .warnings = std::move(flat->beyond.warnings)};
    if (with_greeks) figures.greeks = closed_form_greeks(flat->position);
    if (figures.greeks) flat->beyond.carry.add_to(*figures.greeks);
    return figures;
}

ImpliedVol implied_vol_of(const Trade& trade, const MarketIndex& market, double premium) {
    if (trade.linear_type) return {{}, "it is not an option"};
    if (!is_vanilla(trade)) return {{}, "it is not a vanilla call or put"};
    if (trade.position.model == Model::local_vol)
        return {{}, "the model local-vol has no single vol"};
    if (trade.position.exercise == Exercise::european) {
        check_members(trade);
        if (const auto twin = twin_of(trade, market)) return implied_vol(twin->position, premium);
        return {{}, "there is no formula under the dividend model spot"};
    }
    if (!is_lognormal(trade.position.model))
        return {{}, "early exercise needs the model black-scholes, garman-kohlhagen or black76"};
    ImpliedVol found = american::implied_vol(early_vanilla_of(trade, market).option, premium);
    if (found.vol) *found.vol *= sqrt(trade.market_years);
    return found;
}

}  // namespace optmc
