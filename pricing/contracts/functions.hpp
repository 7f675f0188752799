// The language's exp, log and powers, with the numbers that each can take. Those of rng/math/ check
// nothing, and give nonsense for the rest.
#pragma once

#include <optional>

#include "pricing/program/traced.hpp"

namespace optmc::contracts {

// A result, which means nothing where it is not defined.
struct Partial {
    Traced number;
    Condition is_defined;
};

// Every test here fails for NaN.
class Functions {
public:
    explicit Functions(bool single_precision);

    [[nodiscard]] Condition can_divide_by(const Traced& x) const;
    [[nodiscard]] Condition has_logarithm(const Traced& x) const;
    [[nodiscard]] Condition has_exponential(const Traced& x) const;

    [[nodiscard]] Traced exponential(const Traced& x) const;

    // The operations of the first depend on the exponent, and those of the second do not.
    [[nodiscard]] Partial whole_power(const Traced& base, int exponent) const;
    [[nodiscard]] Partial power(const Traced& base, const Traced& exponent) const;

private:
    [[nodiscard]] Partial power_by_logarithm(const Traced& base, const Traced& exponent) const;

    double smallest_;  // the sizes of normal numbers
    double largest_;
    double largest_exponent_;
};

// The exponent, if it is whole and small enough for `whole_power`.
std::optional<int> whole_exponent(double exponent);

}  // namespace optmc::contracts
