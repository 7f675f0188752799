// Tells a dated table's rows from its titles, headers and footers. The dates are found first, since
// they look alike in every layout and headers do not.
#include "io/series/dated_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>
#include <utility>

#include "io/fields/fields.hpp"
#include "io/infer/spelt_date.hpp"
#include "io/infer/spelt_number.hpp"
#include "io/tables/csv_lines.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

using Line = std::vector<std::string>;

Line line_of(const Table& table, std::size_t row) {
    Line line(table.width(row));
    for (std::size_t column = 0; column < line.size(); ++column) {
        line[column] = trim(text_at(table, row, column));
    }
    return line;
}

std::size_t rows_in_sample(const Table& table) {
    return std::min(table.rows(), sampled_rows);
}

bool has_any_number(const Table& table, std::size_t row, std::size_t except) {
    for (std::size_t column = 0; column < table.width(row); ++column) {
        if (column != except && has_number_at(table, row, column)) return true;
    }
    return false;
}

bool is_line_of_dates(const Line& line) {
    const auto is_spelt = [](const std::string& text) { return is_date(text) && !is_number(text); };
    const auto dates = std::ranges::count_if(line, is_spelt);
    return dates >= 3 && 2 * dates > std::ssize(line) && line.back() != line[line.size() - 2] &&
           std::ranges::none_of(line, [](const std::string& text) { return is_number(text); });
}

// Makes a row of each column. `dates` was on the line `line`, and the rows from `first` were below.
Table transposed(const Table& table, const Line& dates, std::size_t line, std::size_t first) {
    Table turned;
    turned.name = table.name;
    turned.separator = table.separator;
    for (std::size_t row = first; row < table.rows(); ++row) {
        if (table.is_faulty(row)) table.refuse_faulty(row);
        if (table.width(row) > dates.size()) {
            table.refuse_line(codes::malformed, table.line(row),
                              "more cells than there are dates above them");
        }
    }
    for (std::size_t column = 0; column < dates.size(); ++column) {
        std::vector<TableCell> cells{
            {is_date(dates[column]) ? std::string_view{dates[column]} : ""}};
        for (std::size_t row = first; row < table.rows(); ++row) {
            cells.push_back(table.cell(row, column));
        }
        turned.add_row(line, cells);
    }
    return turned;
}

void turn_if_dates_run_across(Table& table) {
    constexpr std::size_t most_titles = 10;
    if (is_line_of_dates(table.headers)) {
        table = transposed(table, table.headers, 1, 0);
        return;
    }
    for (std::size_t row = 0; row < most_titles && row + 1 < table.rows(); ++row) {
        if (!table.headers.empty() || has_spelt_date_at(table, row + 1, 0)) return;
        if (const Line line = line_of(table, row); is_line_of_dates(line)) {
            table = transposed(table, line, table.line(row), row + 1);
            return;
        }
    }
}

struct DateColumnGuess {
    std::size_t column = 0;
    std::size_t evidence = 0;
    int header_merit = 0;
    std::size_t below_header = 0;  // the first row below its header
};

// A number such as 46465 counts as a date only below a header of dates, or in the first column.
DateColumnGuess guess_at(const Table& table, std::size_t column) {
    DateColumnGuess guess{column};
    if (column < table.headers.size()) {
        guess.header_merit = merit_as_date_header(table.headers[column]);
    }
    for (std::size_t row = 0; row < rows_in_sample(table); ++row) {
        const bool is_figure = has_number_at(table, row, column);
        if (is_figure && guess.header_merit == 0 && column > 0) continue;
        const std::string text = text_at(table, row, column);
        if (is_date(text)) {
            guess.evidence += !is_figure || guess.header_merit > 0 ? 2 : 1;
        } else if (const int merit = merit_as_date_header(text);
                   merit > guess.header_merit &&
                   guess.evidence <= (row + 1 < table.rows() ? 2U : 0U)) {
            guess = {column, 0, merit, row + 1};
        }
    }
    return guess;
}

