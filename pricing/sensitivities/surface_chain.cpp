#include "pricing/sensitivities/surface_chain.hpp"

namespace optmc {
namespace {

bool moves_forwards(const Input& input) {
    return input.kind != Input::surface_vol && input.kind != Input::time;
}

}  // namespace

SurfaceChain::SurfaceChain(const TradeInputs& inputs, const ForEach& for_each)
    : inputs_(inputs),
      is_local_(inputs.trade.position.model == Model::local_vol),
      vol_inputs_(inputs.assets.size()),
      quotes_(inputs.assets.size()) {
    const Trade& trade = inputs.trade;
    for (std::size_t asset = 0; asset < inputs.assets.size(); ++asset) {
        const AssetMarket& own = inputs.assets[asset];
        if (!own.surface) continue;
        for (std::size_t i = 0; i < inputs.list.size(); ++i) {
            const Input& input = inputs.list[i];
            if (!input.is_shared() && input.asset != asset) continue;
            if (input.kind == Input::surface_vol) vol_inputs_[asset] = i;
            if (moves_forwards(input)) effects_.push_back({i, asset});
        }
        if (is_local_) {
            for (const FittedQuote& one : own.surface->quotes())
                quotes_[asset].push_back({one.quote, 0});
        } else {
            quotes_[asset] = own.surface->slopes().of_black_vol(
                trade.position.maturity * trade.market_years, own.strike_on_surface(trade));
        }
    }
    for_each(effects_.size(), [&](std::size_t i) { find(effects_[i]); });
}

void SurfaceChain::find(Effect& effect) const {
    const Trade& trade = inputs_.trade;
    const Input& input = inputs_.list[effect.input];
    const AssetMarket& own = inputs_.assets[effect.asset];
    const smile::Slopes& slopes = own.surface.value().slopes();
    AssetMarket moved = own;
    inputs_.move(input, nudge_of(input), moved);
    if (is_local_) {
        effect.change = slopes.change_on(moved.forwards);
        return;
    }
    const auto vol_on = [&](const AssetMarket& asset) {
        return slopes.black_vol_on(asset.forwards_to(own.surface.value().last_expiry()),
                                   trade.position.maturity * trade.market_years,
                                   asset.strike_on_surface(trade));
    };
    constexpr double rounding = 0x1p-46;
    const double before = vol_on(own);
    const double change = vol_on(moved) - before;
    effect.of_black_vol = std::abs(change) > rounding * before ? change : 0;
}

std::vector<Sensitivity> SurfaceChain::rows() const {
    std::vector<Sensitivity> rows;
    for (const Input& input : inputs_.list)
        rows.push_back(moves_forwards(input) ? input.row : Sensitivity{});
    for (std::size_t asset = 0; asset < quotes_.size(); ++asset) {
        for (const auto& [quote, slope] : quotes_[asset]) {
            rows.push_back({.input = "vol",
                            .underlying = inputs_.name_of(asset),
                            .maturity = quote.time,
                            .strike = quote.strike});
        }
    }
    return rows;
}

std::vector<double> SurfaceChain::complete(std::vector<double> by_inputs,
                                           std::span<const ThroughLocalVols> local) const {
    std::vector<double> all = std::move(by_inputs);
    auto effect = effects_.begin();
    for (std::size_t asset = 0; asset < quotes_.size(); ++asset) {
        if (!inputs_.assets[asset].surface) continue;
        const double by_vol =
            is_local_ ? 0 : all[vol_inputs_[asset]] * sqrt(inputs_.trade.market_years);
        for (; effect != effects_.end() && effect->asset == asset; ++effect) {
            const double change = is_local_ ? dot(local[asset].by_variances, effect->change)
                                            : by_vol * effect->of_black_vol;
            all[effect->input] += change / nudge_of(inputs_.list[effect->input]);
        }
        if (is_local_) {
            all.insert(all.end(), local[asset].by_quotes.begin(), local[asset].by_quotes.end());
        } else {
            for (const smile::QuoteSlope& one : quotes_[asset]) all.push_back(by_vol * one.slope);
        }
    }
    return all;
}

}  // namespace optmc
