// SIMD lanes, with the operations that lanes.hpp gives plain numbers.
#pragma once

#include <cstddef>

#include "rng/lanes/lanes.hpp"
#include "rng/lanes/registers.hpp"
#include "rng/lanes/shuffles.hpp"

// The body of a function that returns a `Result` whose part i is the expression.
#define OPTMC_EACH_PART(Result, ...)                                  \
    Result result;                                                    \
    _Pragma("GCC unroll 8") for (int i = 0; i < Result::parts; ++i) { \
        result.part[i] = __VA_ARGS__;                                 \
    }                                                                 \
    return result

namespace optmc {

// Width lanes of T in one register or several. Several make every formula a bundle of independent
// chains, which hides the latency of a long polynomial.
template <class T, int Width>
struct Simd {
    using Register = typename registers::Of<T>::Type;
    static constexpr int per_register = registers::bytes / sizeof(T);
    static constexpr int parts = Width / per_register;
    using Mask = Simd<std::conditional_t<sizeof(T) == 8, std::int64_t, std::int32_t>, Width>;

    Register part[parts];  // NOLINT(modernize-avoid-c-arrays): std::array drops the attribute

    Simd() = default;

    // Implicit, so that formulas mix lanes and constants freely.
    OPTMC_KERNEL Simd(T value) {  // NOLINT(google-explicit-constructor)
#pragma GCC unroll 8
        for (int i = 0; i < parts; ++i) part[i] = value - Register{};
    }

    // clang-format off
    friend OPTMC_KERNEL Simd operator-(const Simd& a) { OPTMC_EACH_PART(Simd, -a.part[i]); }
    friend OPTMC_KERNEL Simd operator<<(const Simd& a, int bits) { OPTMC_EACH_PART(Simd, a.part[i] << bits); }
    friend OPTMC_KERNEL Simd operator>>(const Simd& a, int bits) { OPTMC_EACH_PART(Simd, a.part[i] >> bits); }

#define OPTMC_OPERATOR(Result, op)                                        \
    friend OPTMC_KERNEL Result operator op(const Simd& a, const Simd& b) { \
        OPTMC_EACH_PART(Result, a.part[i] op b.part[i]);                   \
    }
    OPTMC_OPERATOR(Simd, +) OPTMC_OPERATOR(Simd, -) OPTMC_OPERATOR(Simd, *) OPTMC_OPERATOR(Simd, /)
    OPTMC_OPERATOR(Simd, &) OPTMC_OPERATOR(Simd, |) OPTMC_OPERATOR(Simd, ^)
    OPTMC_OPERATOR(Mask, >) OPTMC_OPERATOR(Mask, >=)
#undef OPTMC_OPERATOR
        // clang-format on

        friend OPTMC_KERNEL Simd fma(const Simd& a, const Simd& b, const Simd& c) {
        OPTMC_EACH_PART(Simd, registers::fma(a.part[i], b.part[i], c.part[i]));
    }

    friend OPTMC_KERNEL Simd sqrt(const Simd& x) {
        OPTMC_EACH_PART(Simd, registers::sqrt(x.part[i]));
    }

    friend OPTMC_KERNEL Simd max(const Simd& a, const Simd& b) {
        OPTMC_EACH_PART(Simd, registers::max(a.part[i], b.part[i]));
    }

    friend OPTMC_KERNEL Simd min(const Simd& a, const Simd& b) {
        OPTMC_EACH_PART(Simd, registers::min(a.part[i], b.part[i]));
    }

    friend OPTMC_KERNEL Simd select(const Mask& mask, const Simd& if_true, const Simd& if_false) {
        OPTMC_EACH_PART(Simd, mask.part[i] ? if_true.part[i] : if_false.part[i]);
    }

    friend OPTMC_KERNEL bool any(const Simd& mask) {
        Register either = mask.part[0];
#pragma GCC unroll 8
        for (int i = 1; i < parts; ++i) either |= mask.part[i];
        return registers::any(reinterpret<registers::U64>(either));
    }

    friend OPTMC_KERNEL Simd multiply_low_words(const Simd& a, const Simd& b) {
        OPTMC_EACH_PART(Simd, registers::multiply_low_words(a.part[i], b.part[i]));
    }

    friend OPTMC_KERNEL void store(void* to, const Simd& values) {
#pragma GCC unroll 8
        for (int i = 0; i < parts; ++i) {
            const Register one = values.part[i];
            memcpy(static_cast<T*>(to) + i * per_register, &one, sizeof one);
        }
    }

    friend OPTMC_KERNEL T* append_at_least(T* end, const Simd& values, const Simd& threshold) {
#pragma GCC unroll 8
        for (int i = 0; i < parts; ++i) {
            end = registers::append_at_least(end, values.part[i], threshold.part[i]);
        }
        return end;
    }
};

template <class T, int Width>
struct LaneTraits<Simd<T, Width>> {
    using Scalar = T;
    static constexpr int width = Width;
    template <class Other>
    using Of = Simd<Other, Width>;
};

template <class To, class T, int Width>
OPTMC_KERNEL To reinterpret(const Simd<T, Width>& from) {
    OPTMC_EACH_PART(To, reinterpret<typename To::Register>(from.part[i]));
}

template <class Values>
OPTMC_KERNEL std::enable_if_t<(width_of<Values> > 1), Values> load(const void* from) {
    OPTMC_EACH_PART(Values, registers::load<typename Values::Register>(from, i));
}

template <int Width>
OPTMC_KERNEL Simd<float, Width> to_float(const Simd<std::uint32_t, Width>& whole) {
    using Floats = Simd<float, Width>;
    OPTMC_EACH_PART(Floats, __builtin_convertvector(reinterpret<registers::I32>(whole.part[i]),
                                                    registers::F32));
}

template <class Values, int Count = 16 / sizeof(ScalarOf<Values>)>
OPTMC_KERNEL std::enable_if_t<(width_of<Values> > 1), std::array<Values, Count>> load_columns(
    const void* rows) {
    std::array<Values, Count> columns;
#pragma GCC unroll 8
    for (int i = 0; i < Values::parts; ++i) {
        const auto some = registers::load_columns<typename Values::Register, Count>(
            static_cast<const std::byte*>(rows) + i * Count * registers::bytes);
#pragma GCC unroll 4
        for (int column = 0; column < Count; ++column) columns[column].part[i] = some[column];
    }
    return columns;
}

template <class T, int Width>
OPTMC_KERNEL Pair<Simd<T, Width>> zip(const Simd<T, Width>& even, const Simd<T, Width>& odd) {
    constexpr int parts = Simd<T, Width>::parts;
    Pair<Simd<T, Width>> result;
#pragma GCC unroll 8
    for (int i = 0; i < parts; ++i) {
        (2 * i < parts ? result.first : result.second).part[2 * i % parts] =
            registers::in_turn<0>(even.part[i], odd.part[i]);
        (2 * i + 1 < parts ? result.first : result.second).part[(2 * i + 1) % parts] =
            registers::in_turn<1>(even.part[i], odd.part[i]);
    }
    return result;
}

}  // namespace optmc

#undef OPTMC_EACH_PART
