// Sums doubles in integer arithmetic, so that the order of the terms cannot matter.
#pragma once

#include <array>
#include <cstdint>

#include "rng/lanes/lanes.hpp"

namespace optmc {

// A fixed-point number with bits from 2^-160 to 2^192. Each 32-bit digit has a 64-bit limb, so 2^31
// terms, or as many other sums, can be added limb by limb before `carry` must be called.
struct ExactSum {
    static constexpr int digits = 11;
    static constexpr int lowest_bit = -160;
    static constexpr int spoilt = digits;  // the limb that counts terms too large or not finite

    std::array<std::int64_t, digits + 1> limbs{};

    // Calls add(limb, amount) for each piece of `term`. Bits below 2^-160 are dropped.
    template <class Add>
    static OPTMC_KERNEL void split(double term, Add add) {
        const auto bits = reinterpret<std::uint64_t>(term);
        std::uint64_t significand = (bits & 0xf'ffff'ffff'ffffU) | std::uint64_t{1} << 52;
        int place = static_cast<int>(bits >> 52 & 0x7ff) - 1075 - lowest_bit;
        if (place <= -53) return;
        if (place >= 32 * (digits - 2)) return add(spoilt, 1);
        if (place < 0) {
            significand >>= -place;
            place = 0;
        }
        const std::int64_t sign = term < 0 ? -1 : 1;
        const std::uint64_t low = significand << (place % 32) & 0xffffffffU;
        const std::uint64_t high = significand >> (32 - place % 32);
        add(place / 32, sign * static_cast<std::int64_t>(low));
        add(place / 32 + 1, sign * static_cast<std::int64_t>(high & 0xffffffffU));
        add(place / 32 + 2, sign * static_cast<std::int64_t>(high >> 32));
    }

    void add(double term);
    void add(const ExactSum& other);  // also calls carry()
    void carry();

    // The result is within 2 ulp and depends on the exact sum alone. A spoilt sum gives NaN.
    [[nodiscard]] double value() const;

    friend bool operator==(ExactSum a, ExactSum b) {
        a.carry();
        b.carry();
        return a.limbs == b.limbs;
    }
};

// The sum of some values, and of their squares.
struct Moments {
    ExactSum sum;
    ExactSum squares;

    void add(const Moments& other) {
        sum.add(other.sum);
        squares.add(other.squares);
    }

    friend bool operator==(const Moments&, const Moments&) = default;
};

}  // namespace optmc
