// The size of a round, on hardware whose every chunk takes longer than a round should.
#include "engine/run/load_balance.hpp"

#include <doctest/doctest.h>

namespace optmc::test {
namespace {

TEST_CASE("slow chunks do not shrink a round until most of the hardware is idle") {
    constexpr std::uint64_t width = 1000;
    constexpr double chunk_cost = 1e7;
    LoadBalance balance({1e11}, width, false);
    std::uint64_t chunks = 0;
    for (int round = 0; round < 30; ++round) {
        chunks = balance.chunks_for(0.2, chunk_cost, 1);
        const std::uint64_t turns = (chunks + width - 1) / width;
        balance.record(0, chunk_cost * static_cast<double>(chunks),
                       0.5 * static_cast<double>(turns));
    }
    CHECK(chunks == width);
}

}  // namespace
}  // namespace optmc::test
