// Cubic B-splines in k = ln(strike / forward), on knots that all the expiries share, and least
// squares over their coefficients.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

namespace optmc::smile {

using Coefficients = std::vector<double>;

// A linear function of four neighbouring coefficients.
struct Row {
    std::size_t first = 0;
    std::array<double, 4> weights{};

    [[nodiscard]] double of(const Coefficients& c) const {
        return weights[0] * c[first] + weights[1] * c[first + 1] + weights[2] * c[first + 2] +
               weights[3] * c[first + 3];
    }

    // The transpose of `of`.
    void add_to(Coefficients& c, double times) const {
        for (std::size_t i = 0; i < 4; ++i) c[first + i] += times * weights[i];
    }
};

// A spline's value at one k, and its first two derivatives.
struct Shape {
    double value = 0;
    double slope = 0;
    double bend = 0;
};

// The rows that give a spline's value and derivatives at one k.
struct Point {
    double k = 0;
    Row value, slope, bend, twist;

    [[nodiscard]] Shape of(const Coefficients& c) const {
        return {.value = value.of(c), .slope = slope.of(c), .bend = bend.of(c)};
    }
};

// The knots are an eighth of sqrt(core^2 + k^2) apart, so they resolve short and long expiries
// alike. Beyond `reach` a spline joins a constant, with two continuous derivatives. A spline whose
// coefficients are all above another's lies above it everywhere.
class Knots {
public:
    Knots(double core, double reach);

    [[nodiscard]] std::size_t size() const { return centres_.size(); }  // of the coefficients
    [[nodiscard]] const std::vector<double>& centres() const { return centres_; }
    [[nodiscard]] Point at(double k) const;

    // Each interval's start and middle in turn, and then the end of the last.
    [[nodiscard]] const std::vector<Point>& samples() const { return samples_; }

private:
    std::vector<double> centres_;
    std::vector<Point> samples_;
};

// Minimises a sum of weight (row.of(x) - target)^2, by the banded normal equations.
class LeastSquares {
public:
    explicit LeastSquares(std::size_t size) : band_(size), right_(size) {}

    void add(const Row& row, double target, double weight);
    void add(const LeastSquares& other, double weight);

    struct Solution {
        Coefficients x;
        double log_determinant;
    };
    [[nodiscard]] Solution solve() &&;

    // These solve for other right-hand sides. Call the first once, after the last `add`; it returns
    // the logarithm of the determinant.
    double eliminate();
    [[nodiscard]] Coefficients solve_for(Coefficients right) const;

private:
    std::vector<std::array<double, 4>> band_;     // [i][n] is the entry (i, i + n)
    std::vector<std::array<double, 4>> factors_;  // by which row i was taken from row i + n
    std::vector<double> right_;
};

}  // namespace optmc::smile
