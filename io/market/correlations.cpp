// Reads a file of correlations, and matches its names to the market's.
#include "io/market/correlations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/risk/matrix.hpp"
#include "io/tables/csv_lines.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

std::vector<std::string> names_in(const Market& market) {
    std::vector<std::string> names;
    names.reserve(market.underlyings.size());
    for (const auto& row : market.underlyings) names.push_back(row.first);
    return names;
}

// As "ACME,BOLT,0.5": the second column has names too.
bool is_list_of_pairs(const Table& table) {
    return table.headers.size() == 3 &&
           table.all_values(1,
                            word_test([](std::string_view text) { return is_letter(text[0]); })) &&
           table.all_values(2, number_test(is_number));
}

void respell(std::vector<std::string>& names, const Market& market, const Table& table,
             Diagnostics& diagnostics) {
    const std::vector<std::string> wanted = names_in(market);
    const Matches rows = match_names(wanted, names);
    std::vector<std::string> theirs;
    std::vector<std::string> ours;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
        const auto row = rows[i];
        if (!row || names[*row] == wanted[i]) continue;
        theirs.push_back(std::exchange(names[*row], wanted[i]));
        ours.push_back(wanted[i]);
    }
    if (ours.empty()) return;
    diagnostics.note(
        codes::read_as, table.about("underlying"),
        fmt::format("{} read as the market's {}", quoted_list(theirs), quoted_list(ours)));
}

}  // namespace

void add_correlations(const Table& table, StatedConventions stated, Market& market,
                      Diagnostics& diagnostics) {
    constexpr std::string_view layout =
        "use a matrix, with the underlyings' names in its header and in its first column";
    if (table.rows() == 0) table.refuse(codes::missing, fmt::format("it has no rows: {}", layout));
    if (is_list_of_pairs(table) && find_name_column(table) == 0) {
        table.refuse(codes::missing, fmt::format("it looks like a list of pairs: {}", layout),
                     "correlation");
    }
    table.limit_underlyings();
    const std::size_t name_column = find_name_column(table);
    std::vector<std::string> names = read_row_names(table, name_column);
    std::vector<std::string> headers = table.headers;
    headers[name_column].clear();
    const Matches columns = match_names(names, headers);
    std::vector<std::size_t> numeric;
    for (const auto column : columns) {
        if (column) numeric.push_back(*column);
    }
    if (numeric.empty()) {
        table.refuse(codes::missing, fmt::format("no column is named as a row is: {}", layout),
                     "correlation");
    }
    report_other_columns(table, std::move(headers), columns, names, "not the name of a row",
                         diagnostics);
    refuse_faulty_matrix_rows(table, columns, std::ranges::max(numeric) + 1);

    stated.binding = false;  // the flags describe the book
    const Grid grid{table, {table, stated, {name_column}}, numeric};
    market.correlations.values = read_matrix(table, grid.reading("correlation"), columns, names);
    respell(names, market, table, diagnostics);
    market.correlations.underlyings = std::move(names);
    market.correlations_name = table.name;
}

void add_correlations(Source source, StatedConventions stated, Market& market,
                      Diagnostics& diagnostics) {
    const std::vector<std::string> names = names_in(market);
    Table table = read_under_names(std::move(source), names, is_name_header, diagnostics);
    drop_final_totals(table, names, diagnostics);
    add_correlations(table, stated, market, diagnostics);
}

}  // namespace optmc::io
