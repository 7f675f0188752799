// Recognises the lines of a CSV file that are not data.
#include "io/tables/csv_lines.hpp"

#include <algorithm>

#include "io/infer/spelt_number.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

bool is_total_word(std::string_view word) {
    constexpr std::string_view words =
        "total totals subtotal sum summe gesamt gesamtsumme gesamtergebnis zwischensumme totale "
        "totaal somme";
    return word.size() >= 3 && is_letter(word[0]) && !is_digit(word.back()) &&
           is_among(key_of(word), words);
}

// True for labels such as "Total", "Grand total" and "ACME Total".
bool is_total_label(TableCell cell) {
    const std::string_view text = trim(cell.text);
    if (text.empty() || (!is_letter(text[0]) && !is_letter(text.back()))) return false;
    const auto blanks = std::ranges::count(text, ' ');
    return blanks <= 2 && (is_total_word(text.substr(0, text.find(' '))) ||
                           (blanks > 0 && is_total_word(text.substr(text.rfind(' ') + 1))));
}

bool has_one_label(Cells cells) {
    const auto is_figure = [](TableCell cell) {
        return !is_filled(cell) || is_number(cell.text) || is_currency(cell.text) ||
               cell.text.starts_with(unsaved_value);
    };
    return std::ranges::count_if(cells, is_figure) + 1 == std::ssize(cells);
}

}  // namespace

std::vector<TableCell> cells_of(const Table& table, std::size_t row) {
    std::vector<TableCell> cells(table.width(row));
    for (std::size_t column = 0; column < cells.size(); ++column) {
        cells[column] = table.cell(row, column);
    }
    return cells;
}

bool is_filled(TableCell cell) {
    return !is_missing(cell.text);
}

bool has_number(Cells cells) {
    return std::ranges::any_of(cells, [](TableCell cell) { return is_number(cell.text); });
}

std::size_t filled_in(Cells cells) {
    return std::ranges::count_if(cells, is_filled);
}

bool is_blank(Cells cells) {
    return std::ranges::all_of(cells, [](TableCell cell) {
        return std::ranges::all_of(trim(cell.text),
                                   [](char c) { return c == '-' || c == '=' || c == ':'; });
    });
}

// If the label comes after a number it may be a company's name, so most cells must then be empty.
bool looks_like_totals(Cells cells) {
    const auto label = std::ranges::find_if(cells, is_total_label);
    return label != cells.end() && has_one_label(cells) &&
           (std::none_of(cells.begin(), label, is_filled) ||
            2 * filled_in(cells) <= cells.size() + 1);
}

void drop_final_totals(Table& table, std::span<const std::string> names, Diagnostics& diagnostics) {
    if (table.rows() < 2) return;
    const std::size_t last = table.rows() - 1;
    const std::vector<TableCell> cells = cells_of(table, last);
    const auto total = std::ranges::find_if(cells, is_total_label);
    if (total == cells.end() || !has_one_label(cells)) return;
    const std::string_view label = total->text;
    const auto is_label = [&](const std::string& name) { return same_name(name, label); };
    if (std::ranges::any_of(names, is_label) || std::ranges::any_of(table.headers, is_label))
        return;
    Occurrences line;
    line.add(table.line(last));
    diagnostics.warn_at(line, codes::skipped_lines, table.about(),
                        "passed over as totals, though it has enough figures to be a row");
    table.drop_last_row();
}

bool is_unit(TableCell cell) {
    const std::string_view text = trim(cell.text);
    const bool bracketed = text.find_first_of("([") == 0 && !is_number(text);
    return !is_filled(cell) || bracketed || text.starts_with('%') || is_currency(text) ||
           is_among(key_of(text), "percent pct bp bps years days date text contracts units");
}

bool is_prose(Cells cells, std::size_t columns) {
    return split(trim(cells[0].text), ' ').size() >= 3 && !has_number(cells) &&
           2 * filled_in(cells) <= columns;
}

}  // namespace optmc::io
