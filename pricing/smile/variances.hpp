// The total variance of X (forwards.hpp) at every strike and time, and its Black vols.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "pricing/market/forwards.hpp"
#include "pricing/smile/spline.hpp"

namespace optmc::smile {

// The price at one time is pure X + dividends. An option on it is one on X, at the strike
// exp(k) = (strike - dividends) / pure, and with another vol unless there are no dividends.
struct PriceOfX {
    double pure = 0;
    double dividends = 0;

    PriceOfX(const Forwards& forwards, double time);

    [[nodiscard]] double forward() const { return pure + dividends; }
    [[nodiscard]] double k_of(double strike) const;  // for a strike above the dividends
    [[nodiscard]] double strike_of(double k) const;

    // An option struck at or below the dividends has no time value, and so takes this strike's vol.
    [[nodiscard]] double with_time_value(double strike) const;

    // Total vols that give one option the same price. X has none if the price is beyond its bound.
    [[nodiscard]] std::optional<double> total_vol_of_x(double strike, double black_total_vol) const;
    [[nodiscard]] double black_total_vol(double strike, double total_vol_of_x) const;
};

struct Smile {
    double time;
    PriceOfX price;
    double lowest_k;  // of its quotes
    double highest_k;
    Coefficients variance;
};

// At a fixed k the total variance is linear in time, from 0 today and between the smiles.
struct Variances {
    std::shared_ptr<const Knots> knots;
    Forwards forwards;
    std::vector<Smile> smiles;
    double later_rate = 0;  // the variance that every strike gains in a year, after the last smile

    // The first smile at or after the time, or the number of smiles.
    [[nodiscard]] std::size_t next_smile(double time) const;

    struct Growing {
        Shape shape;
        double rate;  // dw/dt
    };
    [[nodiscard]] Growing at(double k, double time) const;
    [[nodiscard]] double black_vol(double time, double strike) const;

    // See FittedSurface::moved.
    [[nodiscard]] Variances moved(const Forwards& to, double vol_shift) const;
};

}  // namespace optmc::smile
