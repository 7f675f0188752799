// Finds the column of contracts' names, and the order of day and month in them.
#include "io/books/contract_column.hpp"

#include <algorithm>
#include <cstddef>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

bool lacks_a_contract(const Columns& columns, const Terms& flags) {
    const auto is_given = [&](Field field) { return columns.find(field) || flags.has(field); };
    return !columns.find(Field::strike) || !is_given(Field::type) ||
           std::ranges::none_of(maturity_fields, is_given);
}

bool holds_names(const Table& table, std::size_t column) {
    return table.any_value(column, word_test([](std::string_view text) {
                               return !parse_occ_contract(text) && parse_contract_name(text);
                           }));
}

// A column that is headed as a name is preferred to a description beside it.
std::optional<std::size_t> find_names(const Table& table, const Columns& columns) {
    if (const auto symbols = columns.find(symbol_role)) {
        return holds_names(table, *symbols) ? symbols : std::nullopt;
    }
    for (const auto column : {columns.find(Field::underlying), columns.find(Field::id)}) {
        if (column && holds_names(table, *column)) return column;
    }
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        if (columns.roles_of(column).empty() && holds_names(table, column)) return column;
    }
    return std::nullopt;
}

// The majority of the dates that have one reading decides.
DateOrder order_in_names(const Table& table, std::size_t column) {
    std::ptrdiff_t day_first_lead = 0;
    std::optional<std::size_t> ambiguous;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const auto name = table.has_value(row, column)
                              ? parse_contract_name(table.cell(row, column).text)
                              : std::nullopt;
        const auto [day_first, month_first] = name ? name->expiry : SpeltDate{};
        day_first_lead += (day_first ? 1 : 0) - (month_first ? 1 : 0);
        if (!ambiguous && day_first && month_first && day_first != month_first) ambiguous = row;
    }
    if (ambiguous && day_first_lead == 0) {
        const Message flag = mention(Field::date_order);
        table.refuse_line(
            codes::ambiguous, table.line(*ambiguous),
            message("the date in {} has two readings: give {} mdy, as US brokers write, or {} dmy",
                    in_quotes(table.cell(*ambiguous, column).text), flag, flag),
            role_of(Field::date_order));
    }
    return day_first_lead > 0 ? DateOrder::dmy : DateOrder::mdy;
}

}  // namespace

ContractColumn::ContractColumn(const Table& table, const BookOptions& options, Columns& columns) {
    const auto named = std::ranges::find(options.columns, symbol_role, &NamedColumn::role);
    const bool is_wanted = named != options.columns.end()
                               ? !named->header.empty()
                               : lacks_a_contract(columns, options.terms);
    const auto column = is_wanted ? find_names(table, columns) : std::nullopt;
    if (!column) return;
    columns.assign(symbol_role, *column);
    if (!columns.find(Field::id)) columns.assign(role_of(Field::id), *column);
    has_names_ = true;
    const auto stated = options.conventions.date_order;
    order_ = stated ? *stated : order_in_names(table, *column);
}

}  // namespace optmc::io
