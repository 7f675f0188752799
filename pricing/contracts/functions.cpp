#include "pricing/contracts/functions.hpp"

#include <cmath>
#include <limits>
#include <numbers>

#include "pricing/program/recorder.hpp"

namespace optmc::contracts {

Functions::Functions(bool single_precision)
    : smallest_(single_precision ? std::numeric_limits<float>::min()
                                 : std::numeric_limits<double>::min()),
      largest_(single_precision ? std::numeric_limits<float>::max()
                                : std::numeric_limits<double>::max()),
      largest_exponent_(single_precision ? 85 : 705) {}

Condition Functions::can_divide_by(const Traced& x) const {
    return magnitude(x) >= smallest_;
}

Condition Functions::has_logarithm(const Traced& x) const {
    const Condition is_positive = x >= smallest_;
    return both(is_positive, largest_ >= x);
}

Condition Functions::has_exponential(const Traced& x) const {
    return largest_exponent_ >= x;
}

// exp2 does not underflow by itself.
Traced Functions::exponential(const Traced& x) const {
    const Traced usual = exp2(x * std::numbers::log2e);
    return select(x >= -largest_exponent_, usual, 0.0);
}

Partial Functions::whole_power(const Traced& base, int exponent) const {
    std::optional<Traced> product;
    Traced square = base;
    for (int rest = std::abs(exponent); rest > 0; rest /= 2) {
        if (rest % 2 == 1) product = product ? *product * square : square;
        if (rest > 1) square = square * square;
    }
    const Traced result = product.value_or(1.0);
    if (exponent >= 0) return {result, Condition::literal(true)};
    return {1.0 / result, can_divide_by(result)};
}

Partial Functions::power(const Traced& base, const Traced& exponent) const {
    if (!base.is_known() || !exponent.is_known()) {
        Recorder& recorder = Recorder::of(base.is_known() ? exponent : base);
        const bool marked = recorder.mark_comparisons(false);  // none of these is a jump
        const Partial result = power_by_logarithm(base, exponent);
        recorder.mark_comparisons(marked);
        return result;
    }
    const auto whole = whole_exponent(exponent.number());
    const auto [number, is_defined] =
        whole ? whole_power(base, *whole) : power_by_logarithm(base, exponent);
    return {Traced::constant(number.number()), Condition::constant(is_defined.truth.number() != 0)};
}

// A negative base needs a whole exponent, which only the host can tell.
Partial Functions::power_by_logarithm(const Traced& base, const Traced& exponent) const {
    const Traced size = magnitude(base);
    const Traced logarithm = exponent * ln(size);
    Traced number = exponential(logarithm);
    Condition has_sign = base > 0.0;
    if (exponent.is_known()) {
        const double remainder = std::abs(std::fmod(exponent.number(), 2));
        number = select(has_sign, number, number * Traced::constant(remainder == 1 ? -1 : 1));
        has_sign = either(has_sign, Condition::constant(remainder == 0 || remainder == 1));
    }
    Condition is_defined = both(has_sign, has_logarithm(size));
    is_defined = both(is_defined, has_exponential(logarithm));

    const Condition is_zero = equal(base, 0.0);
    const Traced at_zero = select(exponent > 0.0, 0.0, 1.0);
    return {select(is_zero, at_zero, number), either(is_defined, both(is_zero, exponent >= 0.0))};
}

std::optional<int> whole_exponent(double exponent) {
    constexpr double largest = 1024;
    if (exponent != std::trunc(exponent) || std::abs(exponent) > largest) return std::nullopt;
    return static_cast<int>(exponent);
}

}  // namespace optmc::contracts
