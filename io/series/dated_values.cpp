// Reads the chosen series, and aligns them by date.
#include "io/series/dated_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "io/series/series_dates.hpp"
#include "io/tables/row_widths.hpp"

namespace optmc::io {
namespace {

// A row that ends early has gaps. Where each name has its own dates, that is to be expected.
void check_dated_rows(Table& table, const DatedRows& found, std::span<const DatedColumn> columns,
                      Diagnostics& diagnostics) {
    if (!table.is_delimited) return;
    const bool has_blocks = columns.front().dated_by != columns.back().dated_by;
    Diagnostics unsaid;
    check_widths(
        table, [](std::string_view /*header*/) { return false; },
        has_blocks ? unsaid : diagnostics);
    for (const std::size_t row : found.rows) {
        if (table.is_faulty(row) && table.width(row) > 1) table.refuse_faulty(row);
    }
}

class Aligner {
public:
    Aligner(const Table& table, std::span<const Series> series, const SeriesDates& dates)
        : table_(&table), series_(series), dates_(&dates) {}

    DatedValues align(const Grid& grid, const DatedRequest& request, Diagnostics& diagnostics) {
        DatedValues values{.file = table_->name};
        std::vector<std::string> shifted;
        for (const Series& series : series_) {
            values.names.push_back(series.wanted);
            values.labels.push_back(series.title);
            if (shifts_.emplace_back(dates_->zone_shift(series)) != 0)
                shifted.push_back(series.title);
        }
        for (const auto& [day, line] : lines_by_day()) {
            days_.push_back(day);
            values.dates.emplace_back(day);
            values.cells.insert(values.cells.end(), series_.size(),
                                {.line = static_cast<std::uint32_t>(line)});
        }
        bool is_ordered = true;
        for (std::size_t name = 0; name < series_.size(); ++name) {
            is_ordered = fill(name, grid, request, values) && is_ordered;
        }
        if (!shifted.empty()) {
            diagnostics.note(codes::read_as, table_->about("date"),
                             fmt::format("the times of {} are shown in another zone than their "
                                         "market's, so each is moved to its own trading day",
                                         quoted_list(shifted)));
        }
        if (!is_ordered) {
            diagnostics.warn(codes::doubtful_history, table_->about("date"),
                             "the dates are out of order, and are read sorted");
        }
        return values;
    }

private:
    // A row on which every series has a gap gives a date too, unless series are shifted: it may
    // then be the row of another market's day.
    [[nodiscard]] std::map<Day, std::size_t> lines_by_day() const {
        const bool any_shift = std::ranges::any_of(shifts_, [](int shift) { return shift != 0; });
        std::map<Day, std::size_t> lines;
        for (std::size_t name = 0; name < series_.size(); ++name) {
            const Series& series = series_[name];
            const Series* const before = name > 0 ? &series_[name - 1] : nullptr;
            if (!any_shift && before != nullptr && before->rows == series.rows &&
                before->dated_by == series.dated_by) {
                continue;
            }
            const auto days = dates_->of(series, shifts_[name]);
            for (std::size_t i = 0; i < days.size(); ++i) {
                const std::size_t row = (*series.rows)[i];
                if (const auto day = days[i];
                    day && !(any_shift && has_gap_at(*table_, row, series.column))) {
                    lines.emplace(*day, table_->line(row));
                }
            }
        }
        return lines;
    }

    // Returns whether the series runs one way in time.
    bool fill(std::size_t name, const Grid& grid, const DatedRequest& request,
              DatedValues& values) const {
        const Series& series = series_[name];
        const Grid dates = grid.reading("date");
        const Grid numbers = grid.reading(request.field);
        const auto days = dates_->of(series, shifts_[name]);
        std::vector<Day> order;
        for (std::size_t i = 0; i < days.size(); ++i) {
            const std::size_t row = (*series.rows)[i];
            if (has_gap_at(*table_, row, series.column)) continue;
            const auto number = numbers.number(row, series.column, request.allowed);
            const auto day = days[i];
            if (!day)
                dates.refuse(codes::missing, row, series.dated_by,
                             "missing: give each price its date");
            if (!number) continue;
            const std::size_t place = std::ranges::lower_bound(days_, *day) - days_.begin();
            DatedValues::Cell& cell = values.cells[place * series_.size() + name];
            if (cell.value == number->value) continue;  // as where two downloads overlap
            if (!cell.is_gap()) {
                dates.refuse(codes::repeated, row, series.dated_by,
                             fmt::format("{} is also on line {}: use one row for each day",
                                         format_date(*day), cell.line));
            }
            cell = {number->value, static_cast<std::uint32_t>(table_->line(row)), number->percent};
            order.push_back(*day);
        }
        return std::ranges::is_sorted(order) || std::ranges::is_sorted(order, std::greater{});
    }

    const Table* table_;
    std::span<const Series> series_;
    const SeriesDates* dates_;
    std::vector<int> shifts_;  // by series
    std::vector<Day> days_;
};

}  // namespace

DatedValues read_dated_values(Table table, const DatedRequest& request, Diagnostics& diagnostics) {
    const LabelReader reader{request.names, request.column};
    const DatedRows found = find_dated_rows(table, reader, diagnostics);
    const std::vector<DatedColumn> columns = read_dated_columns(table, found, reader);
    check_dated_rows(table, found, columns, diagnostics);
    const std::vector<Series> series =
        choose_series(table, list_series(table, found, columns, reader), request.names,
                      request.column, request.use, diagnostics);
    if (series.empty()) return {.file = table.name};

    std::vector<std::size_t> used;
    std::vector<std::size_t> not_numbers;
    for (const Series& one : series) {
        if (used.empty() || used.back() != one.column) used.push_back(one.column);
    }
    for (std::size_t column = 0; column < columns.size(); ++column) {
        if (columns[column].kind != DatedColumn::Kind::numbers) not_numbers.push_back(column);
    }
    const Grid grid{table, {table, request.conventions, not_numbers}, used};
    const SeriesDates dates{table, found.rows, series, request.conventions, diagnostics};
    return Aligner{table, series, dates}.align(grid, request, diagnostics);
}

}  // namespace optmc::io
