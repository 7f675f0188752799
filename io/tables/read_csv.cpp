// Finds a CSV file's separator, and reads its table.
#include <algorithm>

#include "io/tables/csv_scanner.hpp"
#include "io/tables/find_rows.hpp"
#include "io/tables/read_lines.hpp"
#include "io/tables/read_table.hpp"
#include "io/tables/row_widths.hpp"
#include "io/text/text.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {
namespace {

HeaderRow find_header_row(std::string_view text, char separator, const KnowsHeader& knows) {
    HeaderSearch search{knows};
    for (CsvScanner scanner{text, separator}; scanner.next() && !scanner.is_too_long();) {
        if (!search.take(scanner.line(), scanner.cells())) break;
    }
    return search.best();
}

// Counts the rows before any is stored, which refuses a huge file ten times sooner.
void refuse_too_many_rows(std::string_view text, HeaderRow header, const Table& table) {
    CsvScanner scanner{text, table.separator};
    for (std::size_t rows = 0; scanner.next();) {
        rows += scanner.line() > header.line && !is_blank(scanner.cells()) ? 1 : 0;
        table.limit_rows(rows, scanner.line());
    }
}

}  // namespace

void read_csv(std::string_view text, const KnowsHeader& knows, Table& table,
              Diagnostics& diagnostics) {
    table.is_delimited = true;
    if (!knows) return read_csv_lines(text, table);
    HeaderRow header;
    for (const char separator : {',', ';', '\t', '|'}) {
        if (const HeaderRow found = find_header_row(text, separator, knows); found.beats(header)) {
            header = found;
            table.separator = separator;
        }
    }
    const std::size_t lines = std::max(count_of_rare('\n', text), count_of_rare('\r', text));
    if (lines > max_positions) refuse_too_many_rows(text, header, table);
    const std::size_t rows = std::min(lines, max_positions);
    table.reserve(rows, std::min(rows * header.filled, text.size()), text.size());
    RowFinder finder{header, knows, table};
    for (CsvScanner scanner{text, table.separator}; scanner.next();) {
        if (scanner.is_too_long()) {
            table.refuse_line(codes::over_limit, scanner.line(), "over the limit of 1 MiB a line");
        }
        const std::size_t width = finder.named_width();
        const bool is_open =
            scanner.has_open_quote() || (width > 3 && scanner.has_swallowed_rows(width));
        finder.take(scanner.line(), scanner.cells(), is_open ? open_quote_fault : "");
    }
    finder.finish(diagnostics);
    check_widths(table, knows, diagnostics);
}

}  // namespace optmc::io
