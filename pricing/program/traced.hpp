// The lane type that records instructions instead of computing. Models and payoffs are templates
// over a lane type, so running one on Traced values turns it into a program (recorder.hpp).
#pragma once

#include <cstdint>

#include "rng/lanes/lanes.hpp"

namespace optmc {

class Recorder;

// A number on every path. It is one of three things:
//
//   a literal, such as the 2 in a formula, which becomes a part of the program;
//   a constant, such as a strike, which goes into the table and may differ from row to row;
//   the result of an instruction, which differs from path to path.
//
// The first two are *known*: arithmetic on them alone is done at once, on the host.
class Traced {
public:
    static constexpr std::int32_t no_label = -1;

    Traced() = default;
    Traced(double literal) : number_(literal) {}  // NOLINT(google-explicit-constructor)

    // A label lets the host find the constant's cell again (Recording::labels).
    static Traced constant(double number, std::int32_t label = no_label) {
        Traced value{number};
        value.is_constant_ = true;
        value.label_ = label;
        return value;
    }

    [[nodiscard]] bool is_known() const { return recorder_ == nullptr; }
    [[nodiscard]] bool is_literal() const { return is_known() && !is_constant_; }
    [[nodiscard]] double number() const { return number_; }  // only if it is known

private:
    friend class Recorder;

    Recorder* recorder_ = nullptr;
    double number_ = 0;
    std::int32_t register_ = 0;
    std::int32_t label_ = no_label;
    bool is_constant_ = false;
};

// Whether something holds on each path. A known one has the number 1 or 0.
struct Condition {
    Traced truth;

    static Condition literal(bool holds) { return {holds ? 1.0 : 0.0}; }
    static Condition constant(bool holds) { return {Traced::constant(holds ? 1 : 0)}; }

    // Only a literal may decide what is recorded, as a program must serve for any constants.
    [[nodiscard]] bool is_always() const { return truth.is_literal() && truth.number() != 0; }
    [[nodiscard]] bool is_never() const { return truth.is_literal() && truth.number() == 0; }
};

template <>
struct LaneTraits<Traced> {
    using Scalar = double;
    static constexpr int width = 1;
};

template <>
inline Traced all<Traced>(double value) {
    return Traced::constant(value);
}

Traced operator+(const Traced& a, const Traced& b);
Traced operator-(const Traced& a, const Traced& b);
Traced operator*(const Traced& a, const Traced& b);
Traced operator/(const Traced& a, const Traced& b);
Traced operator-(const Traced& x);
Traced fma(const Traced& a, const Traced& b, const Traced& c);
Traced min(const Traced& a, const Traced& b);
Traced max(const Traced& a, const Traced& b);
Traced magnitude(const Traced& x);
Traced positive_part(const Traced& x);

// Like those of rng/math/, these check nothing.
Traced sqrt(const Traced& x);
Traced exp2(const Traced& x);
Traced ln(const Traced& x);
Traced upper_tail(const Traced& z);

// A comparison with NaN is false.
Condition operator>(const Traced& a, const Traced& b);
Condition operator>=(const Traced& a, const Traced& b);
Condition equal(const Traced& a, const Traced& b);
Condition both(const Condition& a, const Condition& b);
Condition either(const Condition& a, const Condition& b);
Condition invert(const Condition& a);
Traced select(const Condition& condition, const Traced& if_true, const Traced& if_false);

}  // namespace optmc
