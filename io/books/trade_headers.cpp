// Matches terms to headers by their names, and details by their names and their cells.
#include "io/books/trade_headers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "io/books/row_contracts.hpp"
#include "io/infer/words.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// A mistyped date counts, so that it is refused. A whole number may be a year, an hour or a rank,
// unless the header is just the field's name.
bool may_be_start(std::string_view text, std::string_view header) {
    const bool has_marks = text.find_first_of("-./,") != std::string_view::npos;
    if (is_number(text) && !is_date(text))
        return has_marks || text == "0" || header == role_of(Field::start);
    return is_date(text) || (is_digit(text.front()) && has_marks);
}

bool is_of_kind(Field field, std::string_view text, std::string_view header) {
    if (is_spreadsheet_error(text)) return true;
    switch (field) {
        case Field::start: return may_be_start(trim(text), header);
        case Field::knocked:
            return text == "0.0" || text == "1.0" ||
                   is_among(key_of(our_name(field, text)), "true false yes no on off 0 1");
        case Field::frequency:
        case Field::dividend_model: return !is_number(text);
        default: return is_number(list_items(text).front());
    }
}

}  // namespace

bool is_position_field(std::string_view name) {
    const auto field = find_field(name);
    return field && info(*field).group == Group::position;
}

std::optional<std::size_t> column_of_term(const Table& table, const Contract& contract,
                                          const std::string& name) {
    std::vector<std::size_t> exact;
    std::vector<std::size_t> loose;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const std::string& header = table.headers[column];
        if (header == name) {
            exact.push_back(column);
        } else if (!header.empty() && key_before_unit(header) == key_of(name) &&
                   term_of(contract, header) == nullptr && !is_position_field(header)) {
            loose.push_back(column);
        }
    }
    const std::vector<std::size_t>& found = exact.empty() ? loose : exact;
    if (found.size() > 1) {
        table.refuse(codes::ambiguous,
                     fmt::format("columns {} and {} could each be the term {}: keep one",
                                 in_quotes(table.headers[found[0]]),
                                 in_quotes(table.headers[found[1]]), name),
                     name);
    }
    return found.empty() ? std::nullopt : std::optional{found.front()};
}

std::optional<std::size_t> column_of_detail(const Table& table, Field field,
                                            const BookOptions& options) {
    auto column = own_column(table, field, options);
    if (std::ranges::count(options.columns, role_of(field), &NamedColumn::role) > 0) return column;
    if (!column && field == Field::start) column = find_header(table.headers, "start date");
    if (!column) return std::nullopt;
    const std::string& header = table.headers[*column];
    const auto fits = [&](std::string_view text) { return is_of_kind(field, text, header); };
    return table.any_value(*column, {fits}) ? column : std::nullopt;
}

}  // namespace optmc::io
