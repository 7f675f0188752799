// Records what a walk does where a trade may be ended early. That depends on the walk's purpose.
#pragma once

#include <optional>
#include <vector>

#include "pricing/exercise/fitted_values.hpp"
#include "pricing/trades/regressors.hpp"

namespace optmc {

enum class Purpose {
    pricing,   // follows the policy, if there is one
    reverse,   // the same for a reverse pass, with the outcome alone
    sizing,    // gives the size of the outcomes alone, and may take fewer steps
    training,  // takes no offer, and keeps what a Regression needs
    outer,     // takes no offer, and keeps what the dual bound needs (OuterKept)
    inner,     // its first draw is the number of a decision, after which it follows the policy
};

// What an outer path keeps at each decision.
enum OuterKept {
    outcome_if_taken,  // NaN unless the path is a candidate
    policy_takes,      // 1 or 0
    outer_kept,
};

// What all the walks of one recording share. Make it first, so that it has the start of memory.
struct SharedDecisions {
    // `trained` may be null for sizing and training, which then have up to `most_columns`.
    SharedDecisions(Recorder& recorder, const ResolvedTrade& trade, Purpose why,
                    const Policy* trained, int most_columns, bool has_bumps);

    Purpose purpose;
    RegressorPlan regressors;
    std::optional<Array> kept;
    const Policy* policy;
    std::optional<FittedValues> fitted;
    Traced restart;                       // on an inner path: its first draw
    std::optional<Variable> first_taken;  // with Greeks: the first walk's decision, or -1
    std::vector<Decision> decisions;      // as the last walk met them
};

struct DecisionSetup {
    double unit = 1;
    bool hedges = false;    // whether to add up the gains of the fitted hedges
    int first_channel = 0;  // of those that count the paths that end at each decision
    bool is_first = true;   // among the walks
};

// One walk's decisions. The arguments must outlive it.
class Decisions {
public:
    Decisions(Recorder& recorder, SharedDecisions& shared, const ResolvedTrade& trade,
              const BumpedMarket& market, LivePrices prices, const DecisionSetup& setup);

    // Returns the paths that take the offer. `paid` is the value of the earlier blocks' payments.
    // `when` is null in a run that is recorded but never happens.
    Condition decide(const Offer& offer, const Traced& paid, const Decision* when);

    // Call it after each move of the assets.
    void settle_hedges() const;

    // The hedges' gains so far, whose mean is 0.
    [[nodiscard]] Traced hedge_gains() const { return gains_.get(); }

    // Returns the walk's outcome, from the value of all its payments.
    Traced finish(const Traced& paid);

private:
    void keep_gains(int decision) const;
    void keep_for_training(int decision, const Offer& offer, const Traced& amount,
                           const Regressors& regressors) const;
    [[nodiscard]] Condition held_or_new(int decision, const Offer& offer,
                                        const Condition& takes) const;
    void hedge(int decision, const Regressors& regressors, std::span<const Traced> features,
               const Condition& is_candidate, const Traced& side) const;

    Recorder& recorder_;
    SharedDecisions& shared_;
    const ResolvedTrade& trade_;
    const BumpedMarket& market_;
    LivePrices prices_;
    DecisionSetup setup_;
    Variable gains_;
    Variable largest_;                  // in sizing: the outcome of the largest offer
    std::optional<Array> martingales_;  // each asset's, when the gains were last added up
    std::vector<Array> holdings_;       // of each asset: in training by hedge, and else in all
};

}  // namespace optmc
