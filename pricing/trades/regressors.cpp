#include "pricing/trades/regressors.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

#include "pricing/payoffs/barrier.hpp"
#include "pricing/position/forward.hpp"

namespace optmc {
namespace {

constexpr int most_named_assets = 10;  // up to so many have linear features of their own
constexpr double lowest_level = -10;   // a price that a dividend has wiped out counts as this

// Whether the offer, where it is above 0, follows from the first of the prices' features.
bool offer_follows_lead(const ResolvedTrade& trade) {
    const Payoff payoff = trade.position.payoff;
    return payoff == Payoff::vanilla || payoff == Payoff::digital || payoff == Payoff::barrier ||
           payoff == Payoff::double_barrier || payoff == Payoff::best_of ||
           payoff == Payoff::worst_of;
}

// The prices at or beyond which an American is knocked out on its dates. The value of waiting jumps
// there, just before such a date.
std::optional<Pair<double>> knock_out_levels(const ResolvedTrade& trade) {
    constexpr double none = std::numeric_limits<double>::infinity();
    const Position& position = trade.position;
    if (position.exercise != Exercise::american || trade.is_continuous) return std::nullopt;
    if (position.payoff == Payoff::double_barrier)
        return {
            {trade.inputs.terms.at("lower_barrier")[0], trade.inputs.terms.at("upper_barrier")[0]}};
    if (position.payoff != Payoff::barrier || Barrier::knocks_in(position)) return std::nullopt;
    return Barrier::is_up(position) ? Pair<double>{-none, position.barrier}
                                    : Pair<double>{position.barrier, none};
}

std::vector<Feature> features_of_prices(int assets, bool is_ranked) {
    if (!is_ranked && assets > Basis::most_hedges) return {{Feature::basket}};
    std::vector<Feature> features(std::min(assets, Basis::most_hedges));
    for (int i = 0; i < std::ssize(features); ++i)
        features[i] = {is_ranked ? Feature::rank : Feature::level, i};
    return features;
}

std::vector<Feature> features_of_past(const ResolvedTrade& trade) {
    std::vector<Feature> features;
    if (offer_follows_lead(trade)) return features;
    if (trade.any_block(&TradeBlock::reads_low)) features.push_back({Feature::extreme, -1});
    if (trade.any_block(&TradeBlock::reads_high)) features.push_back({Feature::extreme, 1});
    for (int i = 0; i < std::min(trade.path_states, Basis::most_features); ++i)
        features.push_back({Feature::state, i});
    return features;
}

}  // namespace

// The primaries are the prices' features and, as far as there is room, the offer, the past and the
// variance. The rest are linear, and take the columns that the primaries' first ones leave.
RegressorPlan regressors_of(const ResolvedTrade& trade, int most_columns) {
    const int assets = trade.asset_count();
    const int side = assets > 1 ? ranking_side_of(trade.contract) : 0;
    const std::vector<Feature> prices = features_of_prices(assets, side != 0);
    std::vector<Feature> rest = features_of_past(trade);
    const bool is_heston = trade.position.model == Model::heston;
    if (is_heston) rest.insert(rest.begin() + (rest.empty() ? 0 : 1), {Feature::variance, -1});

    RegressorPlan plan{.features = prices, .hedges = prices, .ranking_side = side};
    std::vector<Feature>& features = plan.features;
    if (!offer_follows_lead(trade)) features.insert(features.begin() + 1, {Feature::amount});
    features.insert(features.end(), rest.begin(), rest.end());
    const int primaries = std::min(static_cast<int>(features.size()), Basis::most_primaries);
    if (knock_out_levels(trade)) features.push_back({Feature::doomed});
    for (int i = 0; assets > 1 && assets <= most_named_assets && i < assets; ++i) {
        if (prices[0].kind != Feature::level) features.push_back({Feature::level, i});
        if (side != 0 && i > 0) features.push_back({Feature::leading, i});
        if (is_heston && i > 0) features.push_back({Feature::variance, i});
    }

    std::vector<int> hedged;
    for (const Feature& hedge : plan.hedges)
        hedged.push_back(static_cast<int>(std::ranges::find(features, hedge) - features.begin()));
    const int spare = most_columns - basis_of(primaries, primaries, hedged).hedging_columns;
    const int count = std::min(
        {static_cast<int>(features.size()), Basis::most_features, primaries + std::max(spare, 0)});
    features.resize(count);
    plan.basis = basis_of(count, primaries, hedged, most_columns);
    return plan;
}

Regressors::Regressors(Recorder& recorder, const RegressorPlan& plan, const ResolvedTrade& trade,
                       const BumpedMarket& market, const LivePrices& prices)
    : recorder_(recorder),
      plan_(plan),
      trade_(trade),
      market_(market),
      prices_(prices),
      is_relative_(reads_initial(trade.contract) && is_logarithmic(trade.position.model)),
      levels_(recorder, trade.asset_count()) {
    std::vector<Variable> ranks;
    for (std::size_t i = 0; plan.ranking_side != 0 && i < plan.hedges.size(); ++i)
        ranks.emplace_back(recorder, -std::numeric_limits<double>::infinity());
    prices.assets.for_each_steadily([&](int asset) {
        Traced level = plan.ranking_side < 0 ? -level_of(asset) : level_of(asset);
        levels_.set(asset, level);
        for (const Variable& rank : ranks) {
            const Traced held = rank.get();
            rank.set(max(held, level));
            level = min(held, level);
        }
    });
    for (const Variable& rank : ranks) ranks_.push_back(rank.get());
}

double Regressors::reference(int asset) const {
    return is_relative_ ? trade_.inputs.initial[asset] : trade_.assets[0].spot;
}

// It must not move with a bump of the spot, so that the policy stays where it is.
Traced Regressors::level_of(int asset) const {
    const Traced model_price = prices_.assets.quote(asset).model_price;
    if (!is_logarithmic(trade_.position.model)) return model_price;
    const bool awaits_initial = is_relative_ && trade_.lead_in > 0;
    Traced level;
    if (awaits_initial || (trade_.has_escrow() && trade_.asset_count() > 1)) {
        const Traced price = prices_.assets.price(asset);
        const Traced base =
            awaits_initial ? prices_.initial(asset) : Traced::constant(reference(asset));
        level = ln(price / base) * std::numbers::log2e;
    } else {
        const double spot =
            trade_.has_escrow() ? market_.forwards[asset].pure_spot() : market_.assets[asset].spot;
        level = model_price + Traced::constant(log2(spot / reference(asset)));
    }
    return trade_.has_drops() ? max(level, lowest_level) : level;
}

template <class Combine>
Traced Regressors::over_assets(double neutral, const LivePrices::ByAsset& term,
                               Combine combine) const {
    const Variable result(recorder_, neutral);
    recorder_.for_each(trade_.asset_count(), [&](int asset) {
        const Traced next = term(asset);
        result.set(combine(result.get(), next));
    });
    return result.get();
}

Traced Regressors::feature(const Feature& which, const Traced& amount, const Offer& offer) const {
    const auto relative = [&](const Traced& price, double weight, int asset) {
        return price * Traced::constant(is_relative_ ? weight / reference(asset) : weight);
    };
    switch (which.kind) {
        case Feature::level: return levels_.get(which.index);
        case Feature::rank: return ranks_.at(which.index);
        case Feature::amount: return amount;
        case Feature::state: return offer.state(which.index);
        case Feature::leading:
            return select(equal(levels_.get(which.index), ranks_[0]), amount, 0.0);
        case Feature::doomed: {
            const auto [lower, upper] = knock_out_levels(trade_).value();
            const Traced price = prices_.assets.price(0);
            const Condition is_below = Traced::constant(lower) >= price;
            return select(either(is_below, price >= Traced::constant(upper)), amount, 0.0);
        }
        case Feature::basket:
            return over_assets(
                0,
                [&](int asset) {
                    return relative(prices_.assets.price(asset), trade_.weights[asset], asset);
                },
                std::plus{});
        case Feature::variance:
            if (which.index >= 0) return prices_.assets.variance(which.index);
            return over_assets(
                0, [&](int asset) { return prices_.assets.variance(asset); }, std::plus{});
        default:
            const LivePrices::ByAsset extreme = prices_.extreme(which.index);
            return over_assets(
                -std::numeric_limits<double>::infinity(),
                [&](int asset) { return relative(extreme(asset), which.index, asset); },
                [](const Traced& a, const Traced& b) { return max(a, b); });
    }
}

// A feature that the host knows is made a value of the paths, so that every decision traces alike.
std::vector<Traced> Regressors::features(const Traced& amount, const Offer& offer) const {
    std::vector<Traced> values;
    for (const Feature& which : plan_.features) {
        const Traced value = feature(which, amount, offer);
        values.push_back(value.is_known() ? Variable(recorder_, value).get() : value);
    }
    return values;
}

Traced Regressors::share_in(int hedge, int asset) const {
    const Feature& held = plan_.hedges[hedge];
    const bool is_logarithm = is_logarithmic(trade_.position.model);
    const double size = is_logarithm ? trade_.assets[asset].spot / reference(asset) : 1;
    if (held.kind == Feature::rank)
        return select(equal(levels_.get(asset), ranks_[hedge]), Traced::constant(size), 0.0);
    if (held.kind == Feature::basket) return Traced::constant(size * trade_.weights[asset]);
    return Traced::constant(asset == held.index ? 1 : 0);
}

}  // namespace optmc
