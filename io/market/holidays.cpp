// Reads a list of holidays.
#include <fmt/format.h>

#include <algorithm>

#include "io/market/market_table.hpp"
#include "io/market/tables.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr std::string_view holiday_headers = "date dates datum holidaydate holiday holidays day";

// A bare list has no header, so its first date stands in that place.
Table with_first_date(const Table& table, std::size_t column) {
    Table list;
    list.name = table.name;
    list.separator = table.separator;
    list.headers = {"date"};
    list.add_row(1, std::array{TableCell{table.headers[column]}});
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (table.is_faulty(row)) table.refuse_faulty(row);
        list.add_row(table.line(row), std::array{table.cell(row, column)});
    }
    return list;
}

}  // namespace

Table holidays_table(Source source, Diagnostics& diagnostics) {
    const auto knows = [](auto header) {
        return is_among(key_before_unit(header), holiday_headers);
    };
    return read_table(std::move(source), knows, diagnostics);
}

void add_holidays(const Table& table, const BookOptions& options, Market& market,
                  Diagnostics& diagnostics) {
    if (const auto first = std::ranges::find_if(table.headers, is_date);
        first != table.headers.end()) {
        const auto column = static_cast<std::size_t>(first - table.headers.begin());
        return add_holidays(with_first_date(table, column), options, market, diagnostics);
    }
    MarketTable cells{table, Field::holidays, "a column date", options, market, diagnostics};
    const std::size_t dates = cells.require(holiday_headers, "a date");
    for (const std::size_t row : cells.rows()) market.holidays.push_back(cells.date(row, dates));
    std::ranges::sort(market.holidays);
    cells.finish();
    const auto calendars = column_among(table, "calendar exchange currency ccy country market");
    const auto is_another = [&](std::size_t row) {
        return calendars && cells.text(row, *calendars) != cells.text(0, *calendars);
    };
    if (calendars && std::ranges::any_of(cells.rows(), is_another)) {
        diagnostics.warn(
            codes::ignored_column, table.about(role_of(Field::holidays)),
            fmt::format("column {} is ignored: every date is a holiday for every trade",
                        in_quotes(table.headers[*calendars])));
    }
}

}  // namespace optmc::io
