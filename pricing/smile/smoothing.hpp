// One expiry's smile as a smoothing spline: it weighs the quotes against its own roughness.
#pragma once

#include <span>
#include <vector>

#include "pricing/smile/spline.hpp"

namespace optmc::smile {

// The quotes of X (forwards.hpp) at one expiry.
struct ExpiryQuotes {
    double years = 0;          // from today
    std::vector<double> ks{};  // rising
    std::vector<double> variances{};

    // The total variance near the money. One bad quote does not move it.
    [[nodiscard]] double level() const;
};

// One term of a sum of squares: weight (row.of(c) - target)^2.
struct Term {
    Row row;
    double target;
    double weight;
    bool follows_earlier = false;  // whether the target is the row of the earlier expiry's smile

    [[nodiscard]] double miss(const Coefficients& c) const { return row.of(c) - target; }
};

struct Smoothed {
    Coefficients smile;
    double noise;  // in the quotes, as a share of the vol, that the fit allowed for
};

class Smoother {
public:
    // `earlier` is the smile of the expiry before, or 0.
    Smoother(const Knots& knots, const ExpiryQuotes& quotes, const Coefficients& earlier);

    // The fit under the noise that is likeliest, given the quotes.
    [[nodiscard]] Smoothed likeliest() const;

    // The smoothest fit, from `from` down, that meets the quotes. If none does, its smile is empty.
    [[nodiscard]] Smoothed through_quotes(Smoothed from) const;

    // Weighs down the quotes that this smile misses by far more than it misses most.
    void discount_outliers(const Coefficients& smile);

    // The root mean square of the misses, as a share of the vol.
    [[nodiscard]] double misfit(const Coefficients& smile) const;

    [[nodiscard]] bool meets_quotes(const Coefficients& smile) const;  // each to 0.01 vol points
    [[nodiscard]] double roughness(const Coefficients& smile) const;

    // All that a fit minimises, the quotes' terms first.
    [[nodiscard]] std::vector<Term> terms(double noise) const;

    // The same, for small changes to a finished fit. One that meets its quotes follows them.
    [[nodiscard]] std::vector<Term> terms_around(const Coefficients& smile);

    [[nodiscard]] double level() const { return level_; }
    [[nodiscard]] double growth() const { return growth_; }  // of the level; always above 0

private:
    [[nodiscard]] LeastSquares equations_of(std::span<const Term> terms) const;
    [[nodiscard]] LeastSquares::Solution solve(double noise) const;

    const ExpiryQuotes& quotes_;
    double level_;
    double growth_;
    Coefficients start_;  // the earlier smile, raised to the level; the equations are for the rest
    std::vector<Term> trusted_;  // a term for each quote, before any is weighed down
    std::vector<Term> data_;
    std::vector<Term> roughness_;
    LeastSquares data_equations_;
    LeastSquares roughness_equations_;
};

double sum_of_squares(std::span<const Term> terms, const Coefficients& c);

}  // namespace optmc::smile
