// Heston's (1993) model, by Andersen's (2008) quadratic-exponential scheme with the martingale
// correction. The names m, psi, K2, K3 and A are his; the variance's integral is by trapezoids.
//
//   ln S' = ln S + carry dt + K2 (V' - m) - K3 (V + m) / 2 - C + sqrt(K3 (V + V')) Z
//
// where C = ln E[exp(A (V' - m))] makes the discounted price a martingale. Written about m like
// this, no large terms cancel as xi goes to 0.
#pragma once

#include <numbers>

#include "pricing/paths/path.hpp"
#include "rng/math/normal.hpp"

namespace optmc {

struct Heston {
    static constexpr int normals = 2;
    static constexpr bool logarithmic = true;

    double mean_slope;  // m = mean_slope V + mean_base
    double mean_base;
    double noise_slope;  // the variance of V' = noise_slope V + noise_base
    double noise_base;
    double k2;
    double k3;
    double growth;  // carry dt
    double half_step;

    static Heston of(const Position& position, const Frame& frame) {
        const double dt = frame.step_years;
        const double xi = max(position.xi, 1e-9);
        const double span = dt * mean_decay(position.kappa * dt);
        const double pull = position.kappa * span;  // 1 - exp(-kappa dt)
        return {.mean_slope = 1 - pull,
                .mean_base = max(position.theta * pull, 1e-18),  // so that m is never 0
                .noise_slope = xi * xi * (1 - pull) * span,
                .noise_base = xi * xi * position.theta * pull * span / 2,
                .k2 = position.rho / xi * (1 + position.kappa * dt / 2) - dt / 4,
                .k3 = (1 - position.rho * position.rho) * dt / 2,
                .growth = frame.carry * dt,
                .half_step = dt / 2};
    }

    static double total_vol(const Position& position) {
        const double weight = mean_decay(position.kappa * position.maturity);
        return sqrt((weight * position.v0 + (1 - weight) * position.theta) * position.maturity);
    }

    template <Lanes Real>
    struct VarianceMove {
        Real surprise;    // V' - m
        Real correction;  // C
    };

    // Andersen's branch for psi up to 3/2: V' = m (sqrt(1 - q) + sqrt(q) z)^2.
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL VarianceMove<Real> quadratic(const Real& m, const Real& psi,
                                                            const Real& z) const {
        const Real r = sqrt(fma(psi, Real{-0.5}, Real{1}));
        const Real q = psi / fma(r, Real{2}, Real{2});  // 1 - r
        const Real am = all<Real>(k2 + k3 / 2) * m;
        const Real w = (am + am) * q;
        const Real rest = Real{1} - w;
        return {.surprise = m * fma(sqrt(r * q), z + z, q * fma(z, z, Real{-1})),
                .correction = fma(ln(rest), Real{-0.5}, w * (am - Real{0.5}) / rest)};
    }

    // His branch for larger psi: V' is either 0 or exponentially distributed.
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL VarianceMove<Real> exponential(const Real& m, const Real& psi,
                                                              const Real& z) const {
        const Real odds = fma(psi, Real{0.5}, Real{0.5});  // 1 / P(V' > 0)
        const Real am = all<Real>(k2 + k3 / 2) * m;
        const Real next = m * odds * max(-ln(upper_tail(z) * odds), Real{0});
        return {.surprise = next - m, .correction = ln(Real{1} + am / (Real{1} - am * odds)) - am};
    }

    template <Lanes Real>
    OPTMC_KERNEL Real advance(ModelState<Real>& state, const ModelNormals<Real>& z) const {
        using std::numbers::log2e;
        const Real v = state.variance;
        const Real m = fma(v, all<Real>(mean_slope), all<Real>(mean_base));
        const Real psi = fma(v, all<Real>(noise_slope), all<Real>(noise_base)) / (m * m);

        const VarianceMove<Real> move =
            replace_where(psi > Real{1.5}, quadratic(m, min(psi, Real{1.5}), z[1]),
                          [&]() OPTMC_LAMBDA { return exponential(m, psi, z[1]); });
        state.variance = max(m + move.surprise, Real{0});

        const Real both = v + state.variance;
        const Real drift = fma(all<Real>(-k3 / 2), v + m, all<Real>(growth) - move.correction);
        const Real change =
            fma(sqrt(all<Real>(k3) * both), z[0], fma(all<Real>(k2), move.surprise, drift));
        // The floor keeps the log price within exp2's domain.
        state.model_price = max(fma(change, all<Real>(log2e), state.model_price), Real{-1e6});
        return both * all<Real>(half_step * log2e * log2e);
    }
};

}  // namespace optmc
