// Where a warp stands in its chunk: what a program needs to draw, to rewind and to accumulate.
#pragma once

#include "engine/cuda/ptx/passing.cuh"
#include "engine/cuda/warp_tally.cuh"

namespace optmc::cuda {

template <class Scalar>
__device__ Normals<Scalar> pair_means(Normals<Scalar> values) {
    for (Scalar& value : values) value = (value + __shfl_xor_sync(whole_warp, value, 1)) / 2;
    return values;
}

template <class Scalar, class Draws>
struct Cursor {
    Draws draws;
    Normals<Scalar> second;  // of the two turns that antithetic paths make of each (layout.hpp)
    Moments* moments;        // the position's
    int has_second;
    int first_turn;  // of the group
    int paths;       // from the group's first to the end of the chunk
    int estimated;   // the channels that have squares
    int scrambled;   // all the channels if Sobol's scrambles follow them, and else 0

    static __device__ Cursor taken() {
        static_assert(word_register::cursor + sizeof(Cursor) / 4 <= word_register::count);
        return take<Cursor, word_register::cursor>();
    }

    __device__ void give_back() const { give<word_register::cursor>(*this); }

    __device__ Normals<Scalar> next(bool mirrored) {
        if (!mirrored) return draws.next();
        has_second = 1 - has_second;
        if (has_second == 0) return second;
        Normals<Scalar> first = draws.next();
        for (int i = 0; i < paths_per_lane; ++i) {
            const Scalar other = __shfl_xor_sync(whole_warp, first[i], 1);
            second[i] = lane() % 2 == 0 ? other : -first[i];
            first[i] = lane() % 2 == 0 ? first[i] : -other;
        }
        return first;
    }

    __device__ void rewind(bool mirrored) {
        draws.seek(mirrored ? first_turn / 2 : first_turn);
        has_second = 0;
        if (mirrored && first_turn % 2 == 1) next(mirrored);
    }

    __device__ void accumulate(int channel, Normals<Scalar> values, bool mirrored) const {
        if (mirrored && channel < estimated) values = pair_means(values);
        Scalar sum = 0;
        Scalar squares = 0;
        bool any_at_all = false;
        for (int i = 0; i < paths_per_lane; ++i) {
            if (i * lanes + lane() >= paths) continue;
            sum += values[i];
            squares = fma(values[i], values[i], squares);
            any_at_all = any_at_all || values[i] != 0;
        }
        if (!__any_sync(whole_warp, any_at_all)) return;
        // Lanes 0 and 1 hand in the two totals. Under Sobol, every lane then hands in its own sum.
        const bool is_estimated = channel < estimated;
        const Pair<double> totals{warp_sum(sum), warp_sum(squares)};
        ExactSum* target = lane() == 0 ? &moments[channel].sum : &moments[channel].squares;
        double term = lane() == 0 ? totals.first : lane() == 1 && is_estimated ? totals.second : 0;
#pragma unroll 1
        for (int turn = is_estimated && scrambled > 0 ? 2 : 1; turn > 0; --turn) {
            add_atomically(*target, term);  // which does nothing for 0
            target = &moments[scramble_channel(scrambled, channel, lane())].sum;
            term = sum;
        }
    }
};

}  // namespace optmc::cuda
