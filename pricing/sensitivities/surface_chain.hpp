// The chain rule through a trade's vol surfaces: to their quotes, and to the inputs that move them.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "pricing/sensitivities/inputs.hpp"
#include "pricing/smile/slopes.hpp"

namespace optmc {

// Calls work(i) for each i below `count`, perhaps on several threads.
using ForEach =
    std::function<void(std::size_t count, const std::function<void(std::size_t)>& work)>;

// An input's move for a derivative, as a share of its size.
inline constexpr double nudge_share = 0x1p-20;

inline double nudge_of(const Input& input) {
    const double nudge = nudge_share * input.size;
    return nudge <= input.room_above ? nudge : -nudge;
}

class SurfaceChain {
public:
    // The inputs must outlive it.
    SurfaceChain(const TradeInputs& inputs, const ForEach& for_each);

    // With no figures: one for each input, and then the quotes'. Some inputs have no name.
    [[nodiscard]] std::vector<Sensitivity> rows() const;

    // The derivatives that come through one asset's local vols.
    struct ThroughLocalVols {
        smile::ByVariances by_variances;
        std::vector<double> by_quotes;
    };

    // Returns a derivative for each row. `by_inputs` holds the surfaces still, and `local` has an
    // element for each asset under local vol.
    [[nodiscard]] std::vector<double> complete(std::vector<double> by_inputs,
                                               std::span<const ThroughLocalVols> local) const;

private:
    // What an input does to an asset's surface: under local vol, or else to its Black vol.
    struct Effect {
        std::size_t input;
        std::size_t asset;
        smile::ByVariances change{};
        double of_black_vol = 0;
    };

    void find(Effect& effect) const;

    const TradeInputs& inputs_;
    bool is_local_;
    std::vector<Effect> effects_;
    std::vector<std::size_t> vol_inputs_;                 // each asset's `surface_vol`
    std::vector<std::vector<smile::QuoteSlope>> quotes_;  // by asset; under local vol, all of them
};

}  // namespace optmc
