// Tests a history for filled days, missing days and splits.
#include "io/risk/history_doubts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

using DayList = std::span<const std::size_t>;
using Prices = std::span<const double>;

// Fewer moves than this say too little about what is usual for a price.
constexpr std::size_t fewest_to_judge = 20;

unsigned weekday_of(Date date) {  // Monday is 1
    return std::chrono::weekday{date}.iso_encoding();
}

bool has_same_prices(const DatedValues& values, std::size_t day, std::size_t other) {
    for (std::size_t name = 0; name < values.labels.size(); ++name) {
        if (values.at(day, name).value != values.at(other, name).value) return false;
    }
    return true;
}

void warn_of_missing_days(const DatedValues& values, DayList days, Diagnostics& diagnostics) {
    using std::chrono::sys_days;
    constexpr std::chrono::days longest_weekend{5};  // from a Thursday to a Tuesday
    Occurrences breaks;
    std::string first;
    std::size_t skips = 0;
    for (std::size_t i = 1; i < days.size(); ++i) {
        const Date before = values.dates[days[i - 1]];
        const Date date = values.dates[days[i]];
        const int usual_step = weekday_of(before) == 5 ? 3 : 1;
        skips += (sys_days{date} - sys_days{before}).count() > usual_step ? 1 : 0;
        if (sys_days{date} - sys_days{before} > longest_weekend) {
            first = breaks ? first : format_date(before) + " to " + format_date(date);
            breaks.add(values.at(days[i], 0).line);
        }
    }
    if (!breaks && days.size() > fewest_to_judge && 2 * skips >= days.size()) {
        diagnostics.warn(codes::doubtful_history, {values.file, 0, "date"},
                         "most dates are several trading days apart, and each step counts as one, "
                         "so the risk is overstated: use daily prices");
    }
    const bool is_sparse = 2 * breaks.count() >= days.size();
    diagnostics.warn_at(
        breaks, codes::doubtful_history, {values.file, 0, "date"},
        fmt::format("a gap in the dates, first from {}, counts as one trading day{}", first,
                    is_sparse ? ", so the risk is overstated: use daily prices" : ""));
}

double median_move(Prices prices) {
    std::vector<double> moves;
    for (std::size_t i = 1; i < prices.size(); ++i)
        moves.push_back(std::abs(prices[i] / prices[i - 1] - 1));
    const auto middle = moves.begin() + std::ssize(moves) / 2;
    std::ranges::nth_element(moves, middle);
    return *middle;
}

// Any large change may be a split. So may a smaller fall that is far beyond the usual move, and
// within three usual moves of the ratio of a common split.
bool may_be_split(double before, double after, double usual_move) {
    constexpr double largest_usual_ratio = 1.45;  // just under a three-for-two split
    if (std::max(before, after) > largest_usual_ratio * std::min(before, after)) return true;
    const double ratio = before / after;
    const auto is_near = [&](double split) { return std::abs(ratio / split - 1) < 3 * usual_move; };
    return ratio - 1 > 12 * usual_move &&
           (is_near(3.0 / 2) || is_near(4.0 / 3) || is_near(5.0 / 4));
}

// Interpolation leaves each Sunday half way from Saturday to Monday, unlike a market that is open.
bool has_smooth_weekends(const DatedValues& values, DayList days, Prices prices) {
    std::size_t sundays = 0;
    std::size_t smooth = 0;
    for (std::size_t i = 1; i + 1 < days.size(); ++i) {
        if (weekday_of(values.dates[days[i]]) != 7) continue;
        const double across = prices[i + 1] - prices[i - 1];
        ++sundays;
        smooth += std::abs(prices[i] - prices[i - 1] - across / 2) < std::abs(across) / 10 ? 1 : 0;
    }
    return sundays >= 4 && 3 * smooth > 2 * sundays;
}

