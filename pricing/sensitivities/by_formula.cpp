#include "pricing/sensitivities/by_formula.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/sensitivities/surface_chain.hpp"
#include "pricing/trades/formula.hpp"

namespace optmc {
namespace {

// Shares of an input's size. Early exercise and Heston's integral have a little noise of their own.
constexpr double usual_share = 0x1p-14;
constexpr double share_beside_noise = 0x1p-8;

double share_for(const Trade& trade) {
    if (trade.linear_type) return share_beside_noise;
    const bool has_noise =
        trade.position.exercise != Exercise::european || trade.position.model == Model::heston;
    return has_noise ? share_beside_noise : usual_share;
}

}  // namespace

void drop_empty(std::vector<Sensitivity>& rows) {
    std::erase_if(rows, [](const Sensitivity& row) {
        return row.input.empty() || (row.value == 0 && row.std_error.value_or(0) == 0);
    });
}

std::optional<FoundSensitivities> sensitivities_by_formula(const Trade& trade,
                                                           const MarketIndex& market) {
    const TradeInputs inputs(trade, market);
    std::vector<double> slopes;
    for (const Input& input : inputs.list) {
        const auto price_at = [&](double by) {
            const auto move = [&](AssetMarket& asset) { inputs.move(input, by, asset); };
            return formula_of(trade, market, false, move).value_or(FormulaFigures{required}).price;
        };
        const double up = std::min(share_for(trade) * input.size, input.room_above);
        const double down = std::min(share_for(trade) * input.size, input.room_below);
        slopes.push_back((price_at(up) - price_at(-down)) / (up + down));
        if (!std::isfinite(slopes.back())) return std::nullopt;
    }
    const SurfaceChain chain(inputs, [](std::size_t count, const auto& work) {
        for (std::size_t i = 0; i < count; ++i) work(i);
    });
    slopes = chain.complete(std::move(slopes), {});
    std::vector<Sensitivity> rows = chain.rows();
    for (std::size_t i = 0; i < rows.size(); ++i) {
        rows[i].value = slopes[i];
        rows[i].std_error = 0;
    }
    drop_empty(rows);
    return FoundSensitivities{std::move(rows), inputs.warnings};
}

}  // namespace optmc
