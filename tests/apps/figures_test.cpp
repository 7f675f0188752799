// A figure shows the digits that its error supports.
#include "io/text/figures.hpp"

#include <doctest/doctest.h>

using namespace optmc::io;

TEST_CASE("a figure ends at the second digit of its error") {
    CHECK(with_error(10.450123, 0.00104) == "10.4501 +/- 0.0010");
    CHECK(with_error(10.450123, 0.00996) == "10.450 +/- 0.010");
    CHECK(with_error(-4237648123.0, 341000.0) == "-4,237,650,000 +/- 340,000");
    CHECK(with_error(500.0, 6e-10) == "500.00000000000 +/- 6.0e-10");
    CHECK(with_error(9.99974e299, 2e296) == "9.9997e+299 +/- 2.0e+296");
    CHECK(with_error(-1e-9, 0.25) == "0 +/- 0.25");
}

TEST_CASE("a figure with no error has nine digits, less its trailing zeros") {
    CHECK(with_error(0.99446603212, 0.0) == "0.994466032 +/- 0");
    CHECK(with_error(100.0, std::nullopt) == "100");
    CHECK(with_error(1e300, std::nullopt) == "1e+300");
    CHECK(with_error(-0.0, std::nullopt) == "0");
}

TEST_CASE("times and rates take the unit that suits them") {
    CHECK(duration(0.00085) == "850 us");
    CHECK(duration(4.5) == "4.5 s");
    CHECK(duration(5400) == "1.5 h");
    CHECK(abbreviated(4.321e8) == "432M");
}
