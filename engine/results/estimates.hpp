// Computes means and standard errors from the sums of an item's channels.
#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "engine/devices/task.hpp"
#include "engine/problems/job.hpp"

namespace optmc {

// With fewer effective paths than this, a standard error is itself mostly noise.
inline constexpr double least_effective_paths = 25;

// Of k paths that are expected, a sample may hold none. With this many as its error, being 5 errors
// off then takes k = 20, and has a chance of 2e-9.
inline constexpr double missing_paths = 4;

// The sample statistics of one channel, in simulated units.
struct Sample {
    std::uint64_t paths = 0;
    double mean = 0;
    double variance = 0;  // 0 for one path
};

// A price or a Greek with its standard error, in money.
struct Estimate {
    double value = 0;
    std::optional<double> std_error{};  // empty if there are too few paths
};

// One item's row in the tallies, with all that is needed to read it.
struct Evidence {
    const Job& job;
    const Prepared& prepared;
    const Subject& subject;
    const Tallies& tallies;
    std::size_t row;
    mutable std::optional<Sample>
        payoff_sample{};  // kept, as a valuation asks for it several times

    [[nodiscard]] Sample sample(std::size_t channel) const;

    // Roughly how many paths the price's error rests on: (sum x)^2 / sum x^2. For a binary outcome
    // it is at most the number of paths that pay 0. A contract's outcome has no natural 0, so for
    // it this is how many of the largest deviation from the mean would make up the whole variance.
    [[nodiscard]] double effective_paths() const;

    // Raises the price's error, in simulated units, if paths not yet drawn could exceed it.
    [[nodiscard]] double with_unseen_paths(double error) const;

    [[nodiscard]] Estimate price() const;
    [[nodiscard]] Estimate greek(const Estimator& estimator) const;

    // Half the width of a 95% interval, in standard errors.
    [[nodiscard]] double interval_errors() const;

private:
    using ScrambleMeans = std::array<double, sobol_scrambles>;

    [[nodiscard]] ScrambleMeans scramble_means(std::size_t channel) const;
    [[nodiscard]] std::optional<double> error(double variance, const ScrambleMeans& means,
                                              int fitted) const;
};

}  // namespace optmc
