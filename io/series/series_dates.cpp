// Decides how a column spells its dates, from the whole column.
#include "io/series/series_dates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

using RowList = std::span<const std::size_t>;

// Gives the digits of the longest Unix time in a column of them, and otherwise 0. Times near 1970
// are short, and their unit shows only beside the others.
std::size_t digits_of_unix_times(const Table& table, RowList rows, std::size_t column) {
    std::size_t longest = 0;
    std::size_t dates = 0;
    std::size_t others = 0;
    for (const std::size_t row : rows) {
        if (has_gap_at(table, row, column)) continue;
        if (!has_number_at(table, row, column)) return 0;
        const std::string text = text_at(table, row, column);
        std::string_view rest = std::string_view{text}.substr(text.starts_with('-') ? 1 : 0);
        const std::size_t digits = take_digits(rest).size();
        longest = std::max(longest, digits);
        if (is_date(text)) {
            ++(digits > 8 ? dates : others);
        } else if (digits == 10 || digits == 12) {  // a date with its hour
            ++others;
        }
    }
    return dates > others ? longest : 0;
}

// Whether the dates are trading days that mostly follow one another, under this order.
bool are_daily(std::span<const SpeltDate> dates, DateOrder order) {
    using namespace std::chrono;
    std::set<Day> days;
    for (const SpeltDate& spelt : dates) {
        const auto date = spelt.value(order);
        if (!date || weekday{*date}.iso_encoding() > 5) return false;
        days.insert(*date);
    }
    std::size_t steps = 0;
    for (const Day day : days) steps += days.contains(day + std::chrono::days{1}) ? 1 : 0;
    return days.size() >= 3 && 2 * steps >= days.size();
}

// 02/01, 02/02 and 02/03 are three days in a row under one order, and three months under the other.
std::optional<DateOrder> order_of_daily(std::span<const SpeltDate> dates) {
    const bool day_first = are_daily(dates, DateOrder::dmy);
    if (day_first == are_daily(dates, DateOrder::mdy)) return std::nullopt;
    return day_first ? DateOrder::dmy : DateOrder::mdy;
}

}  // namespace

SeriesDates::SeriesDates(const Table& table, RowList rows, std::span<const Series> series,
                         const StatedConventions& stated, Diagnostics& diagnostics)
    : table_(&table) {
    const Conventions conventions{table, stated};
    const Grid grid = Grid{table, conventions, {}}.reading("date");
    for (const Series& one : series) columns_.try_emplace(one.dated_by, table.rows());
    bool is_inferred = false;
    for (auto& [column, stamps] : columns_) {
        const std::size_t unix_digits = digits_of_unix_times(table, rows, column);
        std::vector<std::size_t> dated;
        std::vector<SpeltDate> dates;
        std::vector<bool> have_times;
        for (const std::size_t row : rows) {
            if (has_gap_at(table, row, column)) continue;
            const std::string text = text_at(table, row, column);
            dated.push_back(row);
            const auto time = scan_unix_time(text, unix_digits);
            const Day day = std::chrono::floor<std::chrono::days>(time.value_or(Day{}));
            dates.push_back(time ? SpeltDate{day, day} : scan_date(text));
            have_times.push_back(time ? *time != day : has_time_of_day(text));
        }
        const auto implied = stated.date_order ? std::nullopt : order_of_daily(dates);
        const DateOrder order = conventions.date_order(column, implied);
        is_inferred =
            is_inferred || (implied && std::ranges::all_of(dates, [](const SpeltDate& date) {
                                return date.day_first && date.month_first;
                            }));
        for (std::size_t i = 0; i < dates.size(); ++i) {
            if (const auto date = dates[i].value(order)) {
                stamps[dated[i]] = Stamp{*date, have_times[i]};
            } else if (dates[i].day_first || dates[i].month_first) {
                grid.refuse_value(dated[i], column,
                                  fmt::format("the {} first, as the rest of the column does",
                                              order == DateOrder::dmy ? "day" : "month"));
            } else {
                grid.refuse_value(dated[i], column, "a day of the calendar, such as 2027-03-19");
            }
        }
    }
    if (is_inferred) {
        diagnostics.note(codes::read_as, table.about("date_order"),
                         "day and month are read in the order that makes the dates daily");
    }
}

std::vector<std::optional<Day>> SeriesDates::of(const Series& series, int shift) const {
    const auto& stamps = columns_.at(series.dated_by);
    std::vector<std::optional<Day>> days;
    days.reserve(series.rows->size());
    for (const std::size_t row : *series.rows) {
        const auto& stamp = stamps[row];
        days.push_back(
            stamp ? std::optional{stamp->day + std::chrono::days{stamp->has_time ? shift : 0}}
                  : std::nullopt);
    }
    return days;
}

int SeriesDates::zone_shift(const Series& series) const {
    using namespace std::chrono;
    const auto& stamps = columns_.at(series.dated_by);
    std::array<bool, 7> seen{};
    for (const std::size_t row : *series.rows) {
        const auto& stamp = stamps[row];
        if (stamp && stamp->has_time && !has_gap_at(*table_, row, series.column)) {
            seen.at(weekday{stamp->day}.c_encoding()) = true;
        }
    }
    const auto has = [&](weekday day) { return seen.at(day.c_encoding()); };
    if (has(Sunday) && !has(Friday) && !has(Saturday)) return 1;
    return has(Saturday) && !has(Sunday) && !has(Monday) ? -1 : 0;
}

}  // namespace optmc::io
