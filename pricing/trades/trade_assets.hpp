// Records the prices of a trade's assets, from one date of its timeline to the next.
//
// A logarithmic model price starts at 0, and the price is the spot times 2 to that power. Escrowed
// dividends are taken off that spot, and those still to come are added to the price.
#pragma once

#include <optional>

#include "pricing/trades/local_steps.hpp"

namespace optmc {

class TradeAssets {
public:
    // The arguments must outlive it.
    TradeAssets(Recorder& recorder, const CorrelatedDraws& draws, LocalSteps& local_steps,
                const ResolvedTrade& trade, const BumpedMarket& market);

    void advance_to(std::size_t date, const Watcher& watcher);

    [[nodiscard]] Quote<Traced> quote(int asset) const { return moving_.quote(asset); }

    // The same without the drops on ex-dates, so that its mean is known exactly.
    [[nodiscard]] Quote<Traced> undropped(int asset) const;

    // That price over its forward's growth. Only an unbumped market's is a martingale.
    [[nodiscard]] Traced martingale(int asset) const;

    [[nodiscard]] Traced variance(int asset) const { return moving_.variance(asset); }  // Heston's

    // The price on the last date that was reached, or today.
    [[nodiscard]] Traced price(int asset, const Traced& model_price) const;
    [[nodiscard]] Traced price(int asset) const { return price(asset, quote(asset).model_price); }

    // The price in the middle of the way to that date, for its watcher.
    [[nodiscard]] Traced price_on_the_way(int asset, const Traced& model_price) const;

    // A loop over the assets, whose body takes no number that follows the date but by `price`.
    void for_each_steadily(const std::function<void(int asset)>& body) const;

private:
    [[nodiscard]] Traced price_at(int asset, const Traced& model_price, double time) const;
    [[nodiscard]] double growth_on_the_way(int asset) const;
    [[nodiscard]] Period period_to(std::size_t date) const;
    void drop_dividends();

    Recorder& recorder_;
    LocalSteps& local_steps_;
    const ResolvedTrade& trade_;
    const BumpedMarket& market_;
    MovingAssets moving_;
    std::optional<Array> dropped_;  // the sums of the drops in the model prices
    bool has_escrow_;
    bool has_substeps_;
    double from_ = 0;  // the last two dates, in the market's time
    double to_ = 0;
    std::size_t memo_date_ = 0;  // whose period is in the next
    Memo period_memo_;
    mutable Memo steady_memo_;
};

}  // namespace optmc
