// The factors of correlation matrices.
#include "pricing/market/correlation.hpp"

#include <cmath>
#include <numeric>
#include <random>

#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

// The dot products of random directions in so many dimensions.
std::vector<double> random_correlations(std::size_t size, std::size_t rank, std::mt19937& random) {
    std::vector<std::vector<double>> rows(size, std::vector<double>(rank));
    const auto dot = [&](std::size_t i, std::size_t j) {
        return std::inner_product(rows[i].begin(), rows[i].end(), rows[j].begin(), 0.0);
    };
    for (std::vector<double>& row : rows)
        std::ranges::generate(row, [&] { return std::normal_distribution{}(random); });
    std::vector<double> matrix;
    for (std::size_t i = 0; i < size * size; ++i) {
        const std::size_t one = i / size;
        const std::size_t other = i % size;
        matrix.push_back(dot(one, other) / std::sqrt(dot(one, one) * dot(other, other)));
    }
    return matrix;
}

TEST_CASE("a triangle in the matrix's own order keeps every correlation, at any rank") {
    std::mt19937 random(3);
    for (int trial = 0; trial < 200; ++trial) {
        const std::size_t size = 2 + random() % 3;
        const std::vector<double> matrix = random_correlations(size, 1 + random() % size, random);
        const auto rows = triangle_of(cholesky(matrix, size).value());
        CHECK(rows[0] == std::vector{rows[0][0]});
        CHECK(rows[0][0] == near(1, 1e-9));
        for (std::size_t i = 0; i < size; ++i) {
            for (std::size_t j = 0; j <= i; ++j) {
                CHECK(std::inner_product(rows[j].begin(), rows[j].end(), rows[i].begin(), 0.0) ==
                      near(matrix[i * size + j], 1e-8));
            }
        }
    }
}

}  // namespace
}  // namespace optmc::test
