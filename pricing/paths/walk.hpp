// The path loop's body, for any model and payoff: start, advance once a step, then settle.
#pragma once

#include <array>
#include <type_traits>

#include "pricing/paths/catalogue.hpp"
#include "pricing/paths/controls.hpp"

namespace optmc {

// The state of `Count` SIMD vectors of paths. They advance together, so the model and the payoff
// are chosen once a step.
template <Lanes Real, int Count>
struct WalkState {
    std::array<ModelState<Real>, Count> model_states;
    std::array<Memory<Real>, Count> memories;
    std::array<Memory<Real>, Count> control_memories;
};

// A payoff that observes every date and draws no normals of its own.
template <class P>
concept Averaging = requires {
    P::normals();
    requires !std::is_same_v<decltype(&P::template observe<double>),
                             decltype(&PayoffDefaults::observe<double>)>;
};

// A model, a payoff and a control variate, with their constants for one position or one bump of it.
struct Walk {
    AnyModel model;
    AnyModel first_model;  // takes the `first_steps`, which theta's bumps lengthen or shorten
    AnyPayoff payoff;
    AnyControl control;
    ModelState<double> today;
    double weight;  // scales the payoff: this discount factor over the unbumped position's
    int substeps;   // steps from one date to the next
    int first_steps;
    int model_normals;
    int payoff_normals;
    bool logarithmic;
    bool controlled;

    template <Lanes Real, int Count>
    OPTMC_KERNEL void start(WalkState<Real, Count>& state) const {
        const Quote<Real> quote{all<Real>(today.model_price), logarithmic};
        Memory<Real> blank;
        for (int i = 0; i < most_remembered; ++i) blank[i] = Real{0};
        Memory<Real> memory = blank;
        visit_inline(payoff, [&](const auto& chosen) OPTMC_LAMBDA { chosen.start(memory, quote); });
        OPTMC_EACH_LANE_TYPE
        for (int i = 0; i < Count; ++i) {
            state.model_states[i] = {quote.model_price, all<Real>(today.variance)};
            state.memories[i] = memory;
            state.control_memories[i] = blank;
        }
    }

    // Takes one step. draws.for_model(j, i) is the model's normal j for vector i, and
    // draws.for_payoff(j, i) is the payoff's.
    template <Lanes Real, int Count, class Draws>
    OPTMC_KERNEL void advance(WalkState<Real, Count>& state, const Draws& draws, int step) const {
        std::array<Real, Count> from;
        std::array<Real, Count> variances;
        const AnyModel& dynamics = step < first_steps ? first_model : model;
        visit_inline(dynamics, [&]<class Chosen>(const Chosen& chosen) OPTMC_LAMBDA {
            static_assert(Chosen::normals <= most_model_normals);
            OPTMC_EACH_LANE_TYPE
            for (int i = 0; i < Count; ++i) {
                ModelNormals<Real> normals;
                for (int j = 0; j < Chosen::normals; ++j) normals[j] = draws.for_model(j, i);
                from[i] = state.model_states[i].model_price;
                variances[i] = chosen.advance(state.model_states[i], normals);
            }
        });

        const auto observe = [&](const auto& chosen, auto& memories) OPTMC_LAMBDA {
            OPTMC_EACH_LANE_TYPE
            for (int i = 0; i < Count; ++i) {
                Step<Real> move{{from[i], logarithmic},
                                {state.model_states[i].model_price, logarithmic},
                                variances[i],
                                {}};
                for (int j = 0; j < most_payoff_normals; ++j)
                    move.normals[j] = draws.for_payoff(j, i);
                chosen.observe(memories[i], move);
            }
        };
        const bool is_date = substeps == 1 || (step + 1) % substeps == 0;
        if (is_date || payoff_normals > 0) {
            visit_inline(payoff,
                         [&](const auto& chosen) OPTMC_LAMBDA { observe(chosen, state.memories); });
        }
        if (is_date && controlled) {
            visit_inline(control, [&](const auto& chosen)
                                      OPTMC_LAMBDA { observe(chosen, state.control_memories); });
        }
    }

    // A fast path for a lognormal model, an Averaging payoff and no control. It takes every step as
    // `advance` would, or returns false for any other walk. Its loop has no branches, which saves a
    // GPU a quarter of the time. next() gives a step's normals.
    template <Lanes Real, int Count, class Next>
    OPTMC_KERNEL bool run_branch_free(WalkState<Real, Count>& state, int steps, Next next) const {
        const auto* lognormal = std::get_if<Lognormal>(&model);
        if (lognormal == nullptr || controlled || first_steps > 0) return false;
        bool ran = false;
        visit_inline(payoff, [&]<class Chosen>(const Chosen chosen) OPTMC_LAMBDA {
            if constexpr (Averaging<Chosen>) {
                const Lognormal dynamics = *lognormal;
                for (int step = 0; step < steps; ++step) {
                    const auto normals = next();
                    OPTMC_EACH_LANE_TYPE
                    for (int i = 0; i < Count; ++i) {
                        const Real from = state.model_states[i].model_price;
                        const Real variance = dynamics.advance(state.model_states[i], {normals[i]});
                        chosen.observe(state.memories[i],
                                       {{from, true},
                                        {state.model_states[i].model_price, true},
                                        variance,
                                        {}});
                    }
                }
                ran = true;
            }
        });
        return ran;
    }

    template <Lanes Real, int Count>
    [[nodiscard]] OPTMC_KERNEL std::array<Real, Count> payoffs(
        const WalkState<Real, Count>& state) const {
        return settle(payoff, state, state.memories);
    }

    template <Lanes Real, int Count>
    [[nodiscard]] OPTMC_KERNEL std::array<Real, Count> controls(
        const WalkState<Real, Count>& state) const {
        return settle(control, state, state.control_memories);
    }

private:
    template <class Variant, Lanes Real, int Count, class Memories>
    [[nodiscard]] OPTMC_KERNEL std::array<Real, Count> settle(const Variant& which,
                                                              const WalkState<Real, Count>& state,
                                                              const Memories& memories) const {
        std::array<Real, Count> values;
        visit_inline(which, [&](const auto& chosen) OPTMC_LAMBDA {
            OPTMC_EACH_LANE_TYPE
            for (int i = 0; i < Count; ++i) {
                const Quote<Real> last{state.model_states[i].model_price, logarithmic};
                values[i] = chosen.settle(memories[i], last) * all<Real>(weight);
            }
        });
        return values;
    }
};

}  // namespace optmc
