#include "pricing/trades/formula.hpp"

#include "pricing/analytic/closed_form.hpp"
#include "pricing/trades/flat.hpp"

namespace optmc {

std::optional<FormulaFigures> formula_of(const Trade& trade, const MarketIndex& market,
                                         bool with_greeks) {
    std::optional<FlatEquivalent> flat = as_position(trade, market);
    if (!flat) flat = twin_of(trade, market);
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

}  // namespace optmc
