// Finds a market table's columns by their headers, and reads its cells.
#include "io/market/market_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/infer/column_values.hpp"
#include "io/market/currencies.hpp"
#include "io/market/tenor.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// A number under "tenor" or "term" may as well be months as years.
std::optional<double> units_a_year(const std::string& header) {
    const std::string key = key_before_unit(header);
    const HeaderUnit unit = unit_of_header(header);
    if (unit == HeaderUnit::days || is_among(key, "days dte")) return 365;
    const bool is_years = unit == HeaderUnit::years ||
                          (unit == HeaderUnit::none && is_among(key, "maturity time years t ttm"));
    return is_years ? std::optional{1.0} : std::nullopt;
}

}  // namespace

bool is_date_or_tenor(std::string_view text) {
    return is_date(text) || scan_tenor(text);
}

std::optional<std::size_t> column_among(const Table& table, std::string_view headers) {
    for (const std::string_view wanted : split(headers, ' ')) {
        std::optional<std::size_t> found;
        for (std::size_t column = 0; column < table.headers.size(); ++column) {
            const std::string key = key_before_unit(table.headers[column]);
            const bool has_unit = key.starts_with(wanted) && key.size() > wanted.size() &&
                                  is_among(key.substr(wanted.size()), "pct percent");
            if (key != wanted && !has_unit) continue;
            if (found) {
                table.refuse(codes::repeated,
                             fmt::format("columns {} and {} could each be the {}: keep one",
                                         in_quotes(table.headers[*found]),
                                         in_quotes(table.headers[column]), wanted));
            }
            found = column;
        }
        if (found) return found;
    }
    return std::nullopt;
}

Table unpivoted(const Table& grid, std::span<const std::size_t> across,
                const std::string& across_header, const std::string& value_header) {
    Table list;
    list.name = grid.name;
    list.separator = grid.separator;
    std::vector<std::size_t> others;
    for (std::size_t column = 0; column < grid.headers.size(); ++column) {
        if (std::ranges::count(across, column) > 0) continue;
        others.push_back(column);
        list.headers.push_back(grid.headers[column]);
    }
    list.headers.insert(list.headers.end(), {across_header, value_header});
    for (std::size_t row = 0; row < grid.rows(); ++row) {
        if (grid.is_faulty(row)) grid.refuse_faulty(row);
        std::vector<TableCell> cells(list.headers.size());
        for (std::size_t i = 0; i < others.size(); ++i) cells[i] = grid.cell(row, others[i]);
        for (const std::size_t column : across) {
            cells[others.size()] = {grid.headers[column]};
            cells.back() = grid.cell(row, column);
            list.add_row(grid.line(row), cells);
        }
    }
    return list;
}

MarketTable::MarketTable(const Table& table, Field field, std::string_view layout,
                         const BookOptions& options, Market& market, Diagnostics& diagnostics)
    : table_(&table),
      field_(field),
      layout_(layout),
      options_(&options),
      market_(&market),
      diagnostics_(&diagnostics),
      rows_(table.rows()),
      taken_(table.headers.size()),
      grids_(table.headers.size()),
      orders_(table.headers.size()) {
    std::iota(rows_.begin(), rows_.end(), 0);
    for (const std::size_t row : rows_) {
        if (table.is_faulty(row)) table.refuse_faulty(row);
    }
}

std::optional<std::size_t> MarketTable::take(std::string_view headers) {
    const auto column = column_among(*table_, headers);
    if (column) taken_[*column] = true;
    return column;
}

std::optional<std::size_t> MarketTable::take_key(Field key) {
    const auto column = take(key == Field::currency ? currency_headers : name_headers);
    if (!column) missing_key_ = key;
    return column;
}

std::size_t MarketTable::require(std::string_view headers, std::string_view what) {
    if (const auto column = take(headers)) return *column;
    table_->refuse(codes::missing,
                   fmt::format("no column is {}, among {}: use {}", what,
                               quoted_list(table_->headers), layout_),
                   role_of(field_));
}

void MarketTable::require_time(std::string_view headers) {
    time_ = require(fmt::format("{} {} date datum", headers, period_headers),
                    "a date, a tenor or a maturity");
    units_a_year_ = units_a_year(table_->headers[time_]);
}

