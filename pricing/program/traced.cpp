#include "pricing/program/traced.hpp"

#include "pricing/program/recorder.hpp"
#include "rng/math/normal.hpp"

namespace optmc {
namespace {

// Records an instruction, unless every operand is known: `compute` then gives the result at once.
template <class Compute, class... Operands>
Traced apply(Op op, Compute compute, const Operands&... operands) {
    if (!(operands.is_known() && ...)) return Recorder::record(op, {operands...});
    const auto number = static_cast<double>(compute(operands.number()...));
    return (operands.is_literal() && ...) ? Traced{number} : Traced::constant(number);
}

}  // namespace

Traced operator+(const Traced& a, const Traced& b) {
    return apply(Op::add, std::plus{}, a, b);
}

Traced operator-(const Traced& a, const Traced& b) {
    return apply(Op::subtract, std::minus{}, a, b);
}

Traced operator*(const Traced& a, const Traced& b) {
    return apply(Op::multiply, std::multiplies{}, a, b);
}

Traced operator/(const Traced& a, const Traced& b) {
    return apply(Op::divide, std::divides{}, a, b);
}

Traced operator-(const Traced& x) {
    return apply(Op::negate, std::negate{}, x);
}

Traced fma(const Traced& a, const Traced& b, const Traced& c) {
    const auto compute = [](double x, double y, double z) { return fma(x, y, z); };
    return apply(Op::fma, compute, a, b, c);
}

Traced min(const Traced& a, const Traced& b) {
    return apply(Op::min, min<double>, a, b);
}

Traced max(const Traced& a, const Traced& b) {
    return apply(Op::max, max<double>, a, b);
}

Traced magnitude(const Traced& x) {
    return apply(Op::magnitude, magnitude<double>, x);
}

Traced positive_part(const Traced& x) {
    return apply(Op::positive_part, positive_part<double>, x);
}

Traced sqrt(const Traced& x) {
    const auto compute = [](double number) { return sqrt(number); };
    return apply(Op::sqrt, compute, x);
}

Traced exp2(const Traced& x) {
    return apply(Op::exp2, exp2<double>, x);
}

Traced ln(const Traced& x) {
    return apply(Op::ln, ln<double>, x);
}

Traced upper_tail(const Traced& z) {
    return apply(Op::upper_tail, upper_tail<double>, z);
}

Condition operator>(const Traced& a, const Traced& b) {
    return {apply(Op::greater, std::greater{}, a, b)};
}

Condition operator>=(const Traced& a, const Traced& b) {
    return {apply(Op::at_least, std::greater_equal{}, a, b)};
}

Condition equal(const Traced& a, const Traced& b) {
    return {apply(Op::equal, std::equal_to{}, a, b)};
}

Condition both(const Condition& a, const Condition& b) {
    if (a.is_never() || b.is_always()) return a;
    if (b.is_never() || a.is_always()) return b;
    return {apply(Op::both, min<double>, a.truth, b.truth)};
}

Condition either(const Condition& a, const Condition& b) {
    if (a.is_always() || b.is_never()) return a;
    if (b.is_always() || a.is_never()) return b;
    return {apply(Op::either, max<double>, a.truth, b.truth)};
}

Condition invert(const Condition& a) {
    const auto compute = [](double truth) { return 1 - truth; };
    return {apply(Op::invert, compute, a.truth)};
}

Traced select(const Condition& condition, const Traced& if_true, const Traced& if_false) {
    if (condition.truth.is_literal()) return condition.is_always() ? if_true : if_false;
    const auto compute = [](double truth, double a, double b) { return truth != 0 ? a : b; };
    return apply(Op::select, compute, condition.truth, if_true, if_false);
}

}  // namespace optmc
