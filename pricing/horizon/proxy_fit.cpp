// A linear trend by least squares, and then kernel ridge regression on what it leaves. The kernel's
// width and its ridge are those that best predict each point from the others.
#include "pricing/horizon/proxy_fit.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "pricing/market/band.hpp"
#include "pricing/market/dot.hpp"

namespace optmc {
namespace {

using Matrix = std::vector<std::vector<double>>;

double dot_of(std::span<const double> a, std::span<const double> b) {
    return dot(a.data(), b.data(), a.size());
}

// The inverse of a positive definite matrix, of which only the lower triangle is read.
class Inverse {
public:
    explicit Inverse(Matrix lower) : columns_(lower.size()) {
        const std::size_t size = lower.size();
        for (std::size_t i = 0; i < size; ++i) {
            for (std::size_t j = 0; j <= i; ++j) {
                const double left = lower[i][j] - dot(lower[i].data(), lower[j].data(), j);
                lower[i][j] = j < i ? left / lower[j][j] : sqrt(std::max(left, 1e-300));
            }
        }
        for (std::size_t j = 0; j < size; ++j) {
            std::vector<double>& column = columns_[j];
            column.resize(size);
            for (std::size_t i = j; i < size; ++i)
                column[i] = ((i == j ? 1 : 0) - dot(&lower[i][j], &column[j], i - j)) / lower[i][i];
        }
    }

    [[nodiscard]] double diagonal(std::size_t i) const { return dot_of(columns_[i], columns_[i]); }

    [[nodiscard]] std::vector<double> times(std::span<const double> vector) const {
        std::vector<double> half(vector.size());
        for (std::size_t j = 0; j < half.size(); ++j) {
            for (std::size_t i = j; i < half.size(); ++i) half[i] += columns_[j][i] * vector[j];
        }
        std::vector<double> product;
        for (const std::vector<double>& column : columns_) product.push_back(dot_of(column, half));
        return product;
    }

private:
    Matrix columns_;  // of the inverse of its Cholesky factor
};

struct Trend {
    double constant = 0;
    std::vector<double> slopes;
    std::vector<double> spreads;  // each input's root mean square
};

Trend trend_of(const Matrix& points, std::span<const double> values) {
    const std::size_t inputs = points[0].size();
    const auto count = static_cast<double>(points.size());
    Matrix columns(inputs + 1, std::vector<double>(points.size(), 1));
    Trend trend;
    for (std::size_t i = 0; i < inputs; ++i) {
        for (std::size_t k = 0; k < points.size(); ++k) columns[i][k] = points[k][i];
        trend.spreads.push_back(std::max(sqrt(dot_of(columns[i], columns[i]) / count), 1e-12));
        for (double& move : columns[i]) move /= trend.spreads[i];
    }
    Matrix normal(inputs + 1);
    std::vector<double> right;
    for (std::size_t i = 0; i <= inputs; ++i) {
        for (std::size_t j = 0; j <= i; ++j) normal[i].push_back(dot_of(columns[i], columns[j]));
        normal[i][i] += 1e-6 * count;  // as inputs may move as one
        right.push_back(dot_of(columns[i], values));
    }
    trend.slopes = Inverse(std::move(normal)).times(right);
    trend.constant = trend.slopes.back();
    trend.slopes.pop_back();
    for (std::size_t i = 0; i < inputs; ++i) trend.slopes[i] /= trend.spreads[i];
    return trend;
}

// Turns a point into coordinates in which the value bends about equally in every direction.
struct Metric {
    std::vector<double> scales;
    double per_trend = 0;

    Metric(const Trend& trend, const Matrix& points) {
        for (std::size_t i = 0; i < trend.slopes.size(); ++i)
            scales.push_back(std::abs(trend.slopes[i]) * trend.spreads[i]);
        const double most = std::max(std::ranges::max(scales), 1e-300);
        for (double& scale : scales) scale = sqrt(std::max(scale / most, 0.05));
        const double length = sqrt(dot_of(scales, scales));
        for (std::size_t i = 0; i < scales.size(); ++i) scales[i] /= length * trend.spreads[i];
        double square = 0;
        for (const auto& point : points)
            square += dot_of(trend.slopes, point) * dot_of(trend.slopes, point);
        per_trend = square > 0 ? 0.7 / sqrt(square / static_cast<double>(points.size())) : 0;
    }

