// Groups a book's rows by their cells, and copies those cells into results.
#include "io/output/kept_columns.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <string_view>

namespace optmc::io {
namespace {

void write_cells(TreeWriter& out, const KeptColumns& kept, std::span<const std::size_t> columns,
                 std::size_t entry) {
    out.object(TreeWriter::Layout::one_line, [&] {
        for (const std::size_t column : columns) {
            out.field(kept.headers[column], kept.cell(entry, column));
        }
    });
}

}  // namespace

RowGroups::RowGroups(const Book& book) : kept_(&book.kept) {
    if (kept_->by.empty()) return;
    std::map<std::vector<std::string_view>, std::size_t> numbers;
    std::vector<std::string_view> cells;
    for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
        cells.clear();
        for (const std::size_t column : kept_->by) cells.push_back(kept_->cell(entry, column));
        const auto [group, is_new] = numbers.try_emplace(cells, count());
        if (is_new) first_entries_.push_back(entry);
        groups_.push_back(group->second);
    }
}

std::string RowGroups::heading() const {
    std::string text;
    for (const std::size_t column : kept_->by) {
        text.append(text.empty() ? "" : ", ").append(kept_->headers[column]);
    }
    return text;
}

std::string RowGroups::name(std::size_t group) const {
    std::string text;
    for (const std::size_t column : kept_->by) {
        const std::string_view cell = kept_->cell(first_entries_[group], column);
        text.append(text.empty() ? "" : ", ").append(cell.empty() ? "(empty)" : cell);
    }
    return text;
}

void RowGroups::write_keys(TreeWriter& out, std::size_t group) const {
    write_cells(out.key("keys"), *kept_, kept_->by, first_entries_[group]);
}

void write_kept_cells(TreeWriter& out, const Book& book, std::size_t entry) {
    if (book.kept.copied.empty()) return;
    write_cells(out.key("columns"), book.kept, book.kept.copied, entry);
}

void add_kept_columns(ResultTable& table, const Book& book) {
    const KeptColumns& kept = book.kept;
    const std::size_t first_row = table.rows - book.entries.size();
    const auto is_taken = [&](const std::string& header) {
        return std::ranges::any_of(table.columns, [&](const ResultColumn& column) {
            return same_name(column.header, header);
        });
    };
    const auto add = [&](std::size_t column) {
        std::string header = kept.headers[column];
        while (is_taken(header)) header.insert(0, "book_");
        table.columns.push_back(
            {header, ResultColumn::Type::text, [&kept, first_row, column](std::size_t row) -> Cell {
                 if (row < first_row) return {};
                 return std::string{kept.cell(row - first_row, column)};
             }});
    };
    std::ranges::for_each(kept.copied, add);
    for (const std::size_t column : kept.by) {
        if (!is_taken(kept.headers[column])) add(column);
    }
}

}  // namespace optmc::io
