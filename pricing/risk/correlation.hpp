// Checks a correlation matrix, and factors it with the same bits everywhere.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace optmc {

// Row k, which is the matrix's row order[k], has min(k + 1, rank) entries, and the product of two
// rows is their correlation.
struct CholeskyFactor {
    std::vector<std::size_t> order;
    std::vector<std::vector<double>> rows;
    std::size_t rank = 0;
};

// For a symmetric matrix, row by row, with ones on its diagonal. Pivoting lets it be singular.
// Nothing if it is no correlation matrix.
std::optional<CholeskyFactor> cholesky(const std::vector<double>& matrix, std::size_t size);

// For messages only: its bits may differ from machine to machine.
double smallest_eigenvalue(const std::vector<double>& matrix, std::size_t size);

}  // namespace optmc
