// Reads a history of closing prices.
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <utility>

#include "io/risk/grid.hpp"
#include "io/risk/moves.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

struct TradingDay {
    Date date;
    std::size_t row;
};

bool is_date_header(std::string_view header) {
    const std::string key = key_before_unit(header);
    return key.ends_with("date") || is_among(key, "dates day datum fecha time datetime timestamp");
}

// Ranks the headers that may be the closing price. An adjusted close ranks highest, because splits
// and dividends cause no false jumps in it.
int merit_as_close(std::string_view header) {
    const std::string key = key_of(header);
    if (is_among(key, "adjclose adjustedclose")) return 2;
    return is_among(key, "close closelast closingprice last settle") ? 1 : 0;
}

std::size_t find_date_column(const Table& table) {
    const auto is_no_price = [](std::string_view text) {
        return is_date(text) && !is_number(text);
    };
    const auto named = std::ranges::find_if(table.headers, is_date_header);
    if (named != table.headers.end()) return named - table.headers.begin();
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        if (table.most_values(column, word_test(is_no_price))) return column;
    }
    table.refuse(
        codes::missing,
        fmt::format("no column is date, among {}: add each row's date", quoted_list(table.headers)),
        "date");
}

std::vector<std::size_t> find_price_columns(const Table& table, std::size_t date_column,
                                            std::span<const std::string> underlyings,
                                            Diagnostics& diagnostics) {
    std::vector<std::string> headers = table.headers;
    headers[date_column].clear();
    // A downloaded history of one underlying has a column such as "Close", and not its name.
    const auto close = std::ranges::max_element(headers, {}, merit_as_close);
    if (underlyings.size() == 1 && !match_names(underlyings, headers)[0] &&
        merit_as_close(*close) > 0) {
        diagnostics.note(
            codes::read_as, table.about("underlying"),
            fmt::format("column {} is taken for the book's underlying", in_quotes(*close)));
        return {static_cast<std::size_t>(close - headers.begin())};
    }
    std::vector<std::size_t> columns =
        find_underlyings(table, underlyings, headers, "column", diagnostics);
    for (const std::size_t column : columns) {
        if (std::ranges::count(headers, headers[column]) > 1) {
            refuse_two_columns(table, headers[column]);
        }
    }
    return columns;
}

// Returns the days in order, the oldest first.
std::vector<TradingDay> read_days(const Table& table, const Grid& grid, std::size_t column,
                                  DateOrder order, Diagnostics& diagnostics) {
    std::vector<TradingDay> days;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const std::string_view text = trim(table.cell(row, column).text);
        const auto date = scan_date(text).value(order);
        if (!date && is_date(text)) {
            grid.refuse_value(row, column,
                              fmt::format("the {} first, as the rest of the column does",
                                          order == DateOrder::dmy ? "day" : "month"));
        } else if (!date) {
            grid.refuse_value(row, column, "a day of the calendar, such as 2027-03-19");
        }
        days.push_back({*date, row});
    }
    if (!std::ranges::is_sorted(days, std::less{}, &TradingDay::date) &&
        !std::ranges::is_sorted(days, std::greater{}, &TradingDay::date)) {
        diagnostics.warn(codes::doubtful_history, table.about("date"),
                         "the dates are out of order, and are read sorted");
    }
    std::ranges::stable_sort(days, {}, &TradingDay::date);
    if (const auto same = std::ranges::adjacent_find(days, {}, &TradingDay::date);
        same != days.end()) {
        grid.refuse(codes::repeated, std::next(same)->row, column,
                    fmt::format("{} is also on line {}: use one row for each day",
                                format_date(same->date), table.line(same->row)));
    }
    return days;
}

bool marks_a_gap(std::string_view text) {
    return trim(text) == "." || is_spreadsheet_error(text) ||
           is_among(key_of(text), "na nan null none");
}

