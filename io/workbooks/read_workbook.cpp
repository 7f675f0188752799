// Chooses a workbook's sheet, and finds the table on it.
#include "io/workbooks/read_workbook.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "io/tables/find_rows.hpp"
#include "io/text/text.hpp"
#include "io/workbooks/sheet_lines.hpp"

namespace optmc::io {
namespace {

using Worksheets = std::vector<const Worksheet*>;

std::vector<std::string> names_in(const Workbook& workbook) {
    std::vector<std::string> all;
    for (const Worksheet& sheet : workbook.sheets) all.push_back(sheet.name);
    return all;
}

std::string label_of(const Workbook& workbook, const Worksheet& sheet) {
    const std::string& file = workbook.archive.name();
    return workbook.sheets.size() == 1 ? file : fmt::format("{}[{}]", file, printable(sheet.name));
}

HeaderRow header_of(const SheetLines& lines, const KnowsHeader& knows) {
    HeaderSearch search{knows};
    lines.each(SIZE_MAX, [&](std::size_t line, Cells cells) { return search.take(line, cells); });
    return search.best();
}

bool is_named_like(const Worksheet& sheet, std::string_view table) {
    const std::string key = key_of(sheet.name);
    return !key.empty() && (key == key_of(table) ||
                            (table == "book" && is_among(key, "positions trades portfolio")));
}

// The visible sheets that may hold the table, by the best evidence that any of them has.
Worksheets likely_sheets(const Workbook& workbook, std::string_view table,
                         const KnowsHeader& knows) {
    Worksheets visible;
    Worksheets named;
    for (const Worksheet& sheet : workbook.sheets) {
        if (sheet.is_hidden) continue;
        visible.push_back(&sheet);
        if (is_named_like(sheet, table)) named.push_back(&sheet);
    }
    if (!named.empty()) return named;
    if (visible.size() == 1) return visible;
    Worksheets filled;
    Worksheets headed;
    for (const Worksheet* const sheet : visible) {
        const SheetLines top = lines_of(workbook, *sheet, label_of(workbook, *sheet), most_titles);
        if (top.rows.rows() > 0) filled.push_back(sheet);
        if (knows && header_of(top, knows).known >= 2) headed.push_back(sheet);
    }
    return headed.empty() ? filled : headed;
}

const Worksheet& sheet_for(const Source& source, const Workbook& workbook,
                           const KnowsHeader& knows) {
    const About about{.file = source.name, .field = "sheet"};
    if (source.sheet) {
        for (const Worksheet& sheet : workbook.sheets) {
            if (same_name(trim(sheet.name), trim(*source.sheet))) return sheet;
        }
        throw input_error(codes::missing, about,
                          fmt::format("it has no sheet {}: its sheets are {}",
                                      in_quotes(*source.sheet), quoted_list(names_in(workbook))));
    }
    const Worksheets likely = likely_sheets(workbook, source.table, knows);
    if (likely.size() == 1) return *likely.front();
    if (likely.empty()) {
        throw input_error(
            codes::missing, about,
            fmt::format("its sheets are empty or hidden: {}", quoted_list(names_in(workbook))));
    }
    std::vector<std::string> rivals;
    for (const Worksheet* const sheet : likely) rivals.push_back(sheet->name);
    const bool takes_field = source.table.empty() || source.table == "book";
    throw input_error(
        codes::ambiguous, about,
        message("the sheets {} could each be the table: {}", quoted_list(rivals),
                takes_field ? message("choose one with {}", mention("sheet"))
                            : message("name the right one {}", in_quotes(source.table))));
}

}  // namespace

std::vector<std::string> sheet_names(const Source& source) {
    if (!is_zip(source.bytes)) return {};
    return names_in(Workbook{source.name, source.bytes});
}

void read_workbook(const Source& source, const KnowsHeader& knows, Table& table,
                   Diagnostics& diagnostics) {
    Workbook workbook{source.name, source.bytes};
    workbook.read_shared_parts();
    const Worksheet& sheet = sheet_for(source, workbook, knows);
    if (sheet.is_hidden || (!source.sheet && workbook.sheets.size() > 1)) {
        diagnostics.note(codes::read_as, table.about("sheet"),
                         fmt::format("read the {}sheet {}, of {}", sheet.is_hidden ? "hidden " : "",
                                     in_quotes(sheet.name), quoted_list(names_in(workbook))));
    }
    table.name = label_of(workbook, sheet);
    const SheetLines lines = lines_of(workbook, sheet, table.name);
    if (lines.rows.rows() == 0) {
        table.refuse(codes::missing, "it is empty: use a header and at least one row");
    }
    diagnostics.warn_at(lines.bare_serials, codes::assumed, table.about(),
                        "this workbook counts days from 1904, but a plain number that is read as a "
                        "date counts from 1900: give each date a date format");
    if (!knows) {
        return lines.each(SIZE_MAX, [&](std::size_t line, Cells cells) {
            table.add_row(line, cells);
            return true;
        });
    }
    const HeaderRow header = header_of(lines, knows);
    RowFinder finder{header, knows, table};
    lines.each(header.line, [&](std::size_t line, Cells cells) {
        finder.take(line, cells);
        return true;
    });
    finder.finish(diagnostics);
}

}  // namespace optmc::io
