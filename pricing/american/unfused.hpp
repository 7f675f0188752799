// Lanes for code that is compiled for every processor of its family.
//
// There a true fma is a library call. These round its product and its sum apart, which costs the
// functions of rng/math a few ulp, and still gives the same bits everywhere.
#pragma once

#include <cstddef>

#include "rng/lanes/lanes.hpp"

namespace optmc::american {

using TwoDoubles = double __attribute__((vector_size(16)));
using TwoWords = std::uint64_t __attribute__((vector_size(16)));

// Eight lanes of double or of std::uint64_t.
template <class T>
struct Unfused {
    using Two = std::conditional_t<std::is_same_v<T, double>, TwoDoubles, TwoWords>;
    using Mask = Unfused<std::uint64_t>;

    Two a, b, c, d;

    Unfused() = default;
    OPTMC_KERNEL Unfused(Two p, Two q, Two r, Two s) : a(p), b(q), c(r), d(s) {}

    // Implicit, so that formulas mix lanes and constants freely.
    OPTMC_KERNEL Unfused(T value)  // NOLINT(google-explicit-constructor)
        : a{value, value}, b(a), c(a), d(a) {}

#define OPTMC_OPERATOR(op)                                                        \
    friend OPTMC_KERNEL Unfused operator op(const Unfused& x, const Unfused& y) { \
        return {x.a op y.a, x.b op y.b, x.c op y.c, x.d op y.d};                  \
    }
    // clang-format off
    OPTMC_OPERATOR(+) OPTMC_OPERATOR(-) OPTMC_OPERATOR(*) OPTMC_OPERATOR(/)
    OPTMC_OPERATOR(&) OPTMC_OPERATOR(|) OPTMC_OPERATOR(^) OPTMC_OPERATOR(<<) OPTMC_OPERATOR(>>)
#undef OPTMC_OPERATOR

    friend OPTMC_KERNEL Mask operator>(const Unfused& x, const Unfused& y) {
        return {reinterpret<TwoWords>(x.a > y.a), reinterpret<TwoWords>(x.b > y.b),
                reinterpret<TwoWords>(x.c > y.c), reinterpret<TwoWords>(x.d > y.d)};
    }
    // clang-format on

    friend OPTMC_KERNEL Unfused operator-(const Unfused& x) {
        return {-x.a, -x.b, -x.c, -x.d};
    }

    friend OPTMC_KERNEL Unfused fma(const Unfused& x, const Unfused& y, const Unfused& z) {
        return x * y + z;
    }

    friend OPTMC_KERNEL Unfused max(const Unfused& x, const Unfused& y) {
        return {x.a > y.a ? x.a : y.a, x.b > y.b ? x.b : y.b, x.c > y.c ? x.c : y.c,
                x.d > y.d ? x.d : y.d};
    }

    friend OPTMC_KERNEL Unfused min(const Unfused& x, const Unfused& y) {
        return {x.a < y.a ? x.a : y.a, x.b < y.b ? x.b : y.b, x.c < y.c ? x.c : y.c,
                x.d < y.d ? x.d : y.d};
    }

    friend OPTMC_KERNEL Unfused sqrt(const Unfused& x) {
        const auto root = [](Two two) OPTMC_LAMBDA {
            return Two{optmc::sqrt(two[0]), optmc::sqrt(two[1])};
        };
        return {root(x.a), root(x.b), root(x.c), root(x.d)};
    }

    friend OPTMC_KERNEL Unfused select(const Mask& mask, const Unfused& x, const Unfused& y) {
        const auto otherwise = reinterpret<Mask>(y);
        return reinterpret<Unfused>(otherwise ^ ((reinterpret<Mask>(x) ^ otherwise) & mask));
    }
};

using Eight = Unfused<double>;

OPTMC_KERNEL std::array<double, 8> lanes_of(const Eight& x) {
    return reinterpret<std::array<double, 8>>(x);
}

}  // namespace optmc::american

template <class T>
struct optmc::LaneTraits<optmc::american::Unfused<T>> {
    using Scalar = T;
    static constexpr int width = 8;
    template <class Other>
    using Of = american::Unfused<Other>;
};
