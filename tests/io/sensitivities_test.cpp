// Sums of sensitivities, from rows whose errors can be added by hand.
#include <doctest/doctest.h>

#include "io/output/sensitivity_sums.hpp"

using namespace optmc;
using namespace optmc::io;

TEST_CASE("a sum's error is that of its parts, plus what they leave out, or is unknown") {
    SensitivitySum sum;
    sum.add({.value = 10, .std_error = 5.0, .error_parts = {3, 4}}, 2);
    sum.add({.value = 1, .std_error = 13.0, .error_parts = {12, 0, 5}}, -0.5);
    CHECK(sum.value() == 19.5);
    CHECK(sum.error_parts() == std::vector{0.0, 8.0, -2.5});
    sum.add({.value = 0, .std_error = 2.5, .error_parts = {0, 0, 2.5}});
    CHECK(sum.std_error() == 8.0);
    sum.add({.value = 1, .std_error = 0.5}, -4);
    CHECK(sum.std_error() == 10.0);
    CHECK(sum.may_be_noise());
    sum.add({.value = 1});
    CHECK_FALSE(sum.std_error());
}

TEST_CASE("sums keep the order of their keys, and a correlation has no order of names") {
    const Sensitivity one{.value = 1, .std_error = 0.0};
    SensitivitySums sums;
    sums.add({.input = "rate", .currency = "USD", .maturity = 1.0}, one);
    sums.add({.input = "correlation", .underlying = "B", .other = "A"}, one, 2);
    sums.add({.input = "rate", .currency = "EUR", .maturity = 1.0}, one, 4);
    sums.add({.input = "correlation", .underlying = "A", .other = "B"}, one, 8);
    sums.add({.input = "rate", .currency = "USD"}, one, 16);
    const std::vector<Sensitivity> rows = sums.rows();
    REQUIRE(rows.size() == 4);
    CHECK(std::vector{rows[0].value, rows[1].value, rows[2].value, rows[3].value} ==
          std::vector<double>{1, 10, 4, 16});
    CHECK(rows[1].underlying == "B");
}
