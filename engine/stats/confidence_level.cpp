#include "engine/stats/confidence_level.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace optmc {

ConfidenceLevel::ConfidenceLevel(double confidence) : confidence_(confidence) {
    std::array<char, 40> text{};
    const char* end =
        std::to_chars(text.begin(), text.end(), confidence, std::chars_format::fixed).ptr;
    for (const char* digit = text.data() + 2; digit < end; ++digit) {  // after the "0."
        numerator_ = numerator_ * 10 + (*digit - '0');
        denominator_ *= 10;
    }
}

double ConfidenceLevel::tail_share() const {
    return static_cast<double>(denominator_ - numerator_) / static_cast<double>(denominator_);
}

double ConfidenceLevel::rank_deviation(std::uint64_t n) const {
    return std::sqrt(static_cast<double>(n) * confidence_ * tail_share());
}

// The number of values below the true quantile is binomial. The interval is its normal
// approximation, with the half for continuity, rounded outwards.
QuantileRanks ConfidenceLevel::ranks(std::uint64_t n) const {
    const double centre = static_cast<double>(n) * confidence_ + 0.5;
    const double reach = z_95 * rank_deviation(n);
    return {
        .lower = static_cast<std::int64_t>(std::floor(centre - reach)),
        .quantile = static_cast<std::int64_t>((numerator_ * n + denominator_ - 1) / denominator_),
        .upper = static_cast<std::int64_t>(std::ceil(centre + reach))};
}

}  // namespace optmc
