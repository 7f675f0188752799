// Finds the table in a CSV file: its separator and header, and which lines are not rows.
#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "io/tables/csv_lines.hpp"
#include "io/tables/csv_scanner.hpp"
#include "io/tables/read_lines.hpp"
#include "io/tables/read_table.hpp"
#include "io/tables/row_widths.hpp"
#include "io/text/text.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {
namespace {

struct HeaderRow {
    char separator = ',';
    std::size_t line = 0;
    std::size_t known = 0;
    std::size_t filled = 0;

    [[nodiscard]] bool beats(const HeaderRow& other) const {
        return std::tuple{known, filled} > std::tuple{other.known, other.filled};
    }
};

// Finds the record with the most known headers. The search ends at the first numbers below a likely
// header.
HeaderRow find_header_row(std::string_view text, char separator, const KnowsHeader& knows) {
    constexpr std::size_t most_titles = 200;
    HeaderRow best;
    CsvScanner scanner{text, separator};
    for (std::size_t titles = 0; titles < most_titles && scanner.next();) {
        const Cells cells = scanner.cells();
        if (scanner.is_too_long()) break;
        if (is_blank(cells)) continue;
        ++titles;
        const std::size_t known =
            std::ranges::count_if(cells, [&](TableCell cell) { return knows(cell.text); });
        const HeaderRow here{separator, scanner.line(), known, filled_in(cells)};
        const bool numbers = has_number(cells);
        if (numbers && best.known >= 2) break;
        // "Rate,4%,Spot,125" is a title, though it has known words.
        const bool is_title = numbers && 2 * known <= here.filled;
        if (!is_title && (best.line == 0 || (known > 0 && here.beats(best)))) best = here;
    }
    return best;
}

HeaderRow find_header_row(std::string_view text, const KnowsHeader& knows) {
    HeaderRow best;
    for (const char separator : {',', ';', '\t', '|'}) {
        const HeaderRow found = find_header_row(text, separator, knows);
        best = found.beats(best) ? found : best;
    }
    return best;
}

// Counts the rows before any is stored, which refuses a huge file ten times sooner.
void refuse_too_many_rows(std::string_view text, HeaderRow header, const Table& table) {
    const std::size_t lines =
        std::max(std::ranges::count(text, '\n'), std::ranges::count(text, '\r'));
    CsvScanner scanner{text, header.separator};
    for (std::size_t rows = 0; lines > max_positions && scanner.next();) {
        rows += scanner.line() > header.line && !is_blank(scanner.cells()) ? 1 : 0;
        table.limit_rows(rows, scanner.line());
    }
}

class CsvReader {
public:
    CsvReader(std::string_view text, HeaderRow header, const KnowsHeader& knows, Table& table)
        : scanner_(text, header.separator), header_(header), knows_(&knows), table_(&table) {}

    void read(Diagnostics& diagnostics) {
        table_->separator = header_.separator;
        while (scanner_.next()) {
            if (scanner_.is_too_long()) {
                table_->refuse_line(codes::over_limit, scanner_.line(),
                                    "over the limit of 1 MiB a line");
            }
            if (is_blank(scanner_.cells())) continue;
            if (scanner_.line() < header_.line) {
                take_title();
            } else if (table_->headers.empty()) {
                take_header();
            } else {
                take_row();
            }
        }
        drop_footer();
        report(diagnostics);
        check_widths(*table_, *knows_, diagnostics);
    }

private:
    void add_row(std::string fault = {}) {
        table_->add_row(scanner_.line(), scanner_.cells());
        if (!fault.empty()) table_->set_fault(table_->rows() - 1, std::move(fault));
    }

    void take_title() {
        const Cells cells = scanner_.cells();
        if (filled_in(cells) >= std::max<std::size_t>(header_.filled, 5) && has_number(cells)) {
            add_row(fmt::format("this looks like a row, but the header is below it, on line {}",
                                header_.line));
        } else {
            const auto is_term = [&](TableCell name, TableCell value) {
                return (*knows_)(name.text) && !value.text.empty() && is_digit(value.text[0]);
            };
            (std::ranges::adjacent_find(cells, is_term) == cells.end() ? titles_ : terms_)
                .add(scanner_.line());
        }
    }

    void take_header() {
        for (const TableCell& cell : scanner_.cells()) {
            table_->headers.emplace_back(trim(cell.text));
            named_width_ = cell.text.empty() ? named_width_ : table_->headers.size();
        }
        header_as_typed_ = table_->headers;
    }

