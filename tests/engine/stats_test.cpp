// Exact sums, the ranks of a level, and the tail of a known list of losses.
#include <algorithm>
#include <numeric>
#include <random>

#include "engine/serial/checksum.hpp"
#include "engine/stats/tail.hpp"
#include "optmc/settings.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

TEST_CASE("an exact sum equals integer arithmetic, in any order and any grouping") {
    std::mt19937_64 random(4);
    for (int trial = 0; trial < 200; ++trial) {
        const int unit = static_cast<int>(random() % 200) - 150;
        __int128_t exact = 0;
        std::vector<double> terms(100);
        for (double& term : terms) {
            const std::int64_t digits = static_cast<std::int64_t>(random()) >> 11;
            const int place = static_cast<int>(random() % 60);
            exact += digits * (__int128_t{1} << place);
            term = std::ldexp(static_cast<double>(digits), unit + place);
        }
        ExactSum forwards;
        for (const double term : terms) forwards.add(term);
        std::ranges::shuffle(terms, random);
        std::array<ExactSum, 2> halves;
        for (const double term : terms) halves[random() % 2].add(term);
        halves[0].add(halves[1]);

        const double expected = std::ldexp(static_cast<double>(exact), unit);
        CHECK(forwards.value() == near(expected, std::abs(expected) * 0x1p-51));
        CHECK(forwards.value() == halves[0].value());
    }
}

TEST_CASE("an exact sum survives cancellation, and shows a term that is not finite") {
    ExactSum sum;
    for (const double term : {1e40, -3e-20, -1e40}) sum.add(term);
    CHECK(sum.value() == -3e-20);
    for (const double bad : {HUGE_VAL, std::nan(""), 1e300}) {
        ExactSum spoilt = sum;
        spoilt.add(bad);
        CHECK(std::isnan(spoilt.value()));
    }
}

TEST_CASE("a quantile's rank is taken in exact decimal arithmetic") {
    CHECK(ConfidenceLevel(0.07).ranks(100).quantile == 7);  // 0.07 * 100 is above 7 in doubles
    CHECK(ConfidenceLevel(0.55).ranks(100).quantile == 55);
    CHECK(ConfidenceLevel(0.95).ranks(1).quantile == 1);
    CHECK(ConfidenceLevel(0.95).ranks(1'000'003).quantile == 950'003);
    CHECK(ConfidenceLevel(0.999999).ranks(max_paths).quantile == 999'999'000'000'000);
    CHECK(ConfidenceLevel(1e-9).ranks(10).quantile == 1);
    CHECK(ConfidenceLevel(0.99).tail_share() == 0.01);
}

// Of the losses first, first + 1, and so on.
Pair<double> var_and_es(int first, int count, double confidence) {
    Tallies tallies;
    tallies.reset(1, 1, 1);
    tallies.paths[0] = tallies.tails[0].inside = count;
    tallies.min[0] = first;
    tallies.kept[0].resize(count);
    std::iota(tallies.kept[0].rbegin(), tallies.kept[0].rend(), first);
    Bracket everything;
    const TailGrid grid;
    const ConfidenceLevel level(confidence);
    const TailAnswer answer = TailView(tallies, 0, 0, everything, grid).answer(level.ranks(count));
    return {answer.quantile, answer.quantile + answer.excess / (level.tail_share() * count)};
}

TEST_CASE("var is an order statistic, and es counts the boundary path by its fraction") {
    CHECK(var_and_es(0, 5, 0.75).first == 3);
    CHECK(var_and_es(0, 5, 0.75).second == 3.8);
    CHECK(var_and_es(1, 100, 0.95).first == 95);
    CHECK(var_and_es(1, 100, 0.95).second == 98);
    CHECK(var_and_es(1, 100, 0.99).first == 99);
    CHECK(var_and_es(1, 100, 0.99).second == 100);
}

TEST_CASE("the checksum is CRC-64/XZ") {
    CHECK(checksum("123456789") == 0x995dc9bbdf1939fa);
}

}  // namespace
}  // namespace optmc::test
