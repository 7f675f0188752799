// Reads the flags that apply to a book.
#include "io/books/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

std::vector<NamedColumn> parse_columns(std::string_view lines) {
    std::vector<NamedColumn> columns;
    for (const std::string_view text : split(lines, '\n')) {
        const std::size_t equals = text.find('=');
        const auto role = find_role(trim(text.substr(0, equals)));
        if (equals == std::string_view::npos || !role) refuse_value(Field::column, text);
        if (std::ranges::count(columns, *role, &NamedColumn::role) > 0) {
            refuse(codes::repeated, Field::column,
                   fmt::format("{} is named twice: name it once", *role));
        }
        columns.push_back({*role, std::string{trim(text.substr(equals + 1))}});
    }
    return columns;
}

std::vector<std::string> read_headers(const Inputs& inputs, Field field) {
    std::vector<std::string> headers;
    auto text = inputs.text(field);
    if (!text) return headers;
    std::ranges::replace(*text, ';', ',');
    for (const std::string_view header : split(*text, ',')) {
        if (header.empty()) refuse_value(field, *text);
        headers.emplace_back(header);
    }
    return headers;
}

std::optional<std::string> read_currency(const Inputs& inputs, Field field) {
    auto text = inputs.text(field);
    if (text && trim(*text).empty()) refuse_value(field, *text);
    return text;
}

}  // namespace

BookOptions read_book_options(const Inputs& inputs, Diagnostics& diagnostics) {
    const auto columns = inputs.text(Field::column);
    BookOptions options{
        .terms = read_terms(inputs, diagnostics),
        .id = inputs.text(Field::id),
        .underlying = inputs.text(Field::underlying),
        .columns = columns ? parse_columns(*columns) : std::vector<NamedColumn>{},
        .conventions = {.decimal = inputs.get<DecimalMark>(Field::decimal),
                        .date_order = inputs.get<DateOrder>(Field::date_order)},
        .vol_unit = inputs.get<Unit>(Field::vol_unit),
        .rate_unit = inputs.get<Unit>(Field::rate_unit),
        .trade = read_trade_terms(inputs),
        .by = read_headers(inputs, Field::by),
        .keep_columns = read_headers(inputs, Field::keep_columns),
        .currency = read_currency(inputs, Field::currency).value_or(""),
        .report_currency = read_currency(inputs, Field::report_currency),
    };
    refuse_second_maturity(options.terms);
    return options;
}

}  // namespace optmc::io