    void take_units() {
        const Cells cells = scanner_.cells();
        for (std::size_t i = 0; i < std::min(cells.size(), named_width_); ++i) {
            const std::string_view unit = trim(cells[i].text);
            if (is_filled(cells[i])) {
                table_->headers[i] += unit.find_first_of("([") == 0 ? fmt::format(" {}", unit)
                                                                    : fmt::format(" ({})", unit);
            }
        }
        units_.add(scanner_.line());
    }

    void take_row() {
        const Cells cells = scanner_.cells();
        const auto same_header = [](TableCell cell, const std::string& header) {
            return key_of(cell.text) == key_of(header);
        };
        if (scanner_.has_open_quote() ||
            (named_width_ > 3 && scanner_.has_swallowed_rows(named_width_))) {
            add_row(open_quote_fault);
        } else if (table_->rows() == 0 && !units_ && std::ranges::all_of(cells, is_unit)) {
            take_units();
        } else if (std::ranges::equal(cells, header_as_typed_, same_header)) {
            repeats_.add(scanner_.line());
        } else if (is_another_header(cells)) {
            table_->refuse_line(codes::malformed, scanner_.line(),
                                "a second header, unlike the first: give each table its own file");
        } else if (cells[0].text.starts_with("# ") && cells.size() < named_width_) {
            comments_.add(scanner_.line());
        } else if (!looks_like_totals(cells)) {
            add_row();
        } else if (filled_in(cells) < header_.filled) {
            (2 * filled_in(cells) <= header_.filled ? totals_ : full_totals_).add(scanner_.line());
        } else {
            add_row("this may be a row of totals or a position: delete it, or rename it");
        }
    }

    // A second header must be refused, or the rows below it would be read under the wrong names.
    [[nodiscard]] bool is_another_header(Cells cells) const {
        if (std::ranges::any_of(cells, [](TableCell cell) {
                return !cell.text.empty() && is_digit(cell.text[0]);
            })) {
            return false;
        }
        const std::size_t known =
            std::ranges::count_if(cells, [&](TableCell cell) { return (*knows_)(cell.text); });
        return known >= 3 && 2 * known > filled_in(cells);
    }

    [[nodiscard]] bool is_footer(std::size_t row) const {
        return is_prose(cells_of(*table_, row), header_.filled);
    }

    void drop_footer() {
        std::vector<std::size_t> lines;
        for (; table_->rows() > 0 && is_footer(table_->rows() - 1); table_->drop_last_row()) {
            lines.push_back(table_->line(table_->rows() - 1));
        }
        std::for_each(lines.rbegin(), lines.rend(), [&](std::size_t line) { comments_.add(line); });
    }

    void report(Diagnostics& diagnostics) const {
        std::vector<std::string> parts;
        std::size_t first_line = scanner_.line();
        for (const auto& [lines, what] :
             {std::pair{&titles_, "above the header"}, std::pair{&units_, "units"},
              std::pair{&repeats_, "the header again"}, std::pair{&totals_, "totals"}}) {
            if (*lines) {
                parts.push_back(fmt::format("{} ({})", lines->lines(), what));
                first_line = std::min(first_line, lines->first());
            }
        }
        if (!parts.empty()) {
            diagnostics.note(codes::skipped_lines, {table_->name, first_line},
                             fmt::format("not rows: {}", fmt::join(parts, "; ")));
        }
        for (const auto& [lines, what] :
             {std::pair{&comments_, "a comment or a footer"},
              std::pair{&full_totals_, "totals, though it has enough figures to be a row"},
              std::pair{&terms_, "a title: give the terms that it states as flags"}}) {
            diagnostics.warn_at(*lines, codes::skipped_lines, table_->about(),
                                fmt::format("passed over as {}", what));
        }
    }

    CsvScanner scanner_;
    HeaderRow header_;
    const KnowsHeader* knows_;
    Table* table_;
    std::vector<std::string> header_as_typed_;
    std::size_t named_width_ = 0;  // the columns up to the last one that has a header
    Occurrences titles_;
    Occurrences units_;
    Occurrences repeats_;
    Occurrences totals_;
    Occurrences full_totals_;
    Occurrences terms_;
    Occurrences comments_;
};

}  // namespace

void read_csv(std::string_view text, const KnowsHeader& knows, Table& table,
              Diagnostics& diagnostics) {
    table.is_delimited = true;
    if (!knows) return read_csv_lines(text, table);
    const HeaderRow header = find_header_row(text, knows);
    refuse_too_many_rows(text, header, table);
    CsvReader{text, header, knows, table}.read(diagnostics);
}

}  // namespace optmc::io
