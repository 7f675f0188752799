#include "tests/support/bumps.hpp"

#include <fmt/format.h>

#include <numeric>

namespace optmc::test {
namespace {

const std::map<std::string, double Underlying::*> model_fields{
    {"spot", &Underlying::spot},
    {"vol", &Underlying::vol},
    {"dividend", &Underlying::dividend},
    {"v0", &Underlying::v0},
    {"kappa", &Underlying::kappa},
    {"theta", &Underlying::theta},
    {"xi", &Underlying::xi},
    {"rho", &Underlying::rho},
    {"jump_intensity", &Underlying::jump_intensity},
    {"jump_mean", &Underlying::jump_mean},
    {"jump_vol", &Underlying::jump_vol}};

// A row with no strike stands for all the quotes.
void move_quotes(Underlying& asset, const Sensitivity& row, double by) {
    std::vector<VolQuote> quotes = asset.vols.value().quotes();
    for (VolQuote& quote : quotes) {
        if (!row.strike || (quote.time == row.maturity && quote.strike == row.strike))
            quote.vol += by;
    }
    asset.vols = VolSurface(quotes);
}

// Returns the change.
double move(RandomTrade& one, const Sensitivity& row, double share) {
    MarketData& market = one.market;
    const auto place_of = [&](const std::string& name) -> std::size_t {
        return std::ranges::find(market.underlyings, name, &Underlying::name) -
               market.underlyings.begin();
    };
    const auto add = [&](double& number, double size) {
        return number += share * size, share * size;
    };
    if (row.input == "rate") {
        if (!row.maturity) return add(one.trade.position.rate, 0.2);
        Curve& curve = market.curves[0];
        return add(curve.rates[std::ranges::find(curve.times, row.maturity) - curve.times.begin()],
                   0.2);
    }
    const std::size_t place = place_of(row.underlying);
    Underlying& asset = market.underlyings.at(place);
    if (row.input == "correlation") {
        const std::size_t count = market.underlyings.size();
        add(market.correlations.values[place * count + place_of(row.other)], 0.3);
        return add(market.correlations.values[place_of(row.other) * count + place], 0.3);
    }
    if (row.input == "cash_dividend")
        return add(
            std::ranges::find(asset.cash_dividends, row.maturity, &CashDividend::time)->amount, 10);
    if (row.input == "foreign_rate") return add(asset.foreign_rate.value(), 0.2);
    if (row.input == "vol" && asset.vols) return move_quotes(asset, row, share * 0.2), share * 0.2;
    double& number = asset.*model_fields.at(row.input);
    return add(number, row.input == "spot" ? number / 5 : std::max(std::abs(number), 0.1));
}

}  // namespace

Settings with_sensitivities(Settings settings) {
    settings.sensitivities = true;
    return settings;
}

RandomTrade pinned(RandomTrade one) {
    const std::size_t count = one.market.underlyings.size();
    const bool lacks_initial = one.trade.initial.empty() && one.trade.contract &&
                               mentions(one.trade.contract->text(), "state");
    for (std::size_t i = 0; i < count; ++i) {
        Underlying& asset = one.market.underlyings[i];
        if (lacks_initial) one.trade.initial.push_back(asset.spot + 1 + static_cast<double>(i));
        if (asset.vols && asset.vols->unit() == StrikeUnit::moneyness) {
            std::vector<VolQuote> quotes = asset.vols->quotes();
            for (VolQuote& quote : quotes) quote.strike *= asset.spot;
            asset.vols = VolSurface(quotes);
        }
        one.market.correlations.underlyings.push_back(asset.name);
        const auto loading = [](std::size_t k) {
            return 0.8 * std::cos(1.0 + static_cast<double>(k * k));
        };
        for (std::size_t j = 0; j < count; ++j)
            one.market.correlations.values.push_back(i == j ? 1 : loading(i) * loading(j));
    }
    one.market.correlation.reset();
    return one;
}

std::vector<Sensitivity> inputs_of(const RandomTrade& one) {
    std::vector<Sensitivity> rows;
    if (one.market.curves.empty()) rows.push_back({.input = "rate"});
    for (const Curve& curve : one.market.curves) {
        for (const double time : curve.times) rows.push_back({.input = "rate", .maturity = time});
    }
    const std::vector<Underlying>& assets = one.market.underlyings;
    for (std::size_t i = 0; i < assets.size(); ++i) {
        const std::string& name = assets[i].name;
        for (const auto& [field, member] : model_fields) {
            if (!std::isnan(assets[i].*member) && !(field == "vol" && assets[i].vols))
                rows.push_back({field, name});
        }
        if (assets[i].foreign_rate) rows.push_back({"foreign_rate", name});
        for (const CashDividend& dividend : assets[i].cash_dividends)
            rows.push_back(
                {.input = "cash_dividend", .underlying = name, .maturity = dividend.time});
        for (std::size_t j = i + 1; j < assets.size(); ++j)
            rows.push_back({"correlation", name, assets[j].name});
    }
    return rows;
}

std::string name_of(const Sensitivity& row) {
    return fmt::format("{} {} {} {} {}", row.input, row.underlying, row.other,
                       row.maturity.value_or(0), row.strike.value_or(0));
}

Estimate figure_of(const Sensitivity& input, const std::vector<Sensitivity>& rows) {
    for (const Sensitivity& row : rows) {
        if (name_of(row) == name_of(input)) return {row.value, row.std_error.value()};
    }
    return {0, 0};
}

Estimate bumped(const RandomTrade& one, const Sensitivity& input, double share,
                const Settings& settings) {
    const auto outcomes = [&](const RandomTrade& moved) {
        return engine().trade_payoffs(moved.trade, moved.market, settings, settings.paths.value());
    };
    RandomTrade up = one;
    RandomTrade down = one;
    const double width = move(up, input, share) - move(down, input, -share);
    std::vector<double> slopes = outcomes(up);
    std::ranges::transform(slopes, outcomes(down), slopes.begin(),
                           [&](double a, double b) { return (a - b) / width; });
    const auto count = static_cast<double>(slopes.size());
    const double mean = std::reduce(slopes.begin(), slopes.end()) / count;
    double squares = 0;
    for (const double slope : slopes) squares += (slope - mean) * (slope - mean);
    return {mean, std::sqrt(squares) / count};
}

Estimate total_of(std::string_view input, const std::vector<Sensitivity>& rows) {
    double value = 0;
    std::vector<double> parts;
    for (const Sensitivity& row : rows) {
        if (row.input != input) continue;
        value += row.value;
        parts.resize(std::max(parts.size(), row.error_parts.size()));
        for (std::size_t i = 0; i < row.error_parts.size(); ++i) parts[i] += row.error_parts[i];
    }
    return {value, std::sqrt(std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0))};
}

}  // namespace optmc::test
