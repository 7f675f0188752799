// The base of barriers and lookbacks: tracks the model price's maximum or minimum from today on.
#pragma once

#include "pricing/paths/path.hpp"
#include "rng/math/normal.hpp"

namespace optmc {

// memory[0] holds the largest value so far of side * the model price.
struct Watch : PayoffDefaults {
    double side;  // +1 for the maximum, -1 for the minimum
    bool continuous;

    static Watch towards(double side, const Position& position) {
        return {{}, side, position.monitoring == Monitoring::continuous};
    }

    [[nodiscard]] int normals() const { return continuous ? 1 : 0; }

    template <Lanes Real>
    OPTMC_KERNEL void start(Memory<Real>& farthest, const Quote<Real>& today) const {
        farthest[0] = today.model_price * all<Real>(side);
    }

    // A Brownian bridge from a to b peaks at (a + b + sqrt((b - a)^2 - 2 variance ln U)) / 2.
    template <Lanes Real>
    OPTMC_KERNEL void observe(Memory<Real>& farthest, const Step<Real>& step) const {
        const Real a = step.from.model_price * all<Real>(side);
        const Real b = step.to.model_price * all<Real>(side);
        Real peak = b;
        if (continuous) {
            const Real room = step.variance * magnitude(ln(upper_tail(step.normals[0])));
            peak = (a + b + sqrt(fma(b - a, b - a, room + room))) * Real{0.5};
        }
        farthest[0] = max(farthest[0], peak);
    }
};

}  // namespace optmc
