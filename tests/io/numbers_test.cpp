// Numbers are read exactly, or not at all.
#include "io/text/numbers.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <string>

using namespace optmc::io;

TEST_CASE("a count may be spelt in any of the usual ways") {
    for (const std::string text :
         {"200000000", "2e8", "2E+8", "200_000_000", "200,000,000", "200M", "0.2G", "0.2b",
          "200,000k", " 200 M ", "200000000.0", "2000e5"}) {
        CAPTURE(text);
        CHECK(parse_count(text) == 200'000'000U);
    }
    CHECK(parse_count("0") == 0U);
    CHECK(parse_count("1.5k") == 1500U);
    CHECK(parse_count("10T") == 10'000'000'000'000U);
}

TEST_CASE("a count is never rounded, wrapped or guessed") {
    CHECK(parse_count("9007199254740993") == 9'007'199'254'740'993U);
    CHECK(parse_count("18446744073709551615") == UINT64_MAX);
    CHECK(parse_count("1.8446744073709551615e19") == UINT64_MAX);
    for (const std::string text : {"18446744073709551616",
                                   "1e20",
                                   "-1",
                                   "1.5",
                                   "1e-1",
                                   "1.0001k",
                                   "",
                                   "M",
                                   "1,00",
                                   "1,0000",
                                   "0,100",
                                   "1000,000",
                                   ",100",
                                   "1__000",
                                   "200.000",
                                   "1.000.000",
                                   "nan",
                                   "inf",
                                   "0x10",
                                   "1e",
                                   "1e99999999999",
                                   "1e2147483647",
                                   "5%",
                                   "1 000",
                                   "2MM"}) {
        CAPTURE(text);
        CHECK_FALSE(parse_count(text));
    }
}

TEST_CASE("any count reads back from its digits, with or without commas") {
    std::mt19937_64 random{1};
    for (int i = 0; i < 5000; ++i) {
        const std::uint64_t count = random() >> (i % 64);
        REQUIRE(parse_count(std::to_string(count)) == count);
        REQUIRE(parse_count(with_commas(count)) == count);
    }
    CHECK(with_commas(1'234'567) == "1,234,567");
}

TEST_CASE("a number is a plain finite decimal") {
    CHECK(parse_number("-1.5") == -1.5);
    CHECK(parse_number("+.5") == 0.5);
    CHECK(parse_number("5.") == 5.0);
    CHECK(parse_number(" 2E-3\t") == 0.002);
    CHECK(parse_number("\u22120.25") == -0.25);
    CHECK_FALSE(std::signbit(parse_number("-0").value_or(-1)));
    for (const std::string text : {"", ".", "-", "nan", "NaN", "inf", "-infinity", "1e999",
                                   "1e-999", "0x1p3", "1,5", "1.2.3", "--1", "+-1", "1e", "1f"}) {
        CAPTURE(text);
        CHECK_FALSE(parse_number(text));
    }
}

TEST_CASE("any double reads back from its shortest decimal") {
    std::mt19937_64 random{2};
    for (int i = 0; i < 5000; ++i) {
        if (const auto value = std::bit_cast<double>(random()); std::isnormal(value)) {
            REQUIRE(parse_number(fmt::format("{}", value)) == value);
        }
    }
}

TEST_CASE("a percentage is the same double as its fraction") {
    static_assert(4.1 / 100 != 0.041);
    for (int hundredths = 0; hundredths < 10'000; ++hundredths) {
        const std::string percent = fmt::format("{}.{:02}", hundredths / 100, hundredths % 100);
        const double fraction = std::strtod(fmt::format("0.{:04}", hundredths).c_str(), nullptr);
        REQUIRE(parse_number(percent, -2) == fraction);
        REQUIRE(move_point(std::strtod(percent.c_str(), nullptr), -2) == fraction);
    }
    CHECK(as_percent(0.07) == "7%");
    CHECK(as_percent(0.975) == "97.5%");
}

TEST_CASE("whatever text is accepted as a number, the C library reads the same") {
    std::mt19937_64 random{3};
    const std::string alphabet = "0011223456789..eE+-,_%k ";
    for (int i = 0; i < 50'000; ++i) {
        std::string text(random() % 8, ' ');
        for (char& c : text) {
            c = alphabet[random() % alphabet.size()];
        }
        CAPTURE(text);
        const auto number = parse_number(text);
        const auto count = parse_count(text);
        if (number) {
            REQUIRE(*number == std::strtod(text.c_str(), nullptr));
        }
        if (number && count) {
            REQUIRE(static_cast<double>(*count) == *number);
        }
    }
}
