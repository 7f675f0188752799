// Dupire's (1994) local vol, by Euler's steps in the logarithm. Each step is a lognormal one at the
// vol of its starting point, so the forward is exact. pricing/trades/local_steps.hpp makes them.
#pragma once

#include <numbers>
#include <optional>

#include "pricing/paths/path.hpp"
#include "pricing/program/recorder.hpp"

namespace optmc {

struct LocalVol {
    static constexpr int normals = 1;
    static constexpr bool logarithmic = true;

    WholeCell vols;  // in the table, as a function of scale * the model price + offset
    double scale;
    double offset;
    double root_step;  // times a vol, it gives the standard deviation of the model price's move
    std::optional<double> growth;  // of the model price, unless it is added after several steps
    std::int32_t label = Traced::no_label;  // of `root_step`

    Traced advance(ModelState<Traced>& state, const ModelNormals<Traced>& z) const {
        const Traced node = fma(state.model_price, all<Traced>(scale), all<Traced>(offset));
        const Traced deviation =
            Recorder::of(node).lookup(node, vols) * Traced::constant(root_step, label);
        const Traced shock = fma(deviation, -std::numbers::ln2 / 2, z[0]);
        state.model_price = fma(deviation, shock, state.model_price);
        if (growth) state.model_price = state.model_price + all<Traced>(*growth);
        return deviation * deviation;
    }

    friend bool operator==(const LocalVol&, const LocalVol&) = default;
};

}  // namespace optmc
