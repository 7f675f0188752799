// One closed form as a function of its underlying's move, with the same bits everywhere. Most
// contracts are one leg; under Merton's model there is one for each number of jumps.
#pragma once

#include <cstdint>
#include <numbers>

#include "rng/math/normal.hpp"

namespace optmc {

// In a scenario the spot is multiplied by `growth`, which is 2^move.
struct alignas(16) Leg {
    // Each kind's value. Here d = slope * move + `intercept` for the two Black kinds, and slope *
    // growth + `intercept` for the others.
    enum Kind : int {
        black,              // asset growth N(d + gap) - cash N(d)
        black_digital,      // cash N(d)
        normal,             // cash (d N(d) + n(d))
        normal_digital,     // cash N(d)
        linear,             // d
        intrinsic,          // max(d, 0)
        intrinsic_digital,  // cash where d > 0
        listed,             // move, which in this row is the value itself
        table,              // these three are not formulas: see value_table.hpp and proxy.hpp
        barrier_table,
        proxy,
    };

    Kind kind = linear;
    int row = 0;  // which of a scenario's moves it depends on
    double slope = 0;
    double intercept = 0;
    double gap = 0;
    double asset = 0;
    double cash = 0;
    double today = 0;  // the loss is this less the leg's value at the horizon
    double size = 0;   // the net quantity held

    // The rest serve only a book that is not plain (see RiskView). A row of -1 does not move.
    int vol_row = -1;
    int pair_row = -1;        // of the exchange rate by which its value is converted,
    int pair_sign = 1;        // which grows by 2^(pair_sign * that move)
    std::uint32_t first = 0;  // where its table or its proxy begins in RiskView::tables
    double leverage = 1;      // the spot, over the spot less its cash dividends
    double jump_share = 0;    // the share of its variance that comes from jumps, and does not move
    int simple_run = 0;       // how many legs from this one on are simple, and have its rows

    // Below this total vol, an option's time value is less than this share of its strike.
    static constexpr double least_vol = 1e-14;

    // A call (sign +1) or put (-1) that exchanges amounts now worth `asset` and `cash`, whose ratio
    // has the logarithm `log_moneyness`. A put is a call with every sign changed.
    static Leg lognormal(double sign, double asset, double cash, double log_moneyness,
                         double total_vol) {
        if (total_vol < least_vol) {
            return {.kind = intrinsic, .slope = sign * asset, .intercept = -sign * cash};
        }
        return {
            .kind = black,
            .slope = sign * std::numbers::ln2 / total_vol,
            .intercept = sign * (log_moneyness / total_vol - total_vol / 2) + 0.0,  // d is never -0
            .gap = sign * total_vol,
            .asset = sign * asset,
            .cash = sign * cash};
    }

    // The two densities are in the ratio of the two amounts, so one exponential serves both.
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real black_value(const Real& d1, const Real& d2,
                                                const Real& growth) const {
        const Real t2 = normal_distance(d2);
        const auto [above1, below1] = mills_ratio(normal_distance(d1));
        const auto [above2, below2] = mills_ratio(t2);
        const Real tails =
            fma(times_sign_of(above2, d2), below1, -times_sign_of(above1, d1) * below2);
        const Real certain = select(d1 >= Real{0}, all<Real>(asset) * growth, Real{0}) -
                             select(d2 >= Real{0}, all<Real>(cash), Real{0});
        return fma(all<Real>(cash) * bell(t2), moderate_quotient(tails, below1 * below2), certain);
    }

    // For any formula but Black's. `width` is the factor by which the total vol has grown.
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real other_value(const Real& d, const Real& width) const {
        if (kind == linear) return d;
        if (kind == intrinsic) return max(d, Real{0});
        if (kind == intrinsic_digital) return select(d > Real{0}, all<Real>(cash), Real{0});
        const Real odds = upper_tail(-d);
        if (kind != normal) return all<Real>(cash) * odds;
        const Real density =
            bell(normal_distance(d)) * all<Real>(std::numbers::inv_sqrtpi / std::numbers::sqrt2);
        return all<Real>(cash) * width * fma(d, odds, density);
    }

    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real value(const Real& move, const Real& growth) const {
        if (kind == black) {
            const Real d2 = fma(all<Real>(slope), move, all<Real>(intercept));
            return black_value(d2 + all<Real>(gap), d2, growth);
        }
        return other_value(
            fma(all<Real>(slope), kind == black_digital ? move : growth, all<Real>(intercept)),
            Real{1});
    }

    [[nodiscard]] bool is_simple() const {
        return kind == black && leverage == 1 && jump_share == 0;
    }

    [[nodiscard]] OPTMC_KERNEL bool has_rows_of(const Leg& other) const {
        return row == other.row && vol_row == other.vol_row && pair_row == other.pair_row &&
               pair_sign == other.pair_sign;
    }

    // Black's formula with a vol that is multiplied by twice `half_ratio`.
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real simple_value(const Real& move, const Real& growth,
                                                 const Real& half_ratio,
                                                 const Real& per_ratio) const {
        const Real middle =
            fma(all<Real>(slope), move, all<Real>(fma(gap, 0.5, intercept))) * per_ratio;
        return black_value(fma(all<Real>(gap), half_ratio, middle),
                           fma(all<Real>(-gap), half_ratio, middle), growth);
    }

    // Any formula with dividends, and a vol that is multiplied by `ratio`.
    template <Lanes Real>
    [[nodiscard]] OPTMC_KERNEL Real value(Real move, Real growth, Real ratio,
                                          Real per_ratio) const {
        if (leverage != 1) {
            growth = max(fma(growth - 1, all<Real>(leverage), Real{1}), all<Real>(1e-6));
            move = ln(growth) * all<Real>(std::numbers::log2e);
        }
        if (jump_share != 0) {
            ratio = sqrt(fma(ratio * ratio, all<Real>(1 - jump_share), all<Real>(jump_share)));
            per_ratio = Real{1} / ratio;
        }
        const Real half = all<Real>(gap / 2);
        if (kind == black) return simple_value(move, growth, ratio * Real{0.5}, per_ratio);
        const Real middle = fma(all<Real>(slope), kind == black_digital ? move : growth,
                                all<Real>(intercept + gap / 2));
        return other_value(kind < linear ? fma(-half, ratio, middle * per_ratio) : middle, ratio);
    }

    [[nodiscard]] double value_now() const { return value(0.0, 1.0); }
};

}  // namespace optmc
