// The part of a program's kernel that is the same for every program: its draws, its math and its
// tallies. nvcc compiles this file to PTX, which is embedded as text. calls.hpp lists its names.
#include "engine/cuda/items.cuh"
#include "engine/cuda/ptx/calls.hpp"
#include "pricing/market/band.hpp"
#include "rng/math/poisson.hpp"

extern "C" __device__ int optmc_outputs();
extern "C" __device__ int optmc_is_mirrored();

namespace optmc {

// One lane's paths, as a lane type with just enough arithmetic for correlate_in_place.
template <class Scalar>
struct LanePaths : cuda::Normals<Scalar> {
    LanePaths() = default;
    OPTMC_KERNEL explicit LanePaths(Scalar value) : cuda::Normals<Scalar>{{value, value, value, value}} {}

    friend OPTMC_KERNEL LanePaths fma(const LanePaths& a, const LanePaths& b, LanePaths c) {
        for (int i = 0; i < cuda::paths_per_lane; ++i) c[i] = fma(a[i], b[i], c[i]);
        return c;
    }
};

template <class Scalar>
struct LaneTraits<LanePaths<Scalar>> : LaneTraits<Scalar> {};

namespace cuda {

struct alignas(16) Words : std::array<std::uint32_t, cursor_words> {};

template <class Scalar, int Count>
struct Returned {
    Words cursor;
    std::array<Normals<Scalar>, Count> values;
};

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

    static __device__ Cursor from(const Words& words) {
        static_assert(sizeof(Cursor) <= sizeof words);
        Cursor cursor;
        memcpy(&cursor, &words, sizeof cursor);
        return cursor;
    }

    __device__ Words words() const {
        Words words{};
        memcpy(&words, this, sizeof *this);
        return words;
    }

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
        Scalar sum = 0;
        Scalar squares = 0;
        bool any_at_all = false;
        for (int i = 0; i < paths_per_lane; ++i) {
            if (mirrored && channel < estimated) values[i] = pair_mean(values[i]);
            if (i * lanes + lane() >= paths) continue;
            sum += values[i];
            squares = fma(values[i], values[i], squares);
            any_at_all = any_at_all || values[i] != 0;
        }
        if (!__any_sync(whole_warp, any_at_all)) return;
        const double total = warp_sum(sum);
        if (lane() == 0) add_atomically(moments[channel].sum, total);
        if (channel >= estimated) return;
        const double total_squares = warp_sum(squares);
        if (lane() == 0) add_atomically(moments[channel].squares, total_squares);
        if (scrambled > 0) add_atomically(moments[scramble_channel(scrambled, channel, lane())].sum, sum);
    }

    static __device__ Scalar pair_mean(Scalar value) { return (value + __shfl_xor_sync(whole_warp, value, 1)) / 2; }
};

template <bool Whole, class Cursor, class Scalar>
__device__ __forceinline__ void tally_group(const std::array<Normals<Scalar>, max_channels>& values, int paths, int outputs, bool mirrored,
                                            LaneSums<Scalar, max_channels>& sums, WarpTally<Scalar>& tally) {
    const auto exists = [&](int i) { return Whole || i * lanes + lane() < paths; };
#pragma unroll
    for (int channel = 0; channel < max_channels; ++channel) {
        if (channel >= outputs) break;
        for (int i = 0; i < paths_per_lane; ++i) {
            const Scalar own = values[channel][i];
            const Scalar value = channel > 0 && mirrored ? Cursor::pair_mean(own) : own;
            if (exists(i)) sums.add(channel, value);
        }
    }
    for (int i = 0; i < paths_per_lane; ++i) {
        if (exists(i)) tally.see(values[0][i]);
    }
}

template <class Scalar, class Draws, class Program>
__device__ __forceinline__ void run_program(const Work& work, Program program) {
    using OwnCursor = Cursor<Scalar, Draws>;
    const TransferBlock& transfer = work.transfer;
    const int outputs = optmc_outputs();
    const bool mirrored = optmc_is_mirrored() != 0;
    const std::size_t warp = threadIdx.x / lanes * gridDim.x + blockIdx.x;
    std::byte* const memory = work.memory + warp * work.warp_memory + lane() * sizeof(Normals<Scalar>);
    for_each_item<Scalar, Draws>(work, [&](unsigned position, int paths, Draws& draws, WarpTally<Scalar>& tally) {
        const double* table = transfer.tables + transfer.table_starts[position];
        LaneSums<Scalar, max_channels> sums(transfer.subjects[position]);
        OwnCursor cursor{.draws = draws,
                         .second = {},
                         .moments = transfer.moments + std::size_t{position} * transfer.tallied_channels,
                         .has_second = 0,
                         .first_turn = 0,
                         .paths = paths,
                         .estimated = transfer.channels.estimated,
                         .scrambled = transfer.tallied_channels > transfer.channels.all ? transfer.channels.all : 0};
#pragma unroll 1
        for (; cursor.paths > 0; cursor.paths -= group_paths, cursor.first_turn += work.layout.draws) {
            const Returned<Scalar, max_channels> settled = program(cursor.words(), table, memory);
            cursor = OwnCursor::from(settled.cursor);
            if (cursor.paths >= group_paths) {
                tally_group<true, OwnCursor>(settled.values, cursor.paths, outputs, mirrored, sums, tally);
            } else {
                tally_group<false, OwnCursor>(settled.values, cursor.paths, outputs, mirrored, sums, tally);
            }
            tally.make_room_for_a_turn();
        }
#pragma unroll
        for (int channel = 0; channel < max_channels; ++channel) {
            if (channel >= outputs) break;
            tally.add_channel(channel, sums.sums[channel], sums.squares[channel]);
        }
    });
}

