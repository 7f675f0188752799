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
    const std::vector<SobolDimension> dimensions = sobol_dimensions(1, sobol_max_dimensions, 1);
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

// Returns each step's normal when dimension `chosen` draws 1 and the rest draw 0.
std::vector<double> steps_from(const std::vector<SobolDimension>& dimensions, std::size_t chosen) {
    std::vector<double> stack{0};
    std::vector<double> steps;
    double left = 0;
    for (std::size_t i = 0; i < dimensions.size(); ++i) {
        REQUIRE(dimensions[i].depth + 1 == std::ssize(stack));
        REQUIRE(dimensions[i].depth < sobol_depth);
        stack.push_back(dimensions[i].bridge(left, stack.back(), i == chosen ? 1.0 : 0.0));
        for (int step = 0; step < dimensions[i].finished; ++step) {
            steps.push_back((stack.back() - left) * dimensions[i].scales.at(step));
            left = stack.back();
            stack.pop_back();
        }
    }
    return steps;
}

TEST_CASE("the bridge's steps are independent standard normals, whatever their lengths") {
    const std::vector<double> uneven{0.01, 2, 0.3, 0.3, 1e-4, 5, 0.7};
    for (const auto& dimensions :
         {sobol_dimensions(1, 1, 1), sobol_dimensions(2, 1, 1), sobol_dimensions(7, 1, 1),
          sobol_dimensions(12, 1, 1), sobol_dimensions(7, 1, 1, uneven)}) {
        const std::size_t count = dimensions.size();
        std::vector<std::vector<double>> weights;
        for (std::size_t j = 0; j < count; ++j) weights.push_back(steps_from(dimensions, j));
        for (std::size_t s = 0; s < count; ++s) {
            for (std::size_t t = s; t < count; ++t) {
                double covariance = 0;
                for (const std::vector<double>& row : weights) covariance += row.at(s) * row.at(t);
                CHECK(std::abs(covariance - (s == t ? 1 : 0)) < 1e-10);
            }
        }
    }
    CHECK(steps_from(sobol_dimensions(sobol_max_dimensions, 1, 1), 0).size() ==
          sobol_max_dimensions);
}

TEST_CASE("the first coordinate alone decides where a motion ends") {
    const std::vector<double> lengths{0.1, 0.5, 0.2, 1.2};
    for (std::size_t chosen = 0; chosen < lengths.size(); ++chosen) {
        const std::vector<double> steps = steps_from(sobol_dimensions(4, 1, 1, lengths), chosen);
        double end = 0;
        for (std::size_t i = 0; i < steps.size(); ++i) end += steps[i] * std::sqrt(lengths[i]);
        CHECK(std::abs(end - (chosen == 0 ? std::sqrt(2.0) : 0)) < 1e-14);
    }
}

}  // namespace
}  // namespace optmc::test
