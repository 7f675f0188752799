// Formats numbers for people, with only as many digits as are meaningful.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "optmc/result.hpp"

namespace optmc::io {

// Rounds to at most `digits` significant digits, with no trailing zeros after the point.
std::string significant(double value, int digits);

// Rounds to the second significant digit of `error`, or to 9 digits if the error is absent or 0.
std::string rounded(double value, std::optional<double> error);

// Gives "10.4501 +/- 0.0010", or only the value if it has no error.
std::string with_error(double value, std::optional<double> error);

// Formats an amount, with commas from 1,000 on. With no error it rounds to cents, or to four digits
// if the amount is under 10.
std::string money(double value, std::optional<double> error = {});

// Gives "30.619 to 30.635".
std::string from_to(Interval interval, std::optional<double> error);

// The standard error that a 95% interval implies.
std::optional<double> error_of(const std::optional<Interval>& interval);

// Gives "850 us", "1.23 ms", "4.5 s", "12 min" or "3.4 h".
std::string duration(double seconds);

// Gives "432M" or "1.2G".
std::string abbreviated(double count);

// Gives "1 path" or "1,000 paths".
std::string counted(std::uint64_t count, std::string_view noun);

// Gives "scalar avx2".
std::string isa_list(std::span<const Isa> isas);

// Gives "2 threads (avx2)" or "4 ranks, rank 0 with GPU 0".
std::string hardware_of(const RunInfo& run);

}  // namespace optmc::io