// A value in memory takes one Normals for each lane.
template <class Scalar>
__device__ __forceinline__ void correlate(LanePaths<Scalar>* normals, const double* factor, int size) {
    __builtin_assume(__isGlobal(normals) && __isGlobal(factor));
    correlate_in_place<LanePaths<Scalar>>(
        factor, size, [=](std::ptrdiff_t j) { return normals[j * lanes]; },
        [=](std::ptrdiff_t i, const LanePaths<Scalar>& z) { normals[i * lanes] = z; });
}

// clang-format off
#define OPTMC_MATH(P, Scalar)                                                                       \
    extern "C" __device__ Scalar optmc_exp2_##P(Scalar x) { return optmc::exp2(x); }                \
    extern "C" __device__ Scalar optmc_ln_##P(Scalar x) { return ln(x); }                           \
    extern "C" __device__ Scalar optmc_upper_tail_##P(Scalar x) { return upper_tail(x); }           \
    extern "C" __device__ Scalar optmc_positive_part_##P(Scalar x) { return positive_part(x); }     \
    extern "C" __device__ Scalar optmc_poisson_##P(Scalar u, double mean, double chance_of_none) {  \
        return poisson_count(u, mean, chance_of_none);                                              \
    }                                                                                               \
    extern "C" __device__ void optmc_correlate_##P(LanePaths<Scalar>* normals,                      \
                                                   const double* factor, int size) {                \
        correlate(normals, factor, size);                                                           \
    }

#define OPTMC_KERNEL_PARTS(NAME, Scalar, ...)                                                       \
    extern "C" __device__ Returned<Scalar, max_channels> optmc_program_##NAME(                      \
        Words cursor, const double* table, std::byte* memory);                                      \
    extern "C" __device__ Returned<Scalar, 1> optmc_draw_##NAME(Words words) {                      \
        auto cursor = Cursor<Scalar, __VA_ARGS__>::from(words);                                     \
        const Normals<Scalar> normals = cursor.next(optmc_is_mirrored() != 0);                      \
        return {cursor.words(), {normals}};                                                         \
    }                                                                                               \
    extern "C" __device__ Words optmc_rewind_##NAME(Words words) {                                  \
        auto cursor = Cursor<Scalar, __VA_ARGS__>::from(words);                                     \
        cursor.rewind(optmc_is_mirrored() != 0);                                                    \
        return cursor.words();                                                                      \
    }                                                                                               \
    extern "C" __device__ void optmc_accumulate_##NAME(Words words, int channel, Scalar a,          \
                                                       Scalar b, Scalar c, Scalar d) {              \
        Cursor<Scalar, __VA_ARGS__>::from(words).accumulate(channel, {{a, b, c, d}},                \
                                                            optmc_is_mirrored() != 0);              \
    }                                                                                               \
    extern "C" __global__ void optmc_run_##NAME(const __grid_constant__ Work work) {                \
        run_program<Scalar, __VA_ARGS__>(                                                           \
            work, [](auto... arguments) { return optmc_program_##NAME(arguments...); });            \
    }

#define OPTMC_PRECISION(P, Scalar)                                                                  \
    OPTMC_MATH(P, Scalar)                                                                           \
    OPTMC_KERNEL_PARTS(P##_stored, Scalar, StoredDraws<Scalar>)                                     \
    OPTMC_KERNEL_PARTS(P##_philox, Scalar, FreshDraws<Scalar, PhiloxWords>)                         \
    OPTMC_KERNEL_PARTS(P##_twister, Scalar, FreshDraws<Scalar, TwisterWords>)
// clang-format on

OPTMC_PRECISION(f64, double)
OPTMC_PRECISION(f32, float)

}  // namespace cuda
}  // namespace optmc
