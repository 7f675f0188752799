#include "pricing/trades/control.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/paths/catalogue.hpp"
#include "pricing/paths/controls.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/position/prepare.hpp"

namespace optmc {
namespace {

// The variance a year of the sum of the assets' logarithms, with these weights.
double variance_of_sum(const ResolvedTrade& trade, const std::vector<double>& weights) {
    const CholeskyFactor factor = trade.factor.value_or(CholeskyFactor{{0}, {{1}}, 1});
    std::vector<double> by_normal(factor.rank);
    for (std::size_t row = 0; row < factor.rows.size(); ++row) {
        const std::size_t asset = factor.order[row];
        for (std::size_t j = 0; j < factor.rows[row].size(); ++j) {
            by_normal[j] += weights[asset] * trade.assets[asset].vol * factor.rows[row][j];
        }
    }
    double variance = 0;
    for (const double part : by_normal) variance += part * part;
    return variance;
}

// An option on the geometric mean, over the assets and over an Asian's dates, which is lognormal.
TradeControl geometric_control(const ResolvedTrade& trade, double unit) {
    const Position& position = trade.position;
    TradeControl control{.weights = trade.weights,
                         .is_geometric = true,
                         .is_on_dates = position.payoff == Payoff::asian};
    double basket = 0;
    for (std::size_t i = 0; i < trade.assets.size(); ++i)
        basket += control.weights[i] *= trade.assets[i].spot;
    for (double& weight : control.weights) weight /= basket;

    // Of the n^2 pairs of dates, 2k - 1 begin with the k-th last.
    double dates = 0;
    double drifts = 0;
    double earlier_times = 0;
    for (std::size_t i = trade.timeline.size(); i-- > 0;) {
        const TimelineDate& date = trade.timeline[i];
        if ((date.due & (control.is_on_dates ? on_dates : on_expiry)) == 0) continue;
        for (std::size_t asset = 0; asset < trade.assets.size(); ++asset) {
            const double vol = trade.assets[asset].vol;
            drifts += control.weights[asset] *
                      (trade.growth(asset, date.time) - vol * vol / 2 * date.time);
        }
        earlier_times += (2 * ++dates - 1) * date.time;
    }
    const double variance =
        variance_of_sum(trade, control.weights) * earlier_times / (dates * dates);
    for (double& weight : control.weights) weight /= dates;

    const double scale = trade.discount(position.maturity) / unit;
    control.level = basket * scale;
    control.option = {{}, position.strike * scale, sign_of(position)};
    const double forward = control.level * exp(max(drifts / dates + variance / 2, -600.0));
    control.mean = mean_of(control.option, forward, sqrt(variance));
    return control;
}

// The last prices. Every model's scheme gives them exactly the forwards as their means.
TradeControl linear_control(const ResolvedTrade& trade, double spread) {
    const Position& position = trade.position;
    const bool logarithmic = is_logarithmic(position.model);
    const bool by_price = position.payoff == Payoff::basket || position.payoff == Payoff::spread;
    TradeControl control{.weights = trade.weights};
    if (position.payoff == Payoff::spread) control.weights = {1, -1};
    std::vector<double> means;
    double deviation = 0;
    for (std::size_t i = 0; i < trade.assets.size(); ++i) {
        const Position& asset = trade.assets[i];
        const double mean = logarithmic ? exp(trade.growth(i, position.maturity)) : asset.spot;
        const double moves =
            logarithmic ? mean * min(total_vol_of(asset), 1.0) : total_vol_of(asset);
        if (logarithmic && by_price) control.weights[i] *= asset.spot;
        deviation += std::abs(control.weights[i]) * max(moves, std::abs(mean) * 0x1p-20);
        means.push_back(mean);
    }
    for (std::size_t i = 0; i < means.size(); ++i) {
        control.weights[i] = deviation > 0 ? control.weights[i] / deviation * spread : 0;
        control.mean += control.weights[i] * means[i];
    }
    return control;
}

}  // namespace

TradeControl control_of(const ResolvedTrade& trade, double unit, double spread) {
    const Position& position = trade.position;
    const bool is_an_option = position.payoff == Payoff::basket ||
                              position.payoff == Payoff::asian ||
                              position.payoff == Payoff::barrier;
    // Beside an option that is worth far more than the outcome, the outcome would be lost in
    // rounding.
    const bool is_near = position.strike > 0 && position.strike < unit * 0x1p20;
    const bool is_long =
        std::ranges::all_of(trade.weights, [](double weight) { return weight > 0; });
    const bool is_new = trade.inputs.progress.empty() && trade.lead_in == 0;
    return is_an_option && is_new && is_near && is_long && is_lognormal(position.model)
               ? geometric_control(trade, unit)
               : linear_control(trade, spread);
}

}  // namespace optmc
