// The part of a program's kernel that is the same for every program: its draws, its math and its
// tallies. nvcc compiles this file to PTX, which is embedded as text. registers.hpp lists its
// names.
#include "engine/cuda/items.cuh"
#include "engine/cuda/ptx/registers.hpp"
#include "pricing/market/band.hpp"
#include "rng/math/poisson.hpp"

namespace optmc {

// One lane's paths, as a lane type with just enough arithmetic for correlate_in_place.
template <class Scalar>
struct LanePaths : cuda::Normals<Scalar> {
    LanePaths() = default;
    OPTMC_KERNEL explicit LanePaths(Scalar value)
        : cuda::Normals<Scalar>{{value, value, value, value}} {}

    friend OPTMC_KERNEL LanePaths fma(const LanePaths& a, const LanePaths& b, LanePaths c) {
        for (int i = 0; i < cuda::paths_per_lane; ++i) c[i] = fma(a[i], b[i], c[i]);
        return c;
    }
};

template <class Scalar>
struct LaneTraits<LanePaths<Scalar>> : LaneTraits<Scalar> {};

namespace cuda {

template <int Number>
__device__ void read_register(std::uint32_t& word) {
    asm volatile("mov.b32 %0, %%word%1;" : "=r"(word) : "n"(Number));
}
template <int Number>
__device__ void read_register(double& x) {
    asm volatile("mov.f64 %0, %%x%1;" : "=d"(x) : "n"(Number));
}
template <int Number>
__device__ void read_register(float& x) {
    asm volatile("mov.f32 %0, %%x%1;" : "=f"(x) : "n"(Number));
}

template <int Number>
__device__ void write_register(std::uint32_t word) {
    asm volatile("mov.b32 %%word%1, %0;" : : "r"(word), "n"(Number));
}
template <int Number>
__device__ void write_register(double x) {
    asm volatile("mov.f64 %%x%1, %0;" : : "d"(x), "n"(Number));
}
template <int Number>
__device__ void write_register(float x) {
    asm volatile("mov.f32 %%x%1, %0;" : : "f"(x), "n"(Number));
}

// Moves any value from or to the registers from `First` on. Part is a word, or a number for %x.
template <class Value, int First, class Part = std::uint32_t>
__device__ Value take() {
    std::array<Part, sizeof(Value) / sizeof(Part)> parts;
    [&]<int... I>(std::integer_sequence<int, I...>) {
        (read_register<First + I>(parts[I]), ...);
    }
    (std::make_integer_sequence<int, sizeof(Value) / sizeof(Part)>{});
    return reinterpret<Value>(parts);
}

template <int First, class Part = std::uint32_t, class Value>
__device__ void give(const Value& value) {
    const auto parts = reinterpret<std::array<Part, sizeof(Value) / sizeof(Part)>>(value);
    [&]<int... I>(std::integer_sequence<int, I...>) {
        (write_register<First + I>(parts[I]), ...);
    }
    (std::make_integer_sequence<int, sizeof(Value) / sizeof(Part)>{});
}

__device__ inline int output_count() {
    return take<int, word_register::output_count>();
}

__device__ inline bool is_mirrored() {
    return take<int, word_register::is_mirrored>() != 0;
}

template <class Scalar>
__device__ Normals<Scalar> pair_means(Normals<Scalar> values) {
    for (Scalar& value : values) value = (value + __shfl_xor_sync(whole_warp, value, 1)) / 2;
    return values;
}

// Applies an operation to all of a lane's paths. `quick` has no branch, and needs moderate
// operands.
template <class Quick, class Safe>
__device__ void replace_arguments(Normals<double> a, Normals<double> b, bool are_moderate,
                                  Quick quick, Safe safe) {
    Normals<double> results;
    for (int i = 0; i < paths_per_lane; ++i) results[i] = quick(a[i], b[i]);
#pragma unroll 1
    for (int i = 0; !are_moderate && i < paths_per_lane; ++i) {
        results = {{results[1], results[2], results[3], safe(a[0], b[0])}};
        a = {{a[1], a[2], a[3], a[0]}};
        b = {{b[1], b[2], b[3], b[0]}};
    }
    give<x_register::arguments, double>(results);
}

#ifdef __CUDA_ARCH__
extern "C" __device__ void optmc_divide_f64() {
    const auto [a, b] = take<Pair<Normals<double>>, x_register::arguments, double>();
    bool are_moderate = true;
    for (int i = 0; i < paths_per_lane; ++i)
        are_moderate &= gpu::is_moderate(fabs(a[i])) & gpu::is_moderate(fabs(b[i]));
    replace_arguments(
        a, b, are_moderate, [](double x, double y) { return gpu::divide_any(x, y); },
        [](double x, double y) { return x / y; });
}

extern "C" __device__ void optmc_sqrt_f64() {
    const auto a = take<Normals<double>, x_register::arguments, double>();
    bool are_moderate = true;
    for (const double x : a) are_moderate &= gpu::is_moderate(x);
    replace_arguments(
        a, a, are_moderate, [](double x, double) { return gpu::root(x); },
        [](double x, double) { return sqrt(x); });
}
#endif

template <class Scalar, class Formula>
__device__ void replace_argument(Formula formula) {
    give<x_register::arguments, Scalar>(formula(take<Scalar, x_register::arguments, Scalar>()));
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
    std::byte* const memory =
        work.memory + warp * work.warp_memory + lane() * sizeof(Normals<Scalar>);
    for_each_item<Scalar, Draws>(
        work, [&](unsigned position, int paths, Draws& draws, WarpTally<Scalar>& tally) {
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

// A value in memory takes one Normals for each lane.
template <class Scalar>
__device__ __forceinline__ void correlate() {
    auto* const normals = take<LanePaths<Scalar>*, word_register::first>();
    const auto* const factor = take<const double*, word_register::second>();
    const int size = take<int, word_register::whole>();
    __builtin_assume(__isGlobal(normals) && __isGlobal(factor));
    correlate_in_place<LanePaths<Scalar>>(
        factor, size, [=](std::ptrdiff_t j) { return normals[j * lanes]; },
        [=](std::ptrdiff_t i, const LanePaths<Scalar>& z) { normals[i * lanes] = z; });
}

template <class Scalar>
__device__ Scalar count_jumps(Scalar u) {
    return poisson_count(u, take<double, word_register::first>(),
                         take<double, word_register::second>());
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
// clang-format on

OPTMC_PRECISION(f64, double)
OPTMC_PRECISION(f32, float)

}  // namespace cuda
}  // namespace optmc