// Beside a tenor, a "date" may instead be the pillar's own, and is then the more exact.
void MarketTable::keep_today() {
    const auto days = column_among(*table_, day_headers);
    if (!days || days == time_ || rows_.empty() || !has_values(*table_, *days)) return;
    taken_[*days] = true;
    const Date now = today(rows_.front());
    std::vector<std::size_t> todays;
    bool has_later = false;
    bool has_earlier = false;
    for (const std::size_t row : rows_) {
        const Date day = date(row, *days);
        if (day == now) todays.push_back(row);
        has_later = has_later || day > now;
        has_earlier = has_earlier || day < now;
    }
    const bool is_plain_date = is_among(key_of(table_->headers[*days]), "date datum");
    const bool is_of_today = !todays.empty() && time(todays.front()) > 2.0 / 365;
    const bool is_one_day = date(rows_.front(), *days) == date(rows_.back(), *days);
    if (is_plain_date && has_later && !has_earlier && todays.size() <= 1 && !is_of_today &&
        (!is_one_day || rows_.size() == 1)) {
        taken_[time_] = false;
        time_ = *days;
        units_a_year_.reset();
    } else if (todays.empty()) {
        table_->refuse(codes::missing,
                       fmt::format("column {} has no row for the valuation date, {}",
                                   in_quotes(table_->headers[*days]), format_date(now)),
                       role_of(field_));
    } else {
        rows_ = std::move(todays);
    }
}

std::string_view MarketTable::text(std::size_t row, std::size_t column) const {
    return trim(table_->cell(row, column).text);
}

bool MarketTable::is_gap(std::size_t row, std::size_t column) const {
    if (table_->number(row, column)) return false;
    const std::string_view cell = text(row, column);
    return is_missing(cell) || is_among(lower_case(cell), ". na nan null none");
}

// The flags describe the book, so they settle only what the table leaves open.
Conventions MarketTable::conventions() const {
    StatedConventions stated = options_->conventions;
    stated.binding = false;
    const auto names = column_among(*table_, name_headers);
    return {*table_, stated, names ? std::vector{*names} : std::vector<std::size_t>{}};
}

Date MarketTable::today(std::size_t row) {
    if (!market_->today) {
        table_->refuse_line(codes::missing, table_->line(row),
                            message("its dates and tenors are counted from the valuation date, "
                                    "which never defaults to today: give {}",
                                    mention(Field::valuation_date)),
                            role_of(Field::valuation_date));
    }
    market_->is_dated = true;
    return *market_->today;
}

Date MarketTable::date(std::size_t row, std::size_t column) {
    std::optional<DateOrder>& order = orders_[column];
    if (!order) order = conventions().date_order(column);
    if (const auto day = scan_date(text(row, column)).value(*order)) return *day;
    refuse_value(row, column,
                 is_date(text(row, column))
                     ? fmt::format("the {} first, as the rest of the column does",
                                   order == DateOrder::dmy ? "day" : "month")
                 : column != time_ || field_ == Field::holidays
                     ? "a date such as 2027-06-18"
                     : "a date such as 2027-06-18, a tenor such as 3M, or years under the header "
                       "maturity");
}

double MarketTable::time(std::size_t row) {
    const std::string_view cell = time_text(row);
    if (units_a_year_ && is_number(cell)) {
        const Grid::Number plain = number(row, time_, "a number");
        const double years = plain.value / *units_a_year_;
        if (!plain.percent && std::abs(years) <= most_market_years) return years;
    }
    const auto tenor = scan_tenor(cell);
    const Date day = tenor ? tenor->after(today(row)) : date(row, time_);
    return years_between(today(row), day, DayCount::actual_365);
}

