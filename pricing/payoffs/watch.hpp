// The base of barriers and lookbacks: tracks the model price's maximum or minimum from today on.
#pragma once

#include "pricing/paths/path.hpp"
#include "rng/math/normal.hpp"

namespace optmc {

// The memory is the largest value so far of side * the model price.
struct Watch : PayoffDefaults {
    double side;  // +1 for the maximum, -1 for the minimum
    bool continuous;

    static Watch towards(double side, const Position& position) {
        return {{}, side, position.monitoring == Monitoring::continuous};
    }

    [[nodiscard]] bool is_continuous() const { return continuous; }

    template <Lanes Real>
    [[nodiscard]] Real start(const Quote<Real>& today) const {
        return today.model_price * all<Real>(side);
    }

    template <Lanes Real>
    [[nodiscard]] Real observe(const Real& farthest, const Quote<Real>& now) const {
        return continuous ? farthest : max(farthest, now.model_price * all<Real>(side));
    }

    // A Brownian bridge from a to b peaks at (a + b + sqrt((b - a)^2 - 2 variance ln U)) / 2.
    template <Lanes Real>
    [[nodiscard]] Real peak(const Step<Real>& step, const Real& normal) const {
        const Real a = step.from.model_price * all<Real>(side);
        const Real b = step.to.model_price * all<Real>(side);
        const Real room = step.variance * magnitude(ln(upper_tail(normal)));
        return (a + b + sqrt(fma(b - a, b - a, room + room))) * Real{0.5};
    }

    template <Lanes Real>
    [[nodiscard]] Real watch(const Real& farthest, const Step<Real>& step,
                             const Real& normal) const {
        return max(farthest, peak(step, normal));
    }
};

}  // namespace optmc
