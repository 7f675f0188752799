// Checks a correlation matrix, and factors it with the same bits everywhere.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace optmc {

// A pivoted Cholesky factor. Row k stands for the matrix's row order[k], and has min(k + 1, rank)
// entries. The dot product of two rows is their correlation.
struct CholeskyFactor {
    std::vector<std::size_t> order;
    std::vector<std::vector<double>> rows;
    std::size_t rank = 0;
};

// Factors a symmetric, row-major matrix with ones on its diagonal. Pivoting lets it be singular.
// Returns nullopt if it is not positive semidefinite.
std::optional<CholeskyFactor> cholesky(const std::vector<double>& matrix, std::size_t size);

// The factor's weights in the order in which correlate_in_place (band.hpp) reads them.
std::vector<double> banded(const CholeskyFactor& factor);

// The same correlations from a lower triangle whose rows are in the matrix's own order. Row k has
// k + 1 entries.
std::vector<std::vector<double>> triangle_of(const CholeskyFactor& factor);

// From the derivatives of something by the weights of a triangle of full rank, those by its
// correlations. Both are row by row, with entry (i, j) at i (i + 1) / 2 + j.
std::vector<double> by_correlations(const std::vector<std::vector<double>>& triangle,
                                    std::vector<double> by_weights);

// The correlation that a factor gives to two rows of its matrix.
double correlation_of(const CholeskyFactor& factor, std::size_t one, std::size_t other);

// Only for error messages, as its bits may differ from machine to machine.
double smallest_eigenvalue(const std::vector<double>& matrix, std::size_t size);

}  // namespace optmc