[[noreturn]] void refuse_undated(const Table& table) {
    Line headers = table.headers;
    for (std::size_t row = 0; row < rows_in_sample(table) && headers.size() < 2; ++row) {
        headers = line_of(table, row);
    }
    const auto is_header = [&](std::string_view text) {
        return std::ranges::count(headers, text) > 0;
    };
    const std::size_t last = table.rows() - 1;
    const bool is_matrix = has_any_number(table, last, 0) && !has_gap_at(table, last, 0) &&
                           is_header(text_at(table, last, 0));
    table.refuse(codes::missing,
                 message("no column is date, among {}: {}", quoted_list(headers),
                         is_matrix ? message("it looks like a matrix of correlations or "
                                             "covariances, as for {}; use prices by date",
                                             mention(Field::factors))
                                   : Message{"add each row's date"}),
                 "date");
}

DateColumnGuess find_date_column(const Table& table) {
    std::size_t width = table.headers.size();
    for (std::size_t row = 0; row < rows_in_sample(table); ++row) {
        width = std::max(width, table.width(row));
    }
    std::vector<DateColumnGuess> guesses;
    std::size_t most = 0;
    for (std::size_t column = 0; column < width; ++column) {
        most = std::max(most, guesses.emplace_back(guess_at(table, column)).evidence);
    }
    const auto best = std::ranges::max_element(guesses, {}, [&](const DateColumnGuess& guess) {
        return std::pair{2 * guess.evidence > most, guess.header_merit};
    });
    if (best == guesses.end() || (most == 0 && best->header_merit == 0)) refuse_undated(table);
    return *best;
}

// Some exchanges have numeric tickers, so a line of numbers may be a header.
bool holds_values(const Table& table, std::size_t row, std::size_t date_column,
                  const LabelReader& reader) {
    const std::string corner = text_at(table, row, date_column);
    const auto is_wanted = [&](const std::string& text) { return reader.is_wanted(text); };
    if (is_date(corner)) return true;
    return has_any_number(table, row, date_column) && merit_as_date_header(corner) == 0 &&
           !is_name_header_of_series(corner) &&
           std::ranges::none_of(line_of(table, row), is_wanted);
}

std::size_t first_row_of_values(const Table& table, const DateColumnGuess& dates,
                                const LabelReader& reader) {
    std::size_t first = dates.below_header;
    while (first < table.rows() && !(is_date(text_at(table, first, dates.column)) &&
                                     has_any_number(table, first, dates.column))) {
        ++first;
    }
    while (first > dates.below_header && holds_values(table, first - 1, dates.column, reader))
        --first;
    return first;
}

// A page of prices may have a row for each dividend and split, with words in place of prices.
bool is_event(const Table& table, std::size_t row, std::size_t date_column) {
    if (has_any_number(table, row, date_column)) return false;
    return std::ranges::any_of(line_of(table, row), [](const std::string& text) {
        const auto is_event_word = [](const std::string& word) {
            return is_among(word, "dividend dividends split splits gain gains");
        };
        return std::ranges::any_of(text, is_digit) &&
               std::ranges::any_of(words_of(text), is_event_word);
    });
}

enum class LineKind { values, aside, doubtful };

LineKind kind_of_undated(const Table& table, std::size_t row, const DatedRows& found,
                         bool is_below) {
    const Line line = line_of(table, row);
    const std::vector<TableCell> cells = cells_of(table, row);
    const auto is_same = [&](const Line& head) {
        return std::ranges::equal(head, line, {}, key_of, key_of);
    };
    if (looks_like_totals(cells) || std::ranges::any_of(found.heads, is_same))
        return LineKind::aside;
    const std::string label = text_at(table, row, found.date_column);
    const bool has_figures = has_any_number(table, row, found.date_column);
    if (is_below && !has_figures) return LineKind::aside;
    if (is_below && std::ranges::none_of(label, is_digit)) return LineKind::doubtful;
    if (filled_in(cells) == 0) return LineKind::aside;
    if (has_figures || (!label.empty() && is_digit(label[0]))) return LineKind::values;
    if (filled_in(cells) > 1 && !line[0].starts_with('#')) {
        table.refuse_line(codes::malformed, table.line(row),
                          "a second header, unlike the first: give each table its own file");
    }
    return LineKind::doubtful;
}

