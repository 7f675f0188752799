// A rate or a yield as a function of time: flat, or from a curve.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "optmc/market.hpp"

namespace optmc {

class Rates {
public:
    explicit Rates(double flat = 0) : shift_(flat) {}

    // Throws InputError for a curve with no pillar, or with one that is out of range or order.
    explicit Rates(const Curve& curve);

    // The integral of the forward rate from today, which is minus the log of the discount factor.
    // Before today the first forward rate goes on.
    [[nodiscard]] double integral(double time) const;

    // At a time of 0 it is the first forward rate.
    [[nodiscard]] double zero_rate(double time) const;

    [[nodiscard]] bool is_flat() const { return pillars_ == nullptr; }
    [[nodiscard]] std::span<const double> pillar_times() const;
    [[nodiscard]] Rates shifted(double by) const;
    [[nodiscard]] Rates with_pillar_shifted(std::size_t pillar, double by) const;  // its zero rate

    // Whether both are copies of one curve.
    [[nodiscard]] bool has_curve_of(const Rates& other) const {
        return !is_flat() && pillars_ == other.pillars_;
    }

private:
    struct Pillars {
        std::vector<double> times;  // both begin with today's 0
        std::vector<double> integrals;
    };

    std::shared_ptr<const Pillars> pillars_;
    double shift_ = 0;
};

}  // namespace optmc
