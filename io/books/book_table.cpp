// Finds a book's table in its file, and the day that it is for.
#include "io/books/book_table.hpp"

#include <algorithm>
#include <utility>

#include "io/books/row_contracts.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

Table book_table(Source source, const BookOptions& options, Diagnostics& diagnostics) {
    const auto knows = [&](std::string_view header) {
        const auto& contract = options.trade.contract;
        return is_known_header(header, options.columns) ||
               same_name(header, role_of(Field::underlyings)) ||
               (contract && term_of(*contract, header) != nullptr);
    };
    return read_table(std::move(source), knows, diagnostics);
}

std::optional<Date> first_valuation_date(const Table& table, const BookOptions& options) {
    constexpr Field field = Field::valuation_date;
    auto column = own_column(table, field, options);
    const bool is_named =
        std::ranges::count(options.columns, role_of(field), &NamedColumn::role) > 0;
    for (std::size_t other = 0; !column && !is_named && other < table.headers.size(); ++other) {
        const auto meaning = meaning_of_header(table.headers[other]);
        if (meaning && meaning->role == role_of(field) && meaning->strength == Strength::sure)
            column = other;
    }
    if (!column) return std::nullopt;
    const DateOrder order = Conventions{table, options.conventions}.date_order(*column);
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (!table.has_value(row, *column)) continue;
        if (const auto date = scan_date(trim(table.cell(row, *column).text)).value(order))
            return date;
    }
    return std::nullopt;
}

}  // namespace optmc::io