// A gap is refused and not filled, because repeating a close would hide a move and weaken the
// correlations.
std::vector<double> read_closes(const Table& table, const Grid& grid,
                                std::span<const TradingDay> days,
                                std::span<const std::size_t> columns) {
    constexpr std::string_view allowed = "a closing price above 0";
    constexpr std::size_t most_named = 8;
    std::vector<double> closes;
    closes.reserve(days.size() * columns.size());
    std::vector<std::string> gaps;
    std::size_t gap_count = 0;
    for (const auto& [date, row] : days) {
        for (const std::size_t column : columns) {
            const bool is_gap =
                !table.number(row, column) && marks_a_gap(table.cell(row, column).text);
            const auto close = is_gap ? std::nullopt : grid.number(row, column, allowed);
            if (close && (close->percent || close->value <= 0)) {
                grid.refuse_value(row, column, allowed);
            } else if (close) {
                closes.push_back(close->value);
            } else if (++gap_count <= most_named) {
                gaps.push_back(fmt::format("{} on {} (line {})", in_quotes(table.headers[column]),
                                           format_date(date), table.line(row)));
            }
        }
    }
    if (gap_count > most_named) {
        gaps.push_back(fmt::format("and {} more", with_commas(gap_count - most_named)));
    }
    if (!gaps.empty()) {
        table.refuse(codes::missing,
                     fmt::format("no closing price for {}: fill each gap, or delete its row",
                                 fmt::join(gaps, ", ")),
                     "close");
    }
    return closes;
}

void warn_of_missing_days(const Table& table, std::span<const TradingDay> days,
                          Diagnostics& diagnostics) {
    constexpr std::chrono::days longest_weekend{5};  // from a Thursday to a Tuesday
    Occurrences breaks;
    std::string first;
    for (std::size_t day = 1; day < days.size(); ++day) {
        const Date before = days[day - 1].date;
        if (std::chrono::sys_days{days[day].date} - std::chrono::sys_days{before} >
            longest_weekend) {
            first = breaks ? first : format_date(before) + " to " + format_date(days[day].date);
            breaks.add(table.line(days[day].row));
        }
    }
    const bool is_sparse = 2 * breaks.count() >= days.size();
    diagnostics.warn_at(
        breaks, codes::doubtful_history, table.about("date"),
        fmt::format("a gap in the dates, first from {}, counts as one trading day{}", first,
                    is_sparse ? ", so the risk is overstated: use daily prices" : ""));
}

void warn_of_jumps(const Table& table, std::span<const TradingDay> days,
                   std::span<const std::size_t> columns, std::span<const double> closes,
                   Diagnostics& diagnostics) {
    constexpr double largest_usual_ratio = 1.45;  // just under a three-for-two split
    Occurrences jumps;
    std::string first;
    for (std::size_t at = columns.size(); at < closes.size(); ++at) {
        const double before = closes[at - columns.size()];
        if (std::max(closes[at], before) > largest_usual_ratio * std::min(closes[at], before)) {
            const TradingDay& day = days[at / columns.size()];
            first = jumps ? first
                          : fmt::format("{} goes from {} to {} on {}",
                                        in_quotes(table.headers[columns[at % columns.size()]]),
                                        before, closes[at], format_date(day.date));
            jumps.add(table.line(day.row));
        }
    }
    diagnostics.warn_at(jumps, codes::doubtful_history, table.about("close"),
                        first + ": if that is a split and no real move, use adjusted closes");
}

}  // namespace

DatedHistory read_history(const Table& table, const MovesOptions& options,
                          Diagnostics& diagnostics) {
    if (table.rows() == 0) {
        table.refuse(codes::missing,
                     "it has no prices: use a header, and a row for each day below it");
    }
    const std::size_t date_column = find_date_column(table);
    const auto columns = find_price_columns(table, date_column, options.underlyings, diagnostics);
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (table.is_faulty(row)) table.refuse_faulty(row);
    }
    const Conventions conventions{table, options.conventions};
    const Grid grid{table, conventions, columns};
    const DateOrder order = conventions.date_order(date_column);
    const std::vector<TradingDay> days =
        read_days(table, grid.reading("date"), date_column, order, diagnostics);

    DatedHistory history;
    history.prices.underlyings.assign(options.underlyings.begin(), options.underlyings.end());
    history.prices.closes = read_closes(table, grid.reading("close"), days, columns);
    for (const TradingDay& day : days) history.dates.push_back(day.date);
    warn_of_missing_days(table, days, diagnostics);
    warn_of_jumps(table, days, columns, history.prices.closes, diagnostics);
    return history;
}

DatedHistory read_history(Source source, const MovesOptions& options, Diagnostics& diagnostics) {
    const auto knows = [](std::string_view header) {
        return is_date_header(header) || merit_as_close(header) > 0;
    };
    return read_history(read_grid(std::move(source), options.underlyings, knows, diagnostics),
                        options, diagnostics);
}

}  // namespace optmc::io
