#include "pricing/smile/spline.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "rng/math/log.hpp"

namespace optmc::smile {
namespace {

using Cubic = std::array<double, 4>;  // by rising powers of the distance from an interval's start

// The four B-splines that are not 0 from knots[2] to knots[3], by Cox and de Boor's recursion.
std::array<Cubic, 4> pieces_of(std::span<const double> knots) {
    std::array<Cubic, 4> pieces{Cubic{1}};
    for (std::size_t degree = 1; degree < 4; ++degree) {
        std::array<Cubic, 4> raised{};
        for (std::size_t i = 0; i < degree; ++i) {
            const double low = knots[3 + i - degree] - knots[2];
            const double high = knots[3 + i] - knots[2];
            for (std::size_t power = 0; power < degree; ++power) {
                const double term = pieces[i][power] / (high - low);
                raised[i][power] += high * term;
                raised[i][power + 1] -= term;
                raised[i + 1][power] -= low * term;
                raised[i + 1][power + 1] += term;
            }
        }
        pieces = raised;
    }
    return pieces;
}

// Taylor's series, which is exact within an interval.
Point stepped(const Point& from, double k) {
    const double x = k - from.k;
    Point point = from;
    point.k = k;
    for (std::size_t i = 0; i < 4; ++i) {
        const double bend = from.bend.weights[i];
        const double twist = x * from.twist.weights[i];
        point.value.weights[i] += x * (from.slope.weights[i] + x * (bend + twist * (1.0 / 3)) / 2);
        point.slope.weights[i] += x * (bend + twist / 2);
        point.bend.weights[i] += twist;
    }
    return point;
}

}  // namespace

Knots::Knots(double core, double reach) {
    std::vector<double> knots{0};
    for (int beyond = 0; beyond != 4;) {
        knots.push_back(knots.back() + std::sqrt(core * core + knots.back() * knots.back()) / 8);
        if (knots.back() > reach) ++beyond;
    }
    const std::vector<double> upper = knots;
    knots.insert(knots.begin(), upper.rbegin(), upper.rend() - 1);
    for (std::size_t i = 0; i + 1 < upper.size(); ++i) knots[i] = -knots[i];
    centres_.assign(knots.begin() + 3, knots.end() - 3);

    // The B-splines past each end share the end's coefficient, which makes the spline level off.
    const auto index = [&](std::size_t plus_two, std::size_t most) {
        return std::clamp<std::size_t>(plus_two, 2, most + 2) - 2;
    };
    for (std::size_t interval = 0; interval <= size(); ++interval) {
        const auto pieces = pieces_of(std::span{knots}.subspan(interval, 6));
        const Row none{.first = index(interval, size() - 4)};
        Point start{knots[interval + 2], none, none, none, none};
        for (std::size_t i = 0; i < 4; ++i) {
            const std::size_t place = index(interval + i, size() - 1) - none.first;
            start.value.weights[place] += pieces[i][0];
            start.slope.weights[place] += pieces[i][1];
            start.bend.weights[place] += 2 * pieces[i][2];
            start.twist.weights[place] += 6 * pieces[i][3];
        }
        const double end = knots[interval + 3];
        samples_.push_back(start);
        samples_.push_back(stepped(start, (start.k + end) / 2));
        if (interval == size()) samples_.push_back(stepped(start, end));
    }
}

Point Knots::at(double k) const {
    const auto interval = std::ranges::upper_bound(centres_, k) - centres_.begin();
    Point point = stepped(samples_[2 * static_cast<std::size_t>(interval)],
                          std::clamp(k, samples_.front().k, samples_.back().k));
    point.k = k;
    return point;
}

void LeastSquares::add(const Row& row, double target, double weight) {
    for (std::size_t i = 0; i < 4; ++i) {
        const double weighted = weight * row.weights[i];
        right_[row.first + i] += weighted * target;
        for (std::size_t j = i; j < 4; ++j)
            band_[row.first + i][j - i] += weighted * row.weights[j];
    }
}

void LeastSquares::add(const LeastSquares& other, double weight) {
    for (std::size_t i = 0; i < band_.size(); ++i) {
        right_[i] += weight * other.right_[i];
        for (std::size_t n = 0; n < 4; ++n) band_[i][n] += weight * other.band_[i][n];
    }
}

// Gaussian elimination. A pivot that rounding has eaten is held at the size of that rounding.
double LeastSquares::eliminate() {
    const std::size_t size = band_.size();
    std::vector<double> least(size);
    for (std::size_t i = 0; i < size; ++i) least[i] = 1e-15 * band_[i][0];
    factors_.resize(size);
    double log_determinant = 0;
    for (std::size_t i = 0; i < size; ++i) {
        const double pivot = band_[i][0] = std::max(band_[i][0], least[i]);
        log_determinant += ln(pivot);
        for (std::size_t n = 1; n < 4 && i + n < size; ++n) {
            const double factor = factors_[i][n] = band_[i][n] / pivot;
            for (std::size_t m = n; m < 4; ++m) band_[i + n][m - n] -= factor * band_[i][m];
        }
    }
    return log_determinant;
}

Coefficients LeastSquares::solve_for(Coefficients right) const {
    const std::size_t size = band_.size();
    for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t n = 1; n < 4 && i + n < size; ++n)
            right[i + n] -= factors_[i][n] * right[i];
    }
    for (std::size_t i = size; i-- > 0;) {
        for (std::size_t n = 1; n < 4 && i + n < size; ++n) right[i] -= band_[i][n] * right[i + n];
        right[i] /= band_[i][0];
    }
    return right;
}

LeastSquares::Solution LeastSquares::solve() && {
    const double log_determinant = eliminate();
    return {.x = solve_for(std::move(right_)), .log_determinant = log_determinant};
}

}  // namespace optmc::smile
