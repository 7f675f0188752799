// A figure and its standard error, from its sums over the batches of a reverse pass.
#pragma once

#include <array>
#include <cstdint>

#include "optmc/result.hpp"
#include "pricing/adjoint/slots.hpp"

namespace optmc {

using ByBatch = std::array<double, adjoint::batches>;

// The paths are dealt to the batches in turn, `run` at a time.
struct Batching {
    std::uint64_t paths = 0;
    int run = 1;
    bool joins_pairs = false;  // of batches, which then hold whole antithetic pairs

    // Fills in the row's figures. The error also allows for a bias of this share of the value.
    void estimate(const ByBatch& sums, double bias, Sensitivity& row) const;

private:
    [[nodiscard]] double paths_in(int batch) const;
};

}  // namespace optmc