// Ratios of prices, such as 1.02, scatter around 1, whereas a price stays near the day before's.
bool looks_like_ratios(Prices prices) {
    double from_one = 0;
    double from_before = 0;
    for (std::size_t i = 1; i < prices.size(); ++i) {
        from_one += (prices[i] - 1) * (prices[i] - 1);
        from_before += (prices[i] - prices[i - 1]) * (prices[i] - prices[i - 1]);
    }
    return from_before > from_one;
}

std::size_t unchanged_days(Prices prices) {
    std::size_t count = 0;
    for (std::size_t i = 1; i < prices.size(); ++i) count += prices[i] == prices[i - 1] ? 1 : 0;
    return count;
}

}  // namespace

std::vector<std::size_t> remove_filled_weekends(const DatedValues& values,
                                                std::vector<std::size_t>& days) {
    std::vector<std::size_t> filled;
    std::size_t weekend_days = 0;
    for (std::size_t i = 0; i < days.size(); ++i) {
        if (weekday_of(values.dates[days[i]]) <= 5) continue;
        ++weekend_days;
        if ((i > 0 && has_same_prices(values, days[i], days[i - 1])) ||
            (i + 1 < days.size() && has_same_prices(values, days[i], days[i + 1]))) {
            filled.push_back(days[i]);
        }
    }
    if (filled.size() < 2 || 10 * filled.size() < 9 * weekend_days) return {};
    std::erase_if(days, [&](std::size_t day) { return std::ranges::binary_search(filled, day); });
    return filled;
}

void warn_of_filled_weekends(const DatedValues& values, DayList removed, Diagnostics& diagnostics) {
    if (removed.empty()) return;
    diagnostics.warn(codes::doubtful_history, {values.file, values.at(removed[0], 0).line, "date"},
                     fmt::format("{} left out, first {}: the weekends only repeat a weekday's "
                                 "prices, and would understate the risk",
                                 counted(removed.size(), "weekend date"),
                                 format_date(values.dates[removed[0]])));
}

void warn_of_doubts(const DatedValues& values, DayList days, Diagnostics& diagnostics) {
    warn_of_missing_days(values, days, diagnostics);
    Occurrences splits;
    std::string first_split;
    std::vector<std::string> filled;
    std::vector<std::string> ratios;
    std::vector<double> prices(days.size());
    const bool is_long = days.size() > fewest_to_judge;
    for (std::size_t name = 0; name < values.labels.size(); ++name) {
        const std::string& label = values.labels[name];
        std::ranges::transform(days, prices.begin(),
                               [&](std::size_t day) { return values.at(day, name).value; });
        const double usual_move = is_long ? median_move(prices) : 0;
        for (std::size_t i = 1; i < days.size(); ++i) {
            if (!may_be_split(prices[i - 1], prices[i], usual_move)) continue;
            if (!splits) {
                first_split =
                    fmt::format("{} goes from {} to {} on {}", in_quotes(label), prices[i - 1],
                                prices[i], format_date(values.dates[days[i]]));
            }
            splits.add(values.at(days[i], name).line);
        }
        if (is_long && (5 * unchanged_days(prices) > days.size() ||
                        has_smooth_weekends(values, days, prices))) {
            filled.push_back(label);
        }
        if (is_long && looks_like_ratios(prices)) ratios.push_back(label);
    }
    const About about{values.file, 0, "close"};
    diagnostics.warn_at(splits, codes::doubtful_history, about,
                        first_split + ": if that is a split and no real move, use adjusted closes");
    if (!filled.empty()) {
        diagnostics.warn(codes::doubtful_history, about,
                         fmt::format("many prices of {} look filled in, as for weekends, which "
                                     "understates the risk: use trading days only",
                                     quoted_list(filled)));
    }
    if (!ratios.empty()) {
        diagnostics.warn(codes::doubtful_history, about,
                         fmt::format("the values of {} scatter around 1, as returns plus 1 do: if "
                                     "they are returns, use closing prices",
                                     quoted_list(ratios)));
    }
}

}  // namespace optmc::io
