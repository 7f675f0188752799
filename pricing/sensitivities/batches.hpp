// A figure and its standard error, from its sums over the batches of a reverse pass.
#pragma once

#include <array>
#include <cstdint>

#include "optmc/result.hpp"
#include "pricing/adjoint/slots.hpp"

namespace optmc {

using ByBatch = std::array<double, adjoint::batches>;

// Path p is in the batch (p >> shift) % 32.
struct Batching {
    std::uint64_t paths = 0;
    int shift = 0;

    [[nodiscard]] double paths_in(int batch) const;

    // Fills in the row's figures. The error also allows for a bias of this share of the value.
    void estimate(const ByBatch& sums, double bias, Sensitivity& row) const;
};

}  // namespace optmc
