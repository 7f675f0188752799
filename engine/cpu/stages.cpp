// The bodies of the CPU's stages.
//
// CMake compiles this file once per instruction set, and OPTMC_STAGES names the table that it
// defines. Everything else here must have internal linkage or be always inlined, or the linker
// could hand a shared symbol's AVX-512 copy to a CPU without AVX-512. A test checks that.
#include "engine/cpu/stages.hpp"

#include <algorithm>

#include "engine/cpu/normal_stages.hpp"
#include "engine/cpu/pack.hpp"
#include "engine/cpu/path_stages.hpp"
#include "engine/cpu/risk_stages.hpp"
#include "pricing/adjoint/slots.hpp"
#include "rng/mt19937.hpp"
#include "rng/philox.hpp"

namespace optmc::cpu {
namespace {

template <class Real, class Combine>
OPTMC_KERNEL ScalarOf<Real> across_lanes(const Real& values, Combine combine) {
    std::array<ScalarOf<Real>, width_of<Real>> each;
    store(each.data(), values);
#pragma GCC unroll 8
    for (int half = width_of<Real> / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; ++i) each[i] = combine(each[i], each[i + half]);
    }
    return each[0];
}

void generator_philox(std::uint64_t seed, std::uint64_t chunk, std::uint64_t first_word, int count,
                      std::uint32_t* words) {
    using Wide = Pack<std::uint64_t>;
    constexpr int width = width_of<Wide>;
    std::array<std::uint64_t, width> first_blocks{};
    for (int i = 0; i < width; ++i) first_blocks[i] = first_word / 4 + i;
    Wide blocks = load<Wide>(first_blocks.data());
    for (int i = 0; i < count; i += 4 * width, blocks = blocks + width) {
        const auto [early, late] = philox(seed, chunk, blocks);
        const auto [left, right] = zip(early, late);
        store(words + i, left);
        store(words + i + 2 * width, right);
    }
}

void generator_mt19937(std::uint32_t* state, int count, std::uint32_t* words) {
    using Words = Pack<std::uint32_t, 2>;
    for (int i = 0; i < count; i += width_of<Words>) {
        const Words next = mt19937::twist(load<Words>(state + i), load<Words>(state + i + 1),
                                          load<Words>(state + i + mt19937::middle));
        store(state + i + mt19937::state_words, next);
        store(words + i, mt19937::temper(next));
    }
    memmove(state, state + count, mt19937::state_words * sizeof *state);
}

template <class Real, class Scalar>
OPTMC_KERNEL void add_to_lanes(const Scalar* values, int count, Scalar shift,
                               LaneSums<Scalar>& totals) {
    for (int lane = 0; lane < lanes; lane += width_of<Real>) {
        Real sum = load<Real>(&totals.sums[lane]);
        Real squares = load<Real>(&totals.squares[lane]);
        for (int path = lane; path < count; path += lanes) {
            const Real deviation = load<Real>(values + path) - shift;
            sum = sum + deviation;
            squares = fma(deviation, deviation, squares);
        }
        store(&totals.sums[lane], sum);
        store(&totals.squares[lane], squares);
    }
}

template <class Scalar>
void statistics_moments(const Scalar* values, int count, Scalar shift, LaneSums<Scalar>& totals) {
    const int whole = count - count % lanes;
    add_to_lanes<Pack<Scalar>>(values, whole, shift, totals);
    if (whole < count) add_to_lanes<Scalar>(values + whole, count - whole, shift, totals);
}

template <class Real, class Scalar>
OPTMC_KERNEL Scalar* sift_into(Scalar* end, const Scalar* payoffs, int count, Scalar side,
                               Scalar threshold, Sifted& sifted) {
    Real least = all<Real>(sifted.min);
    Real most = all<Real>(sifted.max);
    for (int path = 0; path < count; path += width_of<Real>) {
        const Real payoff = load<Real>(payoffs + path);
        least = min(least, payoff);
        most = max(most, payoff);
        end = append_at_least(end, payoff * side, Real{threshold});
    }
    sifted.min = across_lanes(least, [](Scalar a, Scalar b) { return min(a, b); });
    sifted.max = across_lanes(most, [](Scalar a, Scalar b) { return max(a, b); });
    return end;
}

template <class Scalar>
Sifted statistics_sift(const Scalar* payoffs, int count, Scalar side, Scalar threshold,
                       double* scores) {
    std::array<float, tile_size + tile_slack> singles;  // NOLINT(*-member-init): written first
    Scalar* first = nullptr;
    if constexpr (is_double<Scalar>) {
        first = scores;
    } else {
        first = singles.data();
    }
    const int whole = count - count % lanes;
    Sifted sifted{.min = infinity, .max = -infinity, .candidates = 0};
    // Where the side is a constant 1, nothing is multiplied by it.
    Scalar* end =
        side > 0 ? sift_into<Pack<Scalar, 2>>(first, payoffs, whole, Scalar{1}, threshold, sifted)
                 : sift_into<Pack<Scalar, 2>>(first, payoffs, whole, side, threshold, sifted);
    end = sift_into<Scalar>(end, payoffs + whole, count - whole, side, threshold, sifted);
    sifted.candidates = static_cast<int>(end - first);
    if constexpr (!is_double<Scalar>) {
        using Doubles = Pack<double, 2>;
        store(end, Pack<float, 1>{0});
        for (int i = 0; i < sifted.candidates; i += width_of<Doubles>) {
            for (int j = i; j < i + width_of<Doubles>; ++j) scores[j] = singles[j];
        }
    }
    return sifted;
}

TailTotals statistics_tail(double* scores, int count, const Bracket& bracket,
                           const TailGrid& grid) {
    using Real = Pack<double, 1>;
    const Real zero{0};
    const Real one{1};
    store(scores + count, Real{__builtin_nan("")});  // NaN padding fails every comparison
    std::array<Real, 6> totals{zero, zero, zero, zero, zero, zero};
    auto& [from_low, over_low, from_high, over_high, sum, squares] = totals;
    for (int i = 0; i < count; i += width_of<Real>) {
        const Real score = load<Real>(scores + i);
        const Real term = select(score > bracket.high, grid.term(score), zero);
        from_low = from_low + select(score >= bracket.low, one, zero);
        over_low = over_low + select(score > bracket.low, one, zero);
        from_high = from_high + select(score >= bracket.high, one, zero);
        over_high = over_high + select(score > bracket.high, one, zero);
        sum = sum + term;
        squares = squares + TailGrid::square(term);
    }
    const auto plus = [](double a, double b) { return a + b; };
    return {across_lanes(from_low, plus),  across_lanes(over_low, plus),
            across_lanes(from_high, plus), across_lanes(over_high, plus),
            across_lanes(sum, plus),       across_lanes(squares, plus)};
}

// A lane adds up its paths first, as on a GPU. These loops are the compiler's to vectorise.
std::uint64_t reverse_tally(const double* a, const double* b, const Slot& slot) {
    std::array<double, group_paths> products;  // NOLINT(*-member-init): written first
    if (b != nullptr) {
        for (int i = 0; i < group_paths; ++i) products[i] = a[i] * b[i];
        a = products.data();
    }
    std::array<std::uint64_t, lanes> terms;  // NOLINT(*-member-init)
    std::uint64_t total = 0;
    std::uint64_t excess = 0;
    for (int lane = 0; lane < lanes; ++lane) {
        double sum = adjoint::rounder;
#pragma GCC unroll 4
        for (int i = 0; i < group_paths; i += lanes) sum = fma(a[i + lane], slot.scale, sum);
        total += terms[lane] = adjoint::term_in(sum);
        excess |= adjoint::excess_in(sum);
    }
    if (slot.lane_stride == 0) *slot.sum += total;
    for (int lane = 0; slot.lane_stride != 0 && lane < lanes; ++lane)
        slot.sum[lane * slot.lane_stride] += terms[lane];
    return excess;
}

std::uint64_t reverse_scatter(const double* a, const double* b, const Slot& first, int nodes) {
    using Real = Pack<double, 1>;
    std::array<double, group_paths> inside;  // NOLINT(*-member-init): written first
    for (int i = 0; i < group_paths; i += width_of<Real>)
        store(&inside[i], adjoint::among_nodes(load<Real>(a + i), nodes));
    std::array<Pair<std::uint64_t>, group_paths> terms;  // NOLINT(*-member-init)
    std::array<int, group_paths> places;                 // NOLINT(*-member-init)
    std::uint64_t excess = 0;
    for (int i = 0; i < group_paths; ++i) {
        const auto [below, share] = adjoint::nodes_around(inside[i], nodes);
        const auto [whole, upper] = adjoint::node_terms(b[i], share, first.scale);
        places[i] = below;
        terms[i] = {adjoint::term_in(whole) - adjoint::term_in(upper), adjoint::term_in(upper)};
        excess |= adjoint::excess_in(whole);
    }
    std::uint64_t* const sums = first.sum;
    const std::ptrdiff_t stride = first.lane_stride;
    for (int i = 0; i < group_paths; i += lanes) {
        for (int lane = 0; lane < lanes; ++lane) {
            std::uint64_t* const pair = sums + lane * stride + places[i + lane];
            pair[0] += terms[i + lane].first;
            pair[1] += terms[i + lane].second;
        }
    }
    return excess;
}

template <class Scalar>
constexpr PrecisionStages<Scalar> precision_stages{.normals = box_muller_normals<Scalar>,
                                                   .sobol = sobol_normals<Scalar>,
                                                   .paths = path_payoffs<Scalar>,
                                                   .program = path_program<Scalar>,
                                                   .moves = risk_moves<Scalar>,
                                                   .risk_losses = risk_losses<Scalar>,
                                                   .contract_losses = risk_contract_losses<Scalar>,
                                                   .moments = statistics_moments<Scalar>,
                                                   .sift = statistics_sift<Scalar>};

}  // namespace

extern const Stages OPTMC_STAGES;
constinit const Stages OPTMC_STAGES{.philox = generator_philox,
                                    .twister = generator_mt19937,
                                    .doubles = precision_stages<double>,
                                    .singles = precision_stages<float>,
                                    .tail = statistics_tail,
                                    .tally = reverse_tally,
                                    .scatter = reverse_scatter};

}  // namespace optmc::cpu
