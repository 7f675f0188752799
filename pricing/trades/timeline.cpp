#include "pricing/trades/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace optmc {

std::vector<double> distinct_times(std::vector<double> times) {
    std::ranges::sort(times);
    const auto is_same = [](double a, double b) { return b - a <= same_time; };
    times.erase(std::unique(times.begin(), times.end(), is_same), times.end());
    return times;
}

// It goes backwards, so that the expiry falls on the last of the dates even if they all coincide.
Timeline merge_schedules(std::span<const std::vector<double>> schedules) {
    std::vector<std::span<const double>> left(schedules.begin(), schedules.end());
    Timeline timeline;
    timeline.reserve(schedules[0].size() + 1);
    while (!std::ranges::all_of(left, [](auto times) { return times.empty(); })) {
        TimelineDate date{.time = std::numeric_limits<double>::lowest()};
        for (const auto times : left) {
            if (!times.empty()) date.time = std::max(date.time, times.back());
        }
        for (std::size_t i = 0; i < left.size(); ++i) {
            if (left[i].empty() || left[i].back() < date.time - same_time) continue;
            date.due |= Schedules{1} << i;
            left[i] = left[i].first(left[i].size() - 1);
        }
        timeline.push_back(date);
    }
    std::ranges::reverse(timeline);

    TimelineDate before;
    for (TimelineDate& date : timeline) {
        date.years = date.time - (before.time > same_time ? before.time : 0);
        if (std::abs(date.years - before.years) < 1e-10 * date.years) date.years = before.years;
        before = date;
    }
    return timeline;
}

std::vector<DateRun> runs_of(const Timeline& timeline, Schedules apart) {
    std::vector<DateRun> runs{{}};
    for (std::size_t i = 1; i < timeline.size(); ++i) {
        const TimelineDate& date = timeline[i];
        const TimelineDate& before = timeline[i - 1];
        if (i > 1 && date.years == before.years && date.due == before.due &&
            (date.due & apart) == 0) {
            ++runs.back().count;
        } else {
            runs.push_back({.first = i});
        }
    }
    return runs;
}

std::int64_t steps_in(const Timeline& timeline) {
    std::int64_t steps = 0;
    for (const TimelineDate& date : timeline) steps += date.substeps;
    return steps;
}

double longest_step_in(const Timeline& timeline) {
    double longest = 0;
    for (const TimelineDate& date : timeline)
        longest = std::max(longest, date.years / date.substeps);
    return longest;
}

std::vector<double> uneven_steps_in(const Timeline& timeline) {
    const auto differ = [](const TimelineDate& a, const TimelineDate& b) {
        return a.years != b.years;
    };
    std::vector<double> years;
    if (std::ranges::adjacent_find(timeline, differ) == timeline.end()) return years;
    for (const TimelineDate& date : timeline) {
        years.insert(years.end(), date.substeps, date.years / date.substeps);
    }
    return years;
}

}  // namespace optmc
