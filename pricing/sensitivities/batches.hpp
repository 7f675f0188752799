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
    bool is_sobol = false;
    bool has_bands = false;

    // Fills in the row's figures. The error also allows for a bias of this share of the value.
    void estimate(const ByBatch& sums, double bias, Sensitivity& row) const;

private:
    [[nodiscard]] ByBatch paths_by_batch() const;
    [[nodiscard]] int first_joined(int batch) const {
        return joins_pairs ? batch - batch % 2 : batch;
    }
    [[nodiscard]] double bias_of_bands(const ByBatch& sums, const ByBatch& paths_in) const;
};

}  // namespace optmc
