// Moves lanes between registers: random words come in rows, and formulas want them in columns.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "rng/lanes/registers.hpp"

namespace optmc::registers {

template <class Register>
OPTMC_KERNEL Register load(const void* from, int index) {
    Register value;
    memcpy(&value, static_cast<const std::byte*>(from) + index * sizeof value, sizeof value);
    return value;
}

// Lane i of the result is lane Choose(i, lanes in a register) of a and b as one sequence.
template <auto Choose, class Register, int... Lane>
OPTMC_KERNEL Register shuffle(Register a, Register b, std::integer_sequence<int, Lane...> /*all*/) {
    return __builtin_shufflevector(a, b, Choose(Lane, sizeof...(Lane))...);
}

template <auto Choose, class Register>
OPTMC_KERNEL Register shuffle(Register a, Register b) {
    return shuffle<Choose>(a, b, std::make_integer_sequence<int, bytes / sizeof a[0]>{});
}

template <int Half>
constexpr int in_turn_lane(int lane, int count) {
    return Half * count / 2 + lane / 2 + lane % 2 * count;
}

// The first or the second half of a's and b's lanes in turn.
template <int Half, class Register>
OPTMC_KERNEL Register in_turn(Register a, Register b) {
    return shuffle<in_turn_lane<Half>>(a, b);
}

#if defined(__AVX2__) && !defined(__AVX512F__)

// AVX2 is slow to move lanes between a register's halves, so the loads do that part.
template <class Register, int Count>
OPTMC_KERNEL Register load_rows(const void* rows, int index) {
    const auto* row = static_cast<const __m128i_u*>(rows) + index;
    return reinterpret<Register>(_mm256_loadu2_m128i(row + Count, row));
}

template <int First>
constexpr int every_other_lane(int lane, int count) {
    const int half = count / 2;
    const int place = First + 2 * (lane % half);
    return lane / half * half + place % half + place / half * count;
}

#else

template <class Register, int Count>
OPTMC_KERNEL Register load_rows(const void* rows, int index) {
    return load<Register>(rows, index);
}

template <int First>
constexpr int every_other_lane(int lane, int /*count*/) {
    return First + 2 * lane;
}

#endif

// Reads a row of Count values for each lane, and returns the columns.
template <class Register, int Count>
OPTMC_KERNEL std::array<Register, Count> load_columns(const void* rows) {
    constexpr auto even = every_other_lane<0>;
    constexpr auto odd = every_other_lane<1>;
    const auto a = load_rows<Register, Count>(rows, 0);
    const auto b = load_rows<Register, Count>(rows, 1);
    if constexpr (Count == 2) {
        return {shuffle<even>(a, b), shuffle<odd>(a, b)};
    } else {
        // Through floats, for which x86 has a shuffle of two registers.
        const auto columns_of = [](Register x, Register y) __attribute__((always_inline)) {
            return Pair<Register>{
                reinterpret<Register>(shuffle<even>(reinterpret<F32>(x), reinterpret<F32>(y))),
                reinterpret<Register>(shuffle<odd>(reinterpret<F32>(x), reinterpret<F32>(y)))};
        };
        const Pair<Register> early = columns_of(a, b);
        const Pair<Register> late =
            columns_of(load_rows<Register, Count>(rows, 2), load_rows<Register, Count>(rows, 3));
        const Pair<Register> evens = columns_of(early.first, late.first);
        const Pair<Register> odds = columns_of(early.second, late.second);
        return {evens.first, odds.first, evens.second, odds.second};
    }
}

}  // namespace optmc::registers
