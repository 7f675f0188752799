// Finds a CSV file's separator from its numbers, and keeps all of its lines.
#include "io/tables/read_lines.hpp"

#include <algorithm>
#include <utility>

#include "io/infer/spelt_date.hpp"
#include "io/tables/csv_lines.hpp"
#include "io/tables/csv_scanner.hpp"

namespace optmc::io {
namespace {

// Counts the first lines from which the separator cuts a number or a date. A comma also occurs in
// numbers and dates, so it does not count on a line that has another separator.
std::size_t lines_cut_by(char separator, std::string_view text) {
    constexpr std::size_t most_lines = 300;
    const auto has_other = [](TableCell cell) {
        return cell.text.find_first_of(";\t|") != std::string_view::npos;
    };
    const auto has_date = [](TableCell cell) { return is_date(cell.text); };
    std::size_t count = 0;
    CsvScanner scanner{text, separator};
    while (scanner.next() && scanner.line() <= most_lines && !scanner.is_too_long()) {
        const Cells cells = scanner.cells();
        if (cells.size() < 2 || (separator == ',' && std::ranges::any_of(cells, has_other)))
            continue;
        count += has_number(cells) || std::ranges::any_of(cells, has_date) ? 1 : 0;
    }
    return count;
}

}  // namespace

Table read_lines(Source source, Diagnostics& diagnostics) {
    return read_table(std::move(source), {}, diagnostics);
}

void read_csv_lines(std::string_view text, Table& table) {
    std::size_t most = 0;
    for (const char separator : {',', ';', '\t', '|'}) {
        if (const std::size_t count = lines_cut_by(separator, text); count > most) {
            most = count;
            table.separator = separator;
        }
    }
    for (CsvScanner scanner{text, table.separator}; scanner.next();) {
        if (scanner.is_too_long()) {
            table.refuse_line(codes::over_limit, scanner.line(), "over the limit of 1 MiB a line");
        }
        if (is_blank(scanner.cells())) continue;
        table.add_row(scanner.line(), scanner.cells());
        if (scanner.has_open_quote() || scanner.has_swallowed_rows(scanner.cells().size())) {
            table.set_fault(table.rows() - 1, open_quote_fault);
        }
    }
}

}  // namespace optmc::io
