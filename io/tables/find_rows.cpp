// Tells a table's header and rows from the other lines of its file.
#include "io/tables/find_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/text/text.hpp"

namespace optmc::io {

bool HeaderSearch::take(std::size_t line, Cells cells) {
    if (is_blank(cells)) return true;
    const std::size_t known =
        std::ranges::count_if(cells, [&](TableCell cell) { return (*knows_)(cell.text); });
    const HeaderRow here{line, known, filled_in(cells)};
    const bool numbers = has_number(cells);
    if (numbers && best_.known >= 2) return false;
    // "Rate,4%,Spot,125" is a title, though it has known words.
    const bool is_title = numbers && 2 * known <= here.filled;
    if (!is_title && (best_.line == 0 || (known > 0 && here.beats(best_)))) best_ = here;
    return ++lines_ < most_titles;
}

void RowFinder::take(std::size_t line, Cells cells, std::string fault) {
    line_ = line;
    if (is_blank(cells)) return;
    if (line < header_.line) {
        take_title(cells);
    } else if (table_->headers.empty()) {
        take_header(cells);
    } else if (!fault.empty()) {
        add_row(cells, std::move(fault));
    } else {
        take_row(cells);
    }
}

void RowFinder::finish(Diagnostics& diagnostics) {
    drop_footer();
    report(diagnostics);
}

void RowFinder::add_row(Cells cells, std::string fault) {
    table_->add_row(line_, cells);
    if (!fault.empty()) table_->set_fault(table_->rows() - 1, std::move(fault));
}

void RowFinder::take_title(Cells cells) {
    if (filled_in(cells) >= std::max<std::size_t>(header_.filled, 5) && has_number(cells)) {
        add_row(cells, fmt::format("this looks like a row, but the header is below it, on line {}",
                                   header_.line));
    } else {
        const auto is_term = [&](TableCell name, TableCell value) {
            return (*knows_)(name.text) && !value.text.empty() && is_digit(value.text[0]);
        };
        (std::ranges::adjacent_find(cells, is_term) == cells.end() ? titles_ : terms_).add(line_);
    }
}

void RowFinder::take_header(Cells cells) {
    for (const TableCell& cell : cells) {
        table_->headers.emplace_back(trim(cell.text));
        named_width_ = cell.text.empty() ? named_width_ : table_->headers.size();
    }
    for (const std::string& header : table_->headers) header_keys_.push_back(key_of(header));
}

void RowFinder::take_units(Cells cells) {
    for (std::size_t i = 0; i < std::min(cells.size(), named_width_); ++i) {
        const std::string_view unit = trim(cells[i].text);
        if (is_filled(cells[i])) {
            table_->headers[i] += unit.find_first_of("([") == 0 ? fmt::format(" {}", unit)
                                                                : fmt::format(" ({})", unit);
        }
    }
    units_.add(line_);
}

void RowFinder::take_row(Cells cells) {
    const auto same_header = [](TableCell cell, const std::string& key) {
        return key_of(cell.text) == key;
    };
    if (table_->rows() == 0 && !units_ && std::ranges::all_of(cells, is_unit)) {
        take_units(cells);
    } else if (std::ranges::equal(cells, header_keys_, same_header)) {
        repeats_.add(line_);
    } else if (is_another_header(cells)) {
        table_->refuse_line(codes::malformed, line_,
                            "a second header, unlike the first: give each table its own file");
    } else if (cells[0].text.starts_with("# ") && cells.size() < named_width_) {
        comments_.add(line_);
    } else if (!looks_like_totals(cells)) {
        add_row(cells);
    } else if (filled_in(cells) < header_.filled) {
        (2 * filled_in(cells) <= header_.filled ? totals_ : full_totals_).add(line_);
    } else {
        add_row(cells, "this may be a row of totals or a position: delete it, or rename it");
    }
}

// A second header must be refused, or the rows below it would be read under the wrong names.
bool RowFinder::is_another_header(Cells cells) const {
    if (std::ranges::any_of(
            cells, [](TableCell cell) { return !cell.text.empty() && is_digit(cell.text[0]); })) {
        return false;
    }
    const std::size_t known =
        std::ranges::count_if(cells, [&](TableCell cell) { return (*knows_)(cell.text); });
    return known >= 3 && 2 * known > filled_in(cells);
}

void RowFinder::drop_footer() {
    const auto is_footer = [&](std::size_t row) {
        return is_prose(cells_of(*table_, row), header_.filled);
    };
    std::vector<std::size_t> lines;
    for (; table_->rows() > 0 && is_footer(table_->rows() - 1); table_->drop_last_row()) {
        lines.push_back(table_->line(table_->rows() - 1));
    }
    std::for_each(lines.rbegin(), lines.rend(), [&](std::size_t line) { comments_.add(line); });
}

void RowFinder::report(Diagnostics& diagnostics) const {
    std::vector<std::string> parts;
    std::size_t first_line = line_;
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

}  // namespace optmc::io
