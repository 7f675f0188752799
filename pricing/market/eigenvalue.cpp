// Computes the eigenvalue for an error message. It is alone here because Eigen is slow to compile.
#include <Eigen/Eigenvalues>

#include "pricing/market/correlation.hpp"

namespace optmc {

double smallest_eigenvalue(const std::vector<double>& matrix, std::size_t size) {
    const auto n = static_cast<Eigen::Index>(size);
    const Eigen::Tridiagonalization<Eigen::MatrixXd> reduced(
        Eigen::MatrixXd::Map(matrix.data(), n, n));
    Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
    solver.computeFromTridiagonal(reduced.diagonal(), reduced.subDiagonal(),
                                  Eigen::EigenvaluesOnly);
    return solver.eigenvalues()[0];
}

}  // namespace optmc
