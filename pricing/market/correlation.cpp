#include "pricing/market/correlation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "pricing/market/band.hpp"
#include "pricing/market/dot.hpp"

namespace optmc {
namespace {

constexpr double least_pivot = 1e-10;  // a residual variance below this is only rounding
constexpr double tolerance = 1e-8;     // the error allowed in a correlation

}  // namespace

std::optional<CholeskyFactor> cholesky(const std::vector<double>& matrix, std::size_t size) {
    CholeskyFactor factor{.order = std::vector<std::size_t>(size),
                          .rows = std::vector<std::vector<double>>(size)};
    auto& [order, rows, rank] = factor;
    std::iota(order.begin(), order.end(), 0);
    const auto unexplained = [&](std::size_t i, std::size_t j) {
        return matrix[factor.order[j] * size + factor.order[i]] -
               dot(factor.rows[i].data(), factor.rows[j].data(), factor.rank);
    };

    std::vector<double> left(size, 1);  // each row's variance that is not yet explained
    for (; rank < size; ++rank) {
        const auto pivot =
            std::max_element(left.begin() + static_cast<std::ptrdiff_t>(rank), left.end()) -
            left.begin();
        if (left[pivot] < least_pivot) break;
        std::swap(order[rank], order[pivot]);
        std::swap(rows[rank], rows[pivot]);
        std::swap(left[rank], left[pivot]);
        const double diagonal = std::sqrt(left[rank]);
        rows[rank].push_back(diagonal);
        for (std::size_t i = rank + 1; i < size; ++i) {
            rows[i].push_back(unexplained(i, rank) / diagonal);
            left[i] -= rows[i].back() * rows[i].back();
            if (left[i] < -tolerance) return std::nullopt;
        }
    }
    for (std::size_t i = rank; i < size; ++i) {
        for (std::size_t j = rank; j < i; ++j) {
            if (std::abs(unexplained(j, i)) > tolerance) return std::nullopt;
        }
    }
    return factor;
}

std::vector<double> banded(const CholeskyFactor& factor) {
    const int size = static_cast<int>(factor.rows.size());
    std::vector<double> weights;
    for (int first = (size - 1) / band_size * band_size; first >= 0; first -= band_size) {
        const int end = std::min(size, first + band_size);
        for (int normal = 0; normal < end; ++normal) {
            for (int row = first; row < first + band_size; ++row) {
                const bool has_it = row < end && normal < std::ssize(factor.rows[row]);
                weights.push_back(has_it ? factor.rows[row][normal] : 0);
            }
        }
    }
    return weights;
}

// Givens' rotations of pairs of columns change no dot product of two rows.
std::vector<std::vector<double>> triangle_of(const CholeskyFactor& factor) {
    const std::size_t size = factor.order.size();
    std::vector<std::vector<double>> rows(size);
    for (std::size_t k = 0; k < size; ++k) (rows[factor.order[k]] = factor.rows[k]).resize(size);
    for (std::size_t k = 0; k < size; ++k) {
        for (std::size_t j = k + 1; j < size; ++j) {
            const double a = rows[k][k];
            const double b = rows[k][j];
            const double length = std::sqrt(a * a + b * b);
            for (std::size_t i = k; b != 0 && length > 0 && i < size; ++i) {
                const double kept = (a * rows[i][k] + b * rows[i][j]) / length;
                rows[i][j] = (a * rows[i][j] - b * rows[i][k]) / length;
                rows[i][k] = kept;
            }
        }
        rows[k].resize(k + 1);
    }
    return rows;
}

// Cholesky's recursion, backwards.
std::vector<double> by_correlations(const std::vector<std::vector<double>>& triangle,
                                    std::vector<double> by_weights) {
    for (std::size_t i = triangle.size(); i-- > 0;) {
        double* const of_i = &by_weights[i * (i + 1) / 2];
        for (std::size_t j = i + 1; j-- > 0;) {
            double* const of_j = &by_weights[j * (j + 1) / 2];
            const double by_entry = of_i[j] / triangle[j][j] / (i == j ? 2 : 1);
            if (i != j) of_j[j] -= by_entry * triangle[i][j];
            for (std::size_t k = 0; k < j; ++k) {
                of_i[k] -= by_entry * triangle[j][k];
                of_j[k] -= by_entry * triangle[i][k];
            }
            of_i[j] = by_entry;
        }
    }
    return by_weights;
}

double correlation_of(const CholeskyFactor& factor, std::size_t one, std::size_t other) {
    const auto row_of = [&](std::size_t index) -> const std::vector<double>& {
        return factor.rows[std::ranges::find(factor.order, index) - factor.order.begin()];
    };
    const std::vector<double>& first = row_of(one);
    const std::vector<double>& second = row_of(other);
    return dot(first.data(), second.data(), std::min(first.size(), second.size()));
}

}  // namespace optmc
