#include "pricing/trades/trade_assets.hpp"

#include <numbers>

#include "pricing/position/forward.hpp"

namespace optmc {
namespace {

constexpr double least_growth = 0x1p-100;  // it stands for a price of 0, which has no logarithm

AnyModel model_over(const std::vector<Position>& assets, int index, double step_years,
                    double carry) {
    const Position& asset = assets[index];
    const Frame frame{.price_unit = 1,
                      .logarithmic = is_logarithmic(asset.model),
                      .dates = 1,
                      .step_years = step_years,
                      .carry = carry};
    return model_of(asset, frame, assets.size() > 1);
}

double amount_on(const std::vector<CashDividend>& dividends, double time) {
    double amount = 0;
    for (const CashDividend& dividend : dividends)
        amount += std::abs(dividend.time - time) <= 2 * same_time ? dividend.amount : 0;
    return amount;
}

}  // namespace

TradeAssets::TradeAssets(Recorder& recorder, const CorrelatedDraws& draws, LocalSteps& local_steps,
                         const ResolvedTrade& trade, const BumpedMarket& market)
    : recorder_(recorder),
      local_steps_(local_steps),
      trade_(trade),
      market_(market),
      moving_(recorder, draws, model_over(market.assets, 0, 0, 0),
              [&](int index) {
                  const Position& asset = market.assets[index];
                  return ModelState<double>{is_logarithmic(asset.model) ? 0 : asset.spot, asset.v0};
              }),
      has_escrow_(trade.has_escrow()),
      has_substeps_(trade.position.model == Model::heston ||
                    steps_in(trade.timeline) > std::ssize(trade.timeline)),
      to_(-market.earlier * trade.market_years) {
    if (!trade.has_drops()) return;
    const Array& dropped = dropped_.emplace(recorder, trade.asset_count());
    recorder.for_each(dropped.size(), [&](int asset) { dropped.set(asset, 0.0); });
}

double TradeAssets::growth_on_the_way(int asset) const {
    return market_.forwards[asset].growth(to_) - market_.forwards[asset].growth(from_);
}

Period TradeAssets::period_to(std::size_t date) const {
    if (!trade_.surfaces.empty()) return local_steps_.to_date(date, market_);
    const int steps = trade_.timeline[date].substeps;
    const double years = trade_.timeline[date].years + (date == 0 ? market_.earlier : 0);
    const auto model = [this, steps, years](int asset, std::size_t /*run*/) {
        const bool is_flat = trade_.is_on_flat_market() || years == 0;
        const double carry =
            is_flat ? carry_of(market_.assets[asset]) : growth_on_the_way(asset) / years;
        return StepModel{model_over(market_.assets, asset, years / steps, carry)};
    };
    return {.model = model, .steps = {steps}, .may_have_several_steps = has_substeps_};
}

void TradeAssets::advance_to(std::size_t date, const Watcher& watcher) {
    from_ = std::exchange(to_, trade_.timeline[date].time * trade_.market_years);
    const TimelineDate& now = trade_.timeline[date];
    const TimelineDate& known = trade_.timeline[memo_date_];
    if (!trade_.is_on_flat_market() || memo_date_ == 0 || now.years != known.years ||
        now.substeps != known.substeps) {
        memo_date_ = date;
        period_memo_ = {};
    }
    recorder_.as_before(period_memo_, [&] { moving_.advance(period_to(date), watcher); });
    if (!trade_.surfaces.empty() && !trade_.is_continuous) {
        recorder_.for_each(trade_.asset_count(), [&](int asset) {
            const Traced growth = Traced::constant(growth_on_the_way(asset) * std::numbers::log2e);
            moving_.move_to(asset, quote(asset).model_price + growth);
        });
    }
    if (dropped_)
        recorder_.when((trade_.timeline[date].due & on_market) != 0, [&] { drop_dividends(); });
}

void TradeAssets::for_each_steadily(const std::function<void(int)>& body) const {
    const auto loop = [&] { recorder_.for_each(trade_.asset_count(), body); };
    has_escrow_ ? loop() : recorder_.as_before(steady_memo_, loop);
}

void TradeAssets::drop_dividends() {
    const Array& dropped = dropped_.value();
    recorder_.for_each(trade_.asset_count(), [&](int asset) {
        const double share = amount_on(market_.drops[asset], to_) / market_.assets[asset].spot;
        const Traced before = quote(asset).model_price;
        const Traced left = max(exp2(before) - Traced::constant(share), least_growth);
        const Traced after = ln(left) * std::numbers::log2e;
        const Traced drop = before - after;
        dropped.set(asset, dropped.get(asset) + drop);
        moving_.move_to(asset, after);
    });
}

Quote<Traced> TradeAssets::undropped(int asset) const {
    Quote<Traced> now = quote(asset);
    if (dropped_) now.model_price = now.model_price + dropped_->get(asset);
    return now;
}

Traced TradeAssets::martingale(int asset) const {
    const Traced model_price = undropped(asset).model_price;
    if (!is_logarithmic(trade_.position.model)) return model_price;
    const double growth = trade_.growth(asset, to_ / trade_.market_years);
    return exp2(model_price - Traced::constant(growth * std::numbers::log2e));
}

Traced TradeAssets::price_at(int asset, const Traced& model_price, double time) const {
    if (!is_logarithmic(trade_.position.model)) return model_price;
    const Traced growth = exp2(model_price);
    if (!has_escrow_) return Traced::constant(market_.assets[asset].spot) * growth;
    const Forwards& forwards = market_.forwards[asset];
    return fma(Traced::constant(forwards.pure_spot()), growth,
               Traced::constant(forwards.dividends_after(time)));
}

Traced TradeAssets::price(int asset, const Traced& model_price) const {
    return price_at(asset, model_price, to_);
}

Traced TradeAssets::price_on_the_way(int asset, const Traced& model_price) const {
    return price_at(asset, model_price, (from_ + to_) / 2);
}

}  // namespace optmc
