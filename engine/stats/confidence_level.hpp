// A confidence level, and the ranks that it picks among n values.
#pragma once

#include <cstdint>

namespace optmc {

inline constexpr double z_95 = 1.959963984540054;  // half a 95% interval, in standard errors

// A quantile's rank and its interval's, where the smallest value has rank 1. The interval's ends
// may fall outside 1 to n.
struct QuantileRanks {
    std::int64_t lower = 0;
    std::int64_t quantile = 0;
    std::int64_t upper = 0;
};

class ConfidenceLevel {
public:
    // Reads `confidence`, in [1e-9, 1), as its shortest decimal: 0.95 is exactly 95/100.
    explicit ConfidenceLevel(double confidence);

    [[nodiscard]] double confidence() const { return confidence_; }
    [[nodiscard]] double tail_share() const;  // 1 - confidence

    // Returns the rank ceil(confidence n), and the ends of its distribution-free 95% interval.
    [[nodiscard]] QuantileRanks ranks(std::uint64_t n) const;

    // The standard deviation of the number of values, out of n, below the true quantile.
    [[nodiscard]] double rank_deviation(std::uint64_t n) const;

private:
    using Wide = __uint128_t;

    double confidence_;
    Wide numerator_ = 0;
    Wide denominator_ = 1;
};

}  // namespace optmc
