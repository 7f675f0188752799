// Numbers for people to read: no more digits than they deserve.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "optmc/result.hpp"

namespace optmc::io {

// To at most `digits` significant digits, with no trailing zeros after the point.
std::string significant(double value, int digits);

// To the second significant digit of `error`; with no error, or one of 0, to 9 digits.
std::string rounded(double value, std::optional<double> error);

// "10.4501 +/- 0.0010", or the value alone if it has no error.
std::string with_error(double value, std::optional<double> error);

// With commas from 1,000 on. With no error to round by: to cents, or four digits of what is
// smaller.
std::string money(double value, std::optional<double> error = {});

// "30.619 to 30.635".
std::string from_to(Interval interval, std::optional<double> error);

// The standard error that a 95% interval implies.
std::optional<double> error_of(const std::optional<Interval>& interval);

// "850 us", "1.23 ms", "4.5 s", "12 min", "3.4 h".
std::string duration(double seconds);

// "432M", "1.2G".
std::string abbreviated(double count);

// "1 path", "1,000 paths".
std::string counted(std::uint64_t count, std::string_view noun);

// "scalar avx2".
std::string isa_list(std::span<const Isa> isas);

// "2 threads (avx2)", "4 ranks, rank 0 with GPU 0".
std::string hardware_of(const RunInfo& run);

}  // namespace optmc::io