    [[nodiscard]] std::vector<double> of(const Trend& trend, std::vector<double> point) const {
        const double along = per_trend * dot_of(trend.slopes, point);
        for (std::size_t i = 0; i < point.size(); ++i) point[i] *= scales[i];
        point.push_back(along);
        return point;
    }
};

struct Kernel {
    double width = 1;
    std::vector<double> weights{};
    double miss = std::numeric_limits<double>::infinity();
};

Kernel kernel_of(const Matrix& squares, std::span<const double> left, double width, double ridge) {
    Matrix matrix = squares;
    for (std::vector<double>& row : matrix) {
        for (double& cell : row) cell = 1 / sqrt(1 + cell / (width * width));
        row.back() += ridge;
    }
    const Inverse inverse(std::move(matrix));
    Kernel kernel{.width = width, .weights = inverse.times(left), .miss = 0};
    for (std::size_t i = 0; i < left.size(); ++i)
        kernel.miss += std::abs(kernel.weights[i] / inverse.diagonal(i));
    return kernel;
}

Kernel best_kernel(const Matrix& places, std::span<const double> left) {
    Matrix squares(places.size());
    for (std::size_t i = 0; i < places.size(); ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
            squares[i].push_back(std::max(dot_of(places[i], places[i]) +
                                              dot_of(places[j], places[j]) -
                                              2 * dot_of(places[i], places[j]),
                                          0.0));
        }
    }
    Kernel best{.weights = std::vector<double>(left.size())};
    for (const auto& [width, ridge] :
         {std::pair{1.0, 1e-3}, {2.0, 1e-3}, {2.0, 1e-5}, {4.0, 1e-4}, {4.0, 1e-6}, {8.0, 1e-6}}) {
        if (Kernel kernel = kernel_of(squares, left, width, ridge); kernel.miss < best.miss)
            best = std::move(kernel);
    }
    return best;
}

}  // namespace

std::vector<double> fit_proxy(std::span<const int> rows, const Matrix& points,
                              std::span<const double> values) {
    const Trend trend = trend_of(points, values);
    const Metric metric(trend, points);
    Matrix places;
    std::vector<double> left;
    for (std::size_t k = 0; k < points.size(); ++k) {
        places.push_back(metric.of(trend, points[k]));
        left.push_back(values[k] - trend.constant - dot_of(trend.slopes, points[k]));
    }
    Kernel kernel = best_kernel(places, left);

    const std::size_t bands = (points.size() + band_size - 1) / band_size;
    const double shrink = 1 / kernel.width;
    places.resize(bands * band_size, std::vector<double>(rows.size() + 1));
    kernel.weights.resize(places.size());
    std::vector<double> numbers{static_cast<double>(rows.size()), static_cast<double>(bands),
                                trend.constant, metric.per_trend * shrink};
    for (std::size_t i = 0; i < rows.size(); ++i)
        numbers.insert(numbers.end(),
                       {static_cast<double>(rows[i]), trend.slopes[i], metric.scales[i] * shrink});
    for (std::size_t first = 0; first < places.size(); first += band_size) {
        const auto add_band = [&](auto number_of) {
            for (std::size_t k = first; k < first + band_size; ++k) numbers.push_back(number_of(k));
        };
        add_band([&](std::size_t k) { return 1 + dot_of(places[k], places[k]) * shrink * shrink; });
        for (std::size_t i = 0; i < rows.size(); ++i) {
            add_band([&](std::size_t k) {
                return -2 * shrink * shrink *
                       (places[k][i] * metric.scales[i] +
                        places[k].back() * metric.per_trend * trend.slopes[i]);
            });
        }
        add_band([&](std::size_t k) { return kernel.weights[k]; });
    }
    return numbers;
}

}  // namespace optmc
