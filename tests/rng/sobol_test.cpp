// Sobol's points against Boost's own, their scrambles, and the bridge.
#include "rng/sobol.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <boost/random/sobol.hpp>
#include <cmath>
#include <set>

namespace optmc::test {
namespace {

TEST_CASE("before scrambling, the points are Boost's in the natural order") {
    const std::vector<SobolDimension> dimensions = sobol_dimensions(sobol_max_dimensions, 1, 1);
    boost::random::sobol theirs(dimensions.size());
    for (const std::uint32_t index : {1U, 2U, 3U, 1000U, 0x8765'4321U, 0xffff'ffffU}) {
        theirs.seed(index - 1);
        CHECK(std::ranges::all_of(dimensions, [&](const SobolDimension& dimension) {
            return reverse_bits<std::uint64_t>(dimension.coordinate(index ^ index >> 1)) ==
                   theirs() >> 32;
        }));
    }
}

TEST_CASE("a scramble keeps one of 1,024 points in each of 1,024 boxes") {
    const std::vector<SobolDimension> dimensions = sobol_dimensions(2, 1, 7);
    const auto at = [&](int dimension, std::uint32_t point, int scramble) {
        return sobol_uniform<double>(dimensions[dimension].coordinate(point),
                                     dimensions[dimension].keys[scramble]);
    };
    for (int scramble = 0; scramble < sobol_scrambles; ++scramble) {
        const int columns = 1 << scramble % 11;
        const int rows = 1024 / columns;
        std::set<std::pair<int, int>> boxes;
        for (std::uint32_t point = 0; point < 1024; ++point) {
            boxes.emplace(at(0, point, scramble) * columns, at(1, point, scramble) * rows);
        }
        CHECK(boxes.size() == 1024);
        CHECK(at(0, 0, scramble) != at(1, 0, scramble));
    }
}

TEST_CASE("the bridge has the covariances of a Brownian motion, for any number of steps") {
    for (const int steps : {1, 2, 7, 12}) {
        // Row t is the motion at t + 1, as a combination of the normals.
        std::vector<std::vector<double>> rows(steps, std::vector<double>(steps));
        const auto weight = [&](int place, int j) { return place < 0 ? 0 : rows[place][j]; };
        int drawn = 0;
        for (const SobolDimension& dimension : sobol_dimensions(steps, 1, 1)) {
            for (int j = 0; j < steps; ++j) {
                rows[dimension.place][j] = dimension.bridge(
                    weight(dimension.left, j), weight(dimension.right, j), j == drawn ? 1.0 : 0.0);
            }
            ++drawn;
        }
        for (int s = 0; s < steps; ++s) {
            for (int t = s; t < steps; ++t) {
                double covariance = 0;
                for (int j = 0; j < steps; ++j) covariance += rows[s][j] * rows[t][j];
                CHECK(std::abs(covariance - (s + 1)) < 1e-13);
            }
        }
    }
}

}  // namespace
}  // namespace optmc::test
