// The tables of right answers in data/reference, and checks in standard errors.
#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <cstdint>
#include <map>
#include <ostream>
#include <string>
#include <vector>

#include "optmc/position.hpp"

namespace optmc::test {

// The headline job, whose exact figures follow.
inline constexpr Position written_call{
    .spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2, .quantity = -1};
inline constexpr double call_price = 10.450583572;
inline constexpr double call_stdev = 14.719404;
inline constexpr double call_var = 30.6287;
inline constexpr double call_es = 42.9255;

// A copy with one field changed.
template <class Aggregate, class Field, class Value>
Aggregate with(Aggregate aggregate, Field Aggregate::*field, const Value& value) {
    aggregate.*field = Field(value);
    return aggregate;
}

struct ReferenceRow {
    std::map<std::string, std::string> cells;
    std::uint64_t seed;  // its row number

    [[nodiscard]] bool has(const std::string& column) const {
        return cells.contains(column) && !cells.at(column).empty();
    }
    double operator[](const std::string& column) const { return std::stod(cells.at(column)); }
    [[nodiscard]] Position position() const;  // at the reference premium
};

std::vector<ReferenceRow> european_rows();
std::vector<ReferenceRow> path_rows();   // digitals, Asians, barriers and lookbacks
std::vector<ReferenceRow> model_rows();  // Heston, Merton and Bachelier

struct Estimate {
    double value;
    double std_error = 0;
    double rounding = 0;
};

struct Within {
    Estimate expected;
    double errors;

    friend bool operator==(double actual, const Within& within) {
        const auto& [value, std_error, rounding] = within.expected;
        return std::abs(actual - value) <= within.errors * std_error + rounding;
    }

    friend std::ostream& operator<<(std::ostream& out, const Within& within) {
        return out << within.expected.value << " +- " << within.errors << " x "
                   << within.expected.std_error << " + " << within.expected.rounding;
    }
};

inline Within within_errors(double errors, Estimate expected) {
    return {.expected = expected, .errors = errors};
}

inline Within near(double value, double rounding) {
    return within_errors(0, {.value = value, .rounding = rounding});
}

}  // namespace optmc::test
