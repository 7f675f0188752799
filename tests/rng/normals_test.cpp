// The distribution of the normals, and their independence. Bounds are 5 standard errors.
#include <algorithm>
#include <numbers>
#include <numeric>

#include "engine/cpu/words.hpp"
#include "rng/box_muller.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

constexpr std::array generators{Generator::mt19937, Generator::philox};

template <class Scalar>
std::vector<double> normals(const Streams& streams, Range chunks) {
    const cpu::Stages& stages = cpu::stages_for(cpu::usable_isas().back());
    std::vector<double> all;
    std::array<Scalar, cpu::tile_size> tile{};
    for (std::uint64_t chunk = chunks.first; chunk < chunks.end; ++chunk) {
        cpu::Words words(stages, streams, chunk);
        for (int done = 0; done < max_chunk_paths; done += cpu::tile_size) {
            stages.in<Scalar>().normals(words.next(cpu::tile_turns), cpu::tile_turns, tile.data());
            all.insert(all.end(), tile.begin(), tile.end());
        }
    }
    return all;
}

double normal_cdf(double x) {
    return std::erfc(-x / std::numbers::sqrt2) / 2;
}

// The x in [1, 4) whose root is within about 2^-100 of halfway between two doubles. Scaled, such a
// midpoint is an odd m of 54 bits whose square is within k of a double, and Hensel's lemma finds m.
std::vector<double> squares_of_midpoints() {
    __extension__ using Wide = unsigned __int128;
    constexpr std::uint64_t bit_53 = std::uint64_t{1} << 53;
    std::vector<double> squares;
    for (std::int64_t k = -1023; k < 1024; k += 8) {  // an odd square is 1 modulo 8
        std::uint64_t low = 1;
        for (int bit = 3; bit < 54; ++bit) low |= ((low * low - k) >> bit & 1) << (bit - 1);
        for (const std::uint64_t m : {bit_53 + low, 2 * bit_53 - low}) {
            const Wide square = Wide{m} * m - k;
            const auto x = static_cast<double>(square);
            if (static_cast<Wide>(x) == square) squares.push_back(x * 0x1p-106);
        }
    }
    return squares;
}

// So AVX-512's iteration rounds every root correctly, whatever a CPU's first guess at it is.
TEST_CASE("no radius lies very near to halfway between two doubles") {
    const std::vector<double> squares = squares_of_midpoints();
    CHECK(squares.size() > 256);
    CHECK(std::ranges::count(squares, 1 + 0x1p-52) == 1);  // the best known of them
    for (const double square : squares) {
        for (int power = -42; power < 6; power += 2) {
            const double x = std::ldexp(square, power);
            const double nearest = std::floor(std::exp(-x / 2) * 0x1p40);
            for (const double step : {-1, 0, 1}) {
                const double u = std::clamp(nearest + step, 0.0, 0x1p40 - 1) * 0x1p-40 + 0x1p-41;
                CHECK(minus_two_log(u) != x);
            }
        }
    }
}

void check_moments(const std::vector<double>& sample) {
    const auto n = static_cast<double>(sample.size());
    // The mean and the variance of z^k.
    const std::array<Pair<double>, 4> exact{{{0, 1}, {1, 2}, {0, 15}, {3, 96}}};
    std::array<double, 4> sums{};
    for (const double z : sample) {
        double power = 1;
        for (double& sum : sums) sum += power *= z;
    }
    for (std::size_t k = 0; k < exact.size(); ++k) {
        CHECK(sums[k] / n == within_errors(5, {exact[k].first, std::sqrt(exact[k].second / n)}));
    }
}

void check_tails(const std::vector<double>& sample) {
    for (const double edge : {-4.0, -3.0, -2.0, 2.0, 3.0, 4.0}) {
        const double expected = static_cast<double>(sample.size()) * normal_cdf(-std::abs(edge));
        const auto beyond = std::ranges::count_if(sample, [&](double z) { return z / edge > 1; });
        CHECK(static_cast<double>(beyond) == within_errors(5, {expected, std::sqrt(expected)}));
    }
}

// P(sqrt(n) D > 2.7) is 1e-6.
void check_kolmogorov_smirnov(std::vector<double> sample) {
    std::ranges::sort(sample);
    const auto n = static_cast<double>(sample.size());
    double distance = 0;
    for (std::size_t i = 0; i < sample.size(); ++i) {
        const double gap = normal_cdf(sample[i]) - static_cast<double>(i) / n;
        distance = std::max({distance, gap, 1 / n - gap});
    }
    CHECK(distance * std::sqrt(n) < 2.7);
}

// Of the values and of their squares, which a shared radius would correlate.
void check_uncorrelated(std::span<const double> a, std::span<const double> b) {
    const auto n = static_cast<double>(a.size());
    double values = 0;
    double squares = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        values += a[i] * b[i];
        squares += (a[i] * a[i] - 1) * (b[i] * b[i] - 1) / 2;
    }
    CHECK(values / n == within_errors(5, {0, 1 / std::sqrt(n)}));
    CHECK(squares / n == within_errors(5, {0, 1 / std::sqrt(n)}));
}

TEST_CASE_TEMPLATE("normals pass moment, tail and Kolmogorov-Smirnov tests", Scalar, double,
                   float) {
    for (const Generator generator : generators) {
        const std::vector<double> sample = normals<Scalar>({generator, 1}, {0, 128});
        check_moments(sample);
        check_tails(sample);
        check_kolmogorov_smirnov({sample.begin(), sample.begin() + 500'000});
    }
}

TEST_CASE("neighbouring draws, chunks and seeds are uncorrelated") {
    for (const Generator generator : generators) {
        const std::vector<double> sample = normals<double>({generator, 0}, {0, 33});
        const std::span<const double> first = std::span(sample).first(32 * max_chunk_paths);
        for (const int lag : {1, lanes, 2 * lanes, group_paths, 227, 624, max_chunk_paths}) {
            check_uncorrelated(first, std::span(sample).subspan(lag));
        }
        for (const std::uint64_t seed : {1ULL, 2ULL, 1ULL << 32}) {
            check_uncorrelated(first, normals<double>({generator, seed}, {0, 32}));
        }
    }
}

TEST_CASE_TEMPLATE("every instruction set puts each normal where the layout says", Scalar, double,
                   float) {
    for (const Isa isa : cpu::usable_isas()) {
        const cpu::Stages& stages = cpu::stages_for(isa);
        cpu::Words source(stages, {Generator::philox, 5}, 9);
        const std::uint32_t* words = source.next(2);
        std::array<Scalar, std::size_t{2} * group_paths> made{};
        stages.in<Scalar>().normals(words, 2, made.data());
        for (int i = 0; i < 2 * group_paths; ++i) {
            const int row = i % group_paths / lanes;
            const int word = i / group_paths * group_paths + 4 * (i % lanes) + row / 2 * 2;
            const Pair<Scalar> pair = box_muller<Scalar>(words[word], words[word + 1]);
            REQUIRE(made[i] == (row % 2 == 0 ? pair.first : pair.second));
        }
    }
}

}  // namespace
}  // namespace optmc::test
