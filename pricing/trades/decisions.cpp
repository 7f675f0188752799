#include "pricing/trades/decisions.hpp"

#include <limits>

namespace optmc {
namespace {

constexpr double not_kept = std::numeric_limits<double>::quiet_NaN();
constexpr double not_open = -std::numeric_limits<double>::infinity();

int kept_for(Purpose purpose, int decisions, const Basis& basis) {
    if (purpose == Purpose::training) return (decisions + 1) * basis.kept();
    if (purpose == Purpose::outer) return decisions * outer_kept;
    return purpose == Purpose::inner ? 1 : 0;
}

}  // namespace

SharedDecisions::SharedDecisions(Recorder& recorder, const ResolvedTrade& trade, Purpose why,
                                 const Policy* trained, int most_columns, bool has_bumps)
    : purpose(why),
      regressors(
          regressors_of(trade, trained != nullptr ? trained->basis.column_count : most_columns)),
      policy(trained) {
    if (const int size = kept_for(purpose, trade.most_decisions, regressors.basis))
        kept.emplace(recorder, size, Array::Storage::memory);
    if (policy != nullptr) fitted.emplace(recorder, *policy);
    if (purpose == Purpose::inner) restart = recorder.draw();
    if (has_bumps) first_taken.emplace(recorder, -1.0);
}

Decisions::Decisions(Recorder& recorder, SharedDecisions& shared, const ResolvedTrade& trade,
                     const BumpedMarket& market, LivePrices prices, const DecisionSetup& setup)
    : recorder_(recorder),
      shared_(shared),
      trade_(trade),
      market_(market),
      prices_(std::move(prices)),
      setup_(setup),
      gains_(recorder, 0.0),
      largest_(recorder, 0.0) {
    shared.decisions.clear();
    const bool trains = shared.purpose == Purpose::training;
    if (!trains && !setup.hedges) return;
    const Array& martingales = martingales_.emplace(recorder, trade.asset_count());
    for (int i = 0; i < (trains ? shared.regressors.basis.hedges : 1); ++i)
        holdings_.emplace_back(recorder, trade.asset_count());
    recorder.for_each(trade.asset_count(), [&](int asset) {
        martingales.set(asset, prices_.assets.martingale(asset));
        for (const Array& holding : holdings_) holding.set(asset, 0.0);
    });
}

void Decisions::settle_hedges() const {
    if (!setup_.hedges) return;
    const Array& martingales = martingales_.value();
    recorder_.for_each(trade_.asset_count(), [&](int asset) {
        const Traced now = prices_.assets.martingale(asset);
        const Traced move = now - martingales.get(asset);
        const Traced holding = holdings_[0].get(asset);
        gains_.set(fma(holding, move, gains_.get()));
        martingales.set(asset, now);
    });
}

void Decisions::keep_gains(int decision) const {
    const Basis& basis = shared_.regressors.basis;
    const Array& martingales = martingales_.value();
    std::vector<Variable> gains;
    gains.reserve(basis.hedges);
    for (int hedge = 0; hedge < basis.hedges; ++hedge) gains.emplace_back(recorder_, 0.0);
    recorder_.for_each(trade_.asset_count(), [&](int asset) {
        const Traced now = prices_.assets.martingale(asset);
        const Traced move = now - martingales.get(asset);
        for (int hedge = 0; hedge < basis.hedges; ++hedge) {
            const Traced holding = holdings_[hedge].get(asset);
            gains[hedge].set(fma(holding, move, gains[hedge].get()));
        }
        martingales.set(asset, now);
    });
    for (int hedge = 0; hedge < basis.hedges; ++hedge)
        shared_.kept.value().set(decision * basis.kept() + basis.first_gain() + hedge,
                                 gains[hedge].get());
}

void Decisions::keep_for_training(int decision, const Offer& offer, const Traced& amount,
                                  const Regressors& regressors) const {
    const Basis& basis = shared_.regressors.basis;
    const Array& kept = shared_.kept.value();
    const int first = decision * basis.kept();
    const Traced if_alive = select(offer.is_open, amount, not_open);
    kept.set(first + Basis::offer, select(offer.goes_on, if_alive, not_kept));
    int place = first + Basis::first_feature;
    for (const Traced& feature : regressors.features(amount, offer)) kept.set(place++, feature);
    keep_gains(decision);
    prices_.assets.for_each_steadily([&](int asset) {
        for (int hedge = 0; hedge < basis.hedges; ++hedge)
            holdings_[hedge].set(asset, regressors.share_in(hedge, asset));
    });
}

// The best policy's value does not change, at first order, with the time at which each path ends.
// So a bumped walk may end where the first did, which spares it the noise of changed decisions.
Condition Decisions::held_or_new(int decision, const Offer& offer, const Condition& takes) const {
    if (!shared_.first_taken) return takes;
    const Variable& first_taken = *shared_.first_taken;
    const Traced number = Traced::constant(decision);
    const Condition notes = both(takes, Condition::constant(setup_.is_first));
    first_taken.set(select(notes, number, first_taken.get()));
    const Condition as_first = both(offer.is_open, equal(first_taken.get(), number));
    const Condition held = both(as_first, Condition::constant(market_.holds_decisions));
    return either(held, both(takes, Condition::constant(!market_.holds_decisions)));
}

// `side` is 0 on the paths that need no hedge.
void Decisions::hedge(int decision, const Regressors& regressors, std::span<const Traced> features,
                      const Condition& is_candidate, const Traced& side) const {
    const FittedValues& fitted = shared_.fitted.value();
    std::vector<Traced> sizes = fitted.hedge_sizes(decision, candidates, features);
    const std::vector<Traced> otherwise = fitted.hedge_sizes(decision, others, features);
    for (std::size_t i = 0; i < sizes.size(); ++i)
        sizes[i] = select(is_candidate, sizes[i], otherwise[i]) * side;
    prices_.assets.for_each_steadily([&](int asset) {
        Traced holding = sizes[0] * regressors.share_in(0, asset);
        for (int i = 1; i < std::ssize(sizes); ++i)
            holding = fma(sizes[i], regressors.share_in(i, asset), holding);
        holdings_[0].set(asset, holding);
    });
}

Condition Decisions::decide(const Offer& offer, const Traced& paid, const Decision* when) {
    const Condition none = Condition::literal(false);
    const int decision = when != nullptr ? static_cast<int>(shared_.decisions.size()) : 0;
    if (when != nullptr) shared_.decisions.push_back({when->time, offer.side, when->draws});
    const double weight = trade_.discount(when != nullptr ? when->time : 0) / setup_.unit;
    const Traced amount = offer.amount * Traced::constant(offer.side * weight);
    const auto paid_before = [&] { return fma(offer.paid, Traced::constant(weight), paid); };
    const auto outcome = [&] { return fma(amount, offer.side, paid_before()); };
    if (shared_.purpose == Purpose::sizing) {
        const Traced open = select(offer.is_open, outcome(), 0.0);
        const Traced size = magnitude(open);
        const Traced largest = largest_.get();
        largest_.set(select(size > magnitude(largest), open, largest));
        return none;
    }
    const Regressors regressors(recorder_, shared_.regressors, trade_, market_, prices_);
    if (shared_.purpose == Purpose::training) {
        shared_.kept.value().set(decision * shared_.regressors.basis.kept() + Basis::paid,
                                 paid_before());
        keep_for_training(decision, offer, amount, regressors);
        return none;
    }

    const std::vector<Traced> features = regressors.features(amount, offer);
    const Condition is_candidate =
        both(offer.is_open, amount > Traced::constant(shared_.policy->of(decision).floor()));
    const Traced waiting = shared_.fitted.value().gain_from_waiting(decision, features);
    Condition takes = both(is_candidate, Traced{0} > waiting);
    Condition is_hedged = offer.goes_on;
    if (shared_.purpose == Purpose::outer) {
        const Array& kept = shared_.kept.value();
        kept.set(decision * outer_kept + outcome_if_taken,
                 select(is_candidate, outcome(), not_kept));
        kept.set(decision * outer_kept + policy_takes, select(takes, 1.0, 0.0));
        return none;
    }
    if (shared_.purpose == Purpose::inner) {
        takes = both(takes, Traced::constant(decision) > shared_.restart);
        is_hedged = both(is_hedged, Traced::constant(decision) >= shared_.restart);
    }
    takes = held_or_new(decision, offer, takes);
    if (setup_.hedges) {
        const Traced side = select(both(is_hedged, invert(takes)), offer.side, 0.0);
        hedge(decision, regressors, features, is_candidate, side);
    }
    if (shared_.purpose == Purpose::pricing) {
        recorder_.accumulate(setup_.is_first ? setup_.first_channel + decision : -1,
                             select(takes, 1.0, 0.0));
    }
    return takes;
}

Traced Decisions::finish(const Traced& paid) {
    if (shared_.purpose == Purpose::sizing) {
        const Traced largest = largest_.get();
        const Traced size = magnitude(largest);
        return select(size > magnitude(paid), largest, paid);
    }
    if (shared_.purpose == Purpose::training) {
        const auto end = static_cast<int>(shared_.decisions.size());
        shared_.kept.value().set(end * shared_.regressors.basis.kept() + Basis::paid, paid);
        keep_gains(end);
    }
    if (shared_.purpose == Purpose::inner) shared_.kept.value().set(0, paid - gains_.get());
    return paid;
}

}  // namespace optmc
