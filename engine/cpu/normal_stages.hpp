// A part of stages.cpp: Box-Muller, a tile at a time.
#pragma once

#include "engine/cpu/pack.hpp"
#include "engine/cpu/stages.hpp"
#include "rng/box_muller.hpp"
#include "rng/math/avx512.hpp"

namespace optmc::cpu {

// Stores each pair's radius uniform and angle bits where its two normals will go.
template <class Scalar>
OPTMC_KERNEL void split_words(const std::uint32_t* words, Scalar* turn) {
    using Real = Pack<Scalar, 1>;
    for (int lane = 0; lane < lanes; lane += width_of<Real>) {
        const auto columns = load_columns<BitsOf<Real>>(words + 4 * lane);
#pragma GCC unroll 2
        for (int pair = 0; pair < 2; ++pair) {
            Scalar* place = turn + 2 * lanes * pair + lane;
            if constexpr (is_double<Real>) {
                store(place, radius_uniform<Real>(columns[pair]));
                store(place + lanes, columns[pair]);
            } else {
                store(place, radius_uniform<Real>(columns[2 * pair], columns[2 * pair + 1]));
                store(place + lanes, columns[2 * pair + 1]);
            }
        }
    }
}

// This takes three short passes, because a core cannot look far enough ahead to overlap one long
// dependency chain with the next.
template <class Scalar>
static void box_muller_normals(const std::uint32_t* words, int turns, Scalar* normals) {
    using Real = Pack<Scalar>;
    const int count = turns * group_paths;
    for (int turn = 0; turn < count; turn += group_paths) split_words(words + turn, normals + turn);
    for (Scalar* row = normals; row < normals + count; row += 2 * lanes) {
        for (Scalar* place = row; place < row + lanes; place += width_of<Real>) {
            store(place, minus_two_log(load<Real>(place)));
        }
    }
    for (Scalar* row = normals; row < normals + count; row += 2 * lanes) {
        for (Scalar* place = row; place < row + lanes; place += width_of<Real>) {
            const auto [first, second] =
                from_polar(sqrt(load<Real>(place)), load<BitsOf<Real>>(place + lanes));
            store(place, first);
            store(place + lanes, second);
        }
    }
}

#ifdef OPTMC_AVX512
// Here the divider is slow beside the rest. So the angles are worked out while it divides, and the
// roots do without it.
template <>
void box_muller_normals(const std::uint32_t* words, int turns, double* normals) {
    // For each pair, the two arguments of minus_two_log_from.
    alignas(64) std::array<double, tile_size> logs;  // NOLINT(*-member-init): written first
    const int count = turns * group_paths;
    for (int turn = 0; turn < count; turn += group_paths) {
        using Real = Pack<double, 2>;
        for (int lane = 0; lane < lanes; lane += width_of<Real>) {
            const auto columns = load_columns<BitsOf<Real>>(words + turn + 4 * lane);
#pragma GCC unroll 2
            for (int pair = 0; pair < 2; ++pair) {
                const int place = turn + 2 * lanes * pair + lane;
                const auto [m, power] = avx512::split_power(radius_uniform<Real>(columns[pair]));
                store(&logs[place], fma(m, Real{-2}, Real{2}) / (m + 1));
                store(&logs[place + lanes], power);
                const auto [cosine, sine] = cos_sin_pi(half_turns_of<Real>(columns[pair]));
                store(normals + place, times_sign_of(cosine, reinterpret<Real>(columns[pair])));
                store(normals + place + lanes,
                      times_sign_of(sine, reinterpret<Real>(columns[pair])));
            }
        }
    }
    for (int row = 0; row < count; row += 2 * lanes) {
        using Real = Pack<double>;
        static_assert(width_of<Real> == lanes);
        const Real radius = avx512::root(
            minus_two_log_from(load<Real>(&logs[row]), load<Real>(&logs[row + lanes])));
        store(normals + row, radius * load<Real>(normals + row));
        store(normals + row + lanes, radius * load<Real>(normals + row + lanes));
    }
}
#endif

}  // namespace optmc::cpu