Grid::Number MarketTable::number(std::size_t row, std::size_t column, std::string_view allowed,
                                 std::optional<Unit> unit) {
    std::optional<Grid>& grid = grids_[column];
    if (!grid) grid = Grid{*table_, conventions(), std::array{column}}.reading(role_of(field_));
    const std::string& header = table_->headers[column];
    const std::string key = key_of(header);
    const bool says_percent = key.ends_with("pct") || key.ends_with("percent");
    const HeaderUnit stated = says_percent ? HeaderUnit::percent : unit_of_header(header);
    const bool is_percent =
        stated == HeaderUnit::percent || (stated != HeaderUnit::fraction && unit == Unit::percent);
    const int shift = stated == HeaderUnit::basis_points ? -4 : is_percent ? -2 : 0;
    auto found = grid->number(row, column, allowed, shift);
    if (!found) refuse(codes::missing, row, column, fmt::format("missing: give {}", allowed));
    found->percent = found->percent || shift != 0;
    return *found;
}

double MarketTable::annual(std::size_t row, std::size_t column, Field like,
                           std::optional<Unit> unit) {
    const std::string words = allowed(like);
    const Grid::Number found = number(row, column, words, unit);
    const bool is_stated =
        found.percent || unit || unit_of_header(table_->headers[column]) == HeaderUnit::fraction;
    const Annual value{found.value, is_stated, found.percent};
    if (found.currency || !in_range(info(like).domain, value)) refuse_value(row, column, words);
    if (unit_doubt(like, value) == UnitDoubt::error) {
        refuse(codes::doubtful_unit, row, column, unit_advice(like, value));
    }
    doubtful_.add(table_->line(row), like, value);
    has_signs_ = has_signs_ || found.percent;
    if (!is_stated && std::abs(found.value) > 1e-4) bare_.add(table_->line(row));
    return found.value;
}

std::size_t MarketTable::underlying(std::size_t row, std::optional<std::size_t> column,
                                    TableNames& listed) {
    const std::string_view name = column ? text(row, *column) : "";
    if (column && (is_missing(name) || is_spreadsheet_error(name))) {
        refuse(codes::missing, row, *column, "missing: give each row the name of its underlying");
    }
    const auto [known, is_new] =
        listed.by_key.emplace(market_->key_of_name(name), listed.names.size());
    if (is_new) listed.names.emplace_back(name);
    return known->second;
}

void MarketTable::refuse(Code code, std::size_t row, std::size_t column,
                         const Message& problem) const {
    table_->refuse_line(code, table_->line(row),
                        message("column {}: {}", in_quotes(table_->headers[column]), problem),
                        role_of(field_));
}

void MarketTable::refuse_value(std::size_t row, std::size_t column,
                               std::string_view allowed) const {
    refuse(codes::not_allowed, row, column,
           fmt::format("{} is not allowed: use {}", in_quotes(text(row, column)), allowed));
}

void MarketTable::finish() const {
    const About about = table_->about(role_of(field_));
    std::vector<std::string> ignored;
    for (std::size_t column = 0; column < taken_.size(); ++column) {
        if (taken_[column] || !has_values(*table_, column)) continue;
        const std::string& header = ignored.emplace_back(table_->headers[column]);
        const auto is_word = [](std::string_view cell) {
            return !is_number(cell) && !is_date_or_tenor(cell);
        };
        const auto is_another = [&](std::size_t row) {
            return text(row, column) != text(rows_[0], column);
        };
        if (key_of(header) == "compounding") {
            diagnostics_->warn(
                codes::ignored_column, about,
                fmt::format("column {} is ignored: a zero rate is continuously compounded",
                            in_quotes(header)));
        } else if (missing_key_ && table_->all_values(column, word_test(is_word)) &&
                   std::ranges::any_of(rows_, is_another)) {
            diagnostics_->warn(codes::ignored_column, about,
                               fmt::format("column {0} is ignored, so all the rows are for one "
                                           "{1}: if it says which, head it {1}",
                                           in_quotes(header), role_of(*missing_key_)));
        }
    }
    if (!ignored.empty()) {
        diagnostics_->note(codes::ignored_column, about, "ignored " + quoted_list(ignored));
    }
    diagnostics_->warn_at(doubtful_.lines, codes::doubtful_unit, about, doubtful_.advice);
    if (has_signs_) {
        diagnostics_->warn_at(bare_, codes::doubtful_unit, about,
                              "read as a fraction, though other cells have a percent sign");
    }
}

}  // namespace optmc::io
