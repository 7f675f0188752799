// The kernel into which a program is pasted, and the fragments that are pasted into the program.
// nvcc compiles this file to PTX, which is embedded as text. registers.hpp lists its names.
#include "engine/cuda/items.cuh"
#include "engine/cuda/ptx/cursor.cuh"
#include "engine/cuda/ptx/math.cuh"
#include "engine/cuda/ptx/reverse.cuh"

namespace optmc::cuda {

template <class Scalar>
__device__ __forceinline__ void tally_group(const std::array<Normals<Scalar>, max_channels>& values,
                                            int paths, LaneSums<Scalar, max_channels>& sums,
                                            WarpTally<Scalar>& tally) {
    const auto exists = [&](int i) { return i * lanes + lane() < paths; };
#pragma unroll
    for (int channel = 0; channel < max_channels; ++channel) {
        if (channel >= output_count()) break;
        const Normals<Scalar> own =
            channel > 0 && is_mirrored() ? pair_means(values[channel]) : values[channel];
        for (int i = 0; i < paths_per_lane; ++i) {
            if (exists(i)) sums.add(channel, own[i]);
        }
    }
    for (int i = 0; i < paths_per_lane; ++i) {
        if (exists(i)) tally.see(values[0][i]);
    }
    tally.end_turn(paths <= group_paths);
}

// It shifts the sums down, as an index would put them in memory and unrolling would slow compiling.
template <class Scalar>
__device__ __forceinline__ void hand_in_channels(LaneSums<Scalar, max_channels>& sums,
                                                 WarpTally<Scalar>& tally) {
#pragma unroll 1
    for (int channel = 0; channel < output_count(); ++channel) {
        tally.add_channel(channel, sums.sums[0], sums.squares[0]);
        for (int i = 1; i < max_channels; ++i) {
            if (i >= output_count()) break;
            sums.sums[i - 1] = sums.sums[i];
            sums.squares[i - 1] = sums.squares[i];
        }
    }
}

template <class Scalar, class Draws>
__device__ __forceinline__ void run_program(const Work& work) {
    asm volatile(OPTMC_PTX_DECLARATIONS);
    using OwnCursor = Cursor<Scalar, Draws>;
    const TransferBlock& transfer = work.transfer;
    const std::size_t warp = threadIdx.x / lanes * gridDim.x + blockIdx.x;
    for_each_item<Scalar, Draws>(work, [&](unsigned item, unsigned position, int paths,
                                           Draws& draws, WarpTally<Scalar>& tally) {
        const auto memory = LaneMemory<Scalar>::in(work.memory + (work.keeps_memory ? item : warp) *
                                                                     work.warp_memory);
        const double* table = transfer.tables + transfer.table_starts[position];
        LaneSums<Scalar, max_channels> sums(transfer.subjects[position]);
        OwnCursor cursor{
            .draws = draws,
            .second = {},
            .moments = transfer.moments + std::size_t{position} * transfer.tallied_channels,
            .has_second = 0,
            .first_turn = 0,
            .paths = paths,
            .estimated = transfer.channels.estimated,
            .scrambled =
                transfer.tallied_channels > transfer.channels.all ? transfer.channels.all : 0};
#pragma unroll 1
        for (; cursor.paths > 0;
             cursor.paths -= group_paths, cursor.first_turn += work.layout.draws) {
            cursor.give_back();
            give<word_register::first>(table);
            give<word_register::second>(memory);
            asm volatile(OPTMC_PTX_PROGRAM : : : "memory");
            cursor = OwnCursor::taken();
            tally_group(
                take<std::array<Normals<Scalar>, max_channels>, x_register::outputs, Scalar>(),
                cursor.paths, sums, tally);
        }
        hand_in_channels(sums, tally);
    });
}

template <class Scalar, class Draws>
struct Fragments {
    using OwnCursor = Cursor<Scalar, Draws>;

    static __device__ void draw() {
        OwnCursor cursor = OwnCursor::taken();
        give<x_register::arguments, Scalar>(cursor.next(is_mirrored()));
        cursor.give_back();
    }

    static __device__ void rewind() {
        OwnCursor cursor = OwnCursor::taken();
        cursor.rewind(is_mirrored());
        cursor.give_back();
    }

    static __device__ void accumulate() {
        OwnCursor::taken().accumulate(take<int, word_register::whole>(),
                                      take<Normals<Scalar>, x_register::arguments, Scalar>(),
                                      is_mirrored());
    }
};

// clang-format off
#define OPTMC_FORMULA(NAME, Scalar, formula)                                                       \
    extern "C" __device__ void optmc_##NAME() {                                                    \
        replace_argument<Scalar>([](Scalar x) { return formula(x); });                             \
    }

#define OPTMC_SOURCE(NAME, ...)                                                                    \
    extern "C" __device__ void optmc_draw_##NAME() { Fragments<__VA_ARGS__>::draw(); }             \
    extern "C" __device__ void optmc_rewind_##NAME() { Fragments<__VA_ARGS__>::rewind(); }         \
    extern "C" __device__ void optmc_accumulate_##NAME() { Fragments<__VA_ARGS__>::accumulate(); } \
    extern "C" __global__ void optmc_run_##NAME(const __grid_constant__ Work work) {               \
        run_program<__VA_ARGS__>(work);                                                            \
    }

#define OPTMC_PRECISION(P, Scalar)                                                                 \
    OPTMC_FORMULA(exp2_##P, Scalar, optmc::exp2)                                                   \
    OPTMC_FORMULA(ln_##P, Scalar, ln)                                                              \
    OPTMC_FORMULA(upper_tail_##P, Scalar, upper_tail)                                              \
    OPTMC_FORMULA(positive_part_##P, Scalar, positive_part)                                        \
    OPTMC_FORMULA(poisson_##P, Scalar, count_jumps)                                                \
    extern "C" __device__ void optmc_correlate_##P() { correlate<Scalar>(); }                      \
    OPTMC_SOURCE(P##_stored, Scalar, StoredDraws<Scalar>)                                          \
    OPTMC_SOURCE(P##_philox, Scalar, FreshDraws<Scalar, PhiloxWords>)                              \
    OPTMC_SOURCE(P##_twister, Scalar, FreshDraws<Scalar, TwisterWords>)

#define OPTMC_REVERSE(NAME, ...)                                                                   \
    extern "C" __global__ void optmc_reverse_##NAME(const __grid_constant__ ReverseWork work) {    \
        run_reverse<__VA_ARGS__>(work);                                                            \
    }
// clang-format on

OPTMC_PRECISION(f64, double)
OPTMC_PRECISION(f32, float)
OPTMC_REVERSE(f64_stored, StoredDraws<double>)
OPTMC_REVERSE(f64_philox, FreshDraws<double, PhiloxWords>)
OPTMC_REVERSE(f64_twister, FreshDraws<double, TwisterWords>)

}  // namespace optmc::cuda
