// A trade's timeline: the dates of all its schedules in one list, and the steps between them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "pricing/market/forwards.hpp"

namespace optmc {

// A set of schedules. The contract's own follow these five.
using Schedules = std::uint64_t;

inline constexpr std::size_t most_schedules = 64;
inline constexpr Schedules on_dates = 1;
inline constexpr Schedules on_expiry = 2;
inline constexpr Schedules on_start = 4;      // only if it is still to come
inline constexpr Schedules on_market = 8;     // where a step must end, though the trade has no date
inline constexpr Schedules on_exercise = 16;  // a built-in payoff's, before expiry

struct TimelineDate {
    double time = 0;   // from today
    double years = 0;  // since the date before; periods that differ only by rounding are made equal
    Schedules due = 0;  // those that have this date
    int substeps = 1;   // the model's steps since the date before

    // Whether it is one of the trade's own, on which a block may run.
    [[nodiscard]] bool is_own() const { return (due & ~(on_start | on_market)) != 0; }
};

using Timeline = std::vector<TimelineDate>;

// Sorts them, and keeps the first of any that are one date.
std::vector<double> distinct_times(std::vector<double> times);

// Each list rises, and ends at the expiry or before it. A period begins today at the earliest.
Timeline merge_schedules(std::span<const std::vector<double>> schedules);

// Dates in a row that a program can run with the same constants.
struct DateRun {
    std::size_t first = 0;
    int count = 1;
};

// The first date stands alone, and so does any on which one of `apart` is due.
std::vector<DateRun> runs_of(const Timeline& timeline, Schedules apart);

// The number of the model's steps to expiry.
std::int64_t steps_in(const Timeline& timeline);

// In years.
double longest_step_in(const Timeline& timeline);

// The length of each of those steps, or nothing if all are equal.
std::vector<double> uneven_steps_in(const Timeline& timeline);

}  // namespace optmc
