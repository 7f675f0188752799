#include "pricing/risk/contract_legs.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/risk/legs.hpp"
#include "pricing/trades/flat.hpp"
#include "pricing/trades/formula.hpp"

namespace optmc {
namespace {

ContractLegs stock_legs(double spot, double growth) {
    const double unit = power_of_two_above(spot * growth);
    return {.legs = {{.kind = Leg::linear, .slope = spot / unit, .today = spot / unit}},
            .unit = unit};
}

// A forward's or a future's price is a straight line in its spot.
ContractLegs linear_legs(const HeldTrade& trade, double years, double growth) {
    const auto figures_after = [&](double time) {
        const ChangedTrade changed = trade.after(trade.unmoved(time));
        return formula_of(changed.trade, changed.index(), true).value();
    };
    const double today = figures_after(0).price;
    const FormulaFigures later = figures_after(years);
    const double slope = years > 0 ? later.greeks.value()[0] * trade.assets()[0].flat.spot : 0;
    const double unit =
        power_of_two_above(std::max({slope * growth, std::abs(later.price), std::abs(today)}));
    return {.legs = {{.kind = Leg::linear,
                      .slope = slope / unit,
                      .intercept = (later.price - slope) / unit,
                      .today = today / unit}},
            .unit = unit};
}

}  // namespace

double power_of_two_above(double amount) {
    return amount > 0 ? std::ldexp(2, std::ilogb(amount)) : 1;
}

ContractLegs contract_legs(const BookEntry& entry, const Exposure& exposure, double horizon,
                           double growth, Arithmetic arithmetic) {
    if (exposure.is_stock()) return stock_legs(std::get<Stock>(entry.terms).spot, growth);
    if (!exposure.has_vol)
        return linear_legs(*exposure.trade, exposure.trade->years_within(horizon), growth);

    const Position& today = exposure.option != nullptr ? *exposure.option : *exposure.flat;
    Position later = today;
    later.maturity = std::max(today.maturity - horizon, 0.0);
    double leverage = 1;
    if (exposure.option == nullptr) {
        const HeldTrade& trade = *exposure.trade;
        const ChangedTrade changed = trade.after(trade.unmoved(trade.years_within(horizon)));
        later = twin_of(changed.trade, changed.index()).value().position;
        leverage = trade.assets()[0].flat.spot / later.spot;
    }
    const double unit = power_of_two_above(largest_amount(today, growth * leverage));
    std::vector<Leg> legs = legs_of(later, later.maturity, unit);
    for (Leg& leg : legs) leg.leverage = leverage;
    for (const Leg& leg : legs_of(today, today.maturity, unit)) legs[0].today += leg.value_now();
    if (today.maturity == 0 && includes(arithmetic, Correction::early_expiry)) {
        legs = {{.kind = Leg::linear, .intercept = legs[0].today, .today = legs[0].today}};
    }
    return {.legs = std::move(legs), .unit = unit};
}

}  // namespace optmc
