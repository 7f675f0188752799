// What `optmc bench` concludes from its timings.
#include "apps/commands/bench_report.hpp"

#include <doctest/doctest.h>

#include <string>
#include <vector>

using namespace optmc;
using namespace optmc::apps;

namespace {

Timing timing(Backend backend, Precision precision, std::uint64_t digest) {
    return {.job = {{}, {.precision = precision}},
            .warm = {1, 1, 1},
            .run = {.backend = backend},
            .digests = {digest, digest}};
}

bool agree(const Timing& a, const Timing& b) {
    return !find_disagreement(std::vector{a, b});
}

}  // namespace

TEST_CASE("digests must agree in double everywhere, and in single on one kind of backend") {
    using enum Backend;
    using enum Precision;
    CHECK(agree(timing(cpu, float64, 1), timing(cuda, float64, 1)));
    CHECK_FALSE(agree(timing(cpu, float64, 1), timing(cuda, float64, 2)));
    CHECK_FALSE(agree(timing(cuda, float32, 1), timing(cuda, float32, 2)));
    CHECK(agree(timing(cpu, float32, 1), timing(cuda, float32, 2)));
    CHECK(agree(timing(cpu, float32, 1), timing(cpu, float64, 2)));

    Timing erratic = timing(cpu, float64, 1);
    erratic.repeatable = false;
    CHECK_FALSE(agree(timing(cpu, float64, 1), erratic));
}

TEST_CASE("the fastest launch shape is the one with the least warm median") {
    std::vector<Timing> timings;
    for (const auto& [block_size, median] : {std::pair{64U, 3.0}, {128U, 2.0}, {256U, 4.0}}) {
        Timing& shaped = timings.emplace_back(timing(Backend::cuda, Precision::float64, 1));
        shaped.run.block_size = block_size;
        shaped.run.grid_size = 7;
        shaped.warm.median = median;
    }
    timings.push_back(timing(Backend::cpu, Precision::float64, 1));
    CHECK(bench_report(timings, io::Format::table, 0)
              .ends_with("Fastest launch shape: block 128, grid 7\n"));
}