// The other blocks of a table with a date column for each name may go on where the first has ended.
bool is_dated(const Table& table, std::size_t row, std::size_t date_column) {
    if (!has_gap_at(table, row, date_column)) return is_date(text_at(table, row, date_column));
    for (std::size_t column = 0; column + 1 < table.width(row); ++column) {
        if (has_number_at(table, row, column + 1) && is_date(text_at(table, row, column)))
            return true;
    }
    return false;
}

}  // namespace

std::string text_at(const Table& table, std::size_t row, std::size_t column) {
    if (column >= table.width(row)) return {};
    const auto number = table.number(row, column);
    return number ? fmt::format("{:.19g}", *number)
                  : std::string{trim(table.cell(row, column).text)};
}

bool has_number_at(const Table& table, std::size_t row, std::size_t column) {
    if (column >= table.width(row)) return false;
    return table.number(row, column) || is_number(table.cell(row, column).text);
}

bool has_spelt_date_at(const Table& table, std::size_t row, std::size_t column) {
    return !has_number_at(table, row, column) && is_date(text_at(table, row, column));
}

bool has_gap_at(const Table& table, std::size_t row, std::size_t column) {
    if (column >= table.width(row)) return true;
    if (table.number(row, column)) return false;
    const std::string_view text = trim(table.cell(row, column).text);
    if (!text.empty() && is_digit(text[0])) return false;
    return is_missing(text) || text == "." || is_spreadsheet_error(text) ||
           is_among(key_of(text), "na nan nat nd null none");
}

DatedRows find_dated_rows(Table& table, const LabelReader& reader, Diagnostics& diagnostics) {
    const auto refuse_empty = [&] {
        table.refuse(codes::missing,
                     "it has no prices: use a header, and a row for each day below it");
    };
    if (table.rows() == 0) refuse_empty();
    if (const std::string first = text_at(table, 0, 0);
        table.rows() == 1 && (first == "{...}" || first == "[...]")) {
        table.refuse(codes::malformed,
                     "this JSON is nested: use a list with an object for each row, as pandas "
                     "writes with orient='records'");
    }
    turn_if_dates_run_across(table);
    if (table.headers.empty() && table.rows() == 1) refuse_empty();
    const DateColumnGuess dates = find_date_column(table);
    const std::size_t first = first_row_of_values(table, dates, reader);
    if (first == table.rows()) refuse_empty();
    std::size_t end = table.rows();
    while (end > first && !is_dated(table, end - 1, dates.column)) --end;

    DatedRows found{.date_column = dates.column};
    if (!table.headers.empty()) found.heads.push_back(table.headers);
    Occurrences asides;
    Occurrences doubtful;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        LineKind kind = LineKind::aside;
        if (row < first) {
            found.heads.push_back(line_of(table, row));
        } else if (table.is_faulty(row) && (row < end || !table.is_delimited)) {
            table.refuse_faulty(row);
        } else if (!is_dated(table, row, dates.column)) {
            kind = kind_of_undated(table, row, found, row >= end);
        } else if (!is_event(table, row, dates.column)) {
            kind = LineKind::values;
        }
        if (kind == LineKind::values) {
            found.rows.push_back(row);
            continue;
        }
        table.set_fault(row, "it holds no values");
        if (row >= first) (kind == LineKind::aside ? asides : doubtful).add(table.line(row));
    }
    if (found.rows.empty()) refuse_empty();
    if (asides) {
        diagnostics.note(codes::skipped_lines, {table.name, asides.first()},
                         fmt::format("not rows of prices: {}", asides.lines()));
    }
    diagnostics.warn_at(doubtful, codes::skipped_lines, table.about(), "no date, so passed over");
    return found;
}

}  // namespace optmc::io
