// Pairs each column with its dates, and gathers its labels from any number of header rows.
#include "io/series/dated_columns.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "io/infer/spelt_date.hpp"
#include "io/infer/spelt_number.hpp"

namespace optmc::io {
namespace {

using ColumnKind = DatedColumn::Kind;
using Head = std::vector<std::string>;

int merit_of_headers(const DatedRows& found, std::size_t column) {
    int merit = 0;
    for (const Head& head : found.heads) {
        if (column < head.size()) merit = std::max(merit, merit_as_date_header(head[column]));
    }
    return merit;
}

// Numbers are dates below a header of dates. Where the first dates are numbers with no such header,
// so are later numbers that stay within two years of them.
bool holds_dates(const Table& table, const DatedRows& found, std::size_t row, std::size_t column,
                 bool has_header, bool first_has_header) {
    if (!has_number_at(table, row, column)) return has_spelt_date_at(table, row, column);
    if (!has_header && (first_has_header || !has_number_at(table, row, found.date_column))) {
        return false;
    }
    const std::string text = text_at(table, row, column);
    const auto own = scan_date(text).day_first;
    const auto first = scan_date(text_at(table, row, found.date_column)).day_first;
    return own && (has_header || (first && all_digits(text) &&
                                  std::abs(int{own->year()} - int{first->year()}) <= 2));
}

ColumnKind kind_of_column(const Table& table, const DatedRows& found, std::size_t column) {
    const bool has_header = merit_of_headers(found, column) > 0;
    const bool first_has_header = merit_of_headers(found, found.date_column) > 0;
    std::size_t dates = 0;
    std::size_t numbers = 0;
    std::size_t words = 0;
    for (const std::size_t row : found.rows) {
        if (dates + numbers + words == sampled_rows / 10) break;
        if (has_gap_at(table, row, column)) continue;
        if (holds_dates(table, found, row, column, has_header, first_has_header)) {
            ++dates;
        } else {
            ++(has_number_at(table, row, column) ? numbers : words);
        }
    }
    if (column == found.date_column || dates > numbers + words) return ColumnKind::dates;
    if (numbers + words == 0) return ColumnKind::empty;
    return numbers >= words ? ColumnKind::numbers : ColumnKind::words;
}

// A column of dates starts a new block if numbers lie between it and the last. Any other, such as
// an expiry beside the date, dates nothing. Returns the number of blocks.
std::size_t pair_with_dates(std::vector<DatedColumn>& columns, const DatedRows& found) {
    std::vector<std::size_t> starts;
    bool after_numbers = true;
    for (std::size_t column = 0; column < columns.size(); ++column) {
        const ColumnKind kind = columns[column].kind;
        if (kind == ColumnKind::dates && after_numbers) starts.push_back(column);
        if (column == found.date_column) starts.back() = column;
        if (kind == ColumnKind::dates || kind == ColumnKind::numbers) {
            after_numbers = kind == ColumnKind::numbers;
        }
    }
    const bool ends_in_dates = !after_numbers && starts.size() > 1;
    const bool dates_follow =
        ends_in_dates && starts[0] > 0 && starts[1] - starts[0] == starts[0] + 1 &&
        merit_of_headers(found, starts[0]) == merit_of_headers(found, starts[1]);
    if (ends_in_dates && !dates_follow && starts.back() + 1 == columns.size()) starts.pop_back();
    for (std::size_t column = 0; column < columns.size(); ++column) {
        auto next = std::ranges::upper_bound(starts, column);
        const bool is_start = next != starts.begin() && *std::prev(next) == column;
        if (next == starts.end() || (next != starts.begin() && (is_start || !dates_follow))) --next;
        columns[column].dated_by = *next;
    }
    return starts.size();
}

// A row of tuples, such as ('Close', 'ACME'), stands for several rows.
std::vector<Head> split_levels(const std::vector<Head>& heads, std::size_t width) {
    std::vector<Head> split;
    for (const Head& head : heads) {
        const std::size_t first = split.size();
        for (std::size_t column = 0; column < std::min(head.size(), width); ++column) {
            const std::vector<std::string_view> levels = levels_of(head[column]);
            split.resize(std::max(split.size(), first + levels.size()), Head(width));
            for (std::size_t level = 0; level < levels.size(); ++level) {
                if (!levels[level].starts_with("Unnamed: "))
                    split[first + level][column] = levels[level];
            }
        }
    }
    return split;
}

bool is_in_capitals(std::string_view text) {
    return std::ranges::none_of(text, [](char c) { return c >= 'a' && c <= 'z'; });
}

class HeadReader {
public:
    HeadReader(Table& table, std::vector<DatedColumn>& columns, const LabelReader& reader,
               bool has_blocks)
        : table_(&table), columns_(&columns), reader_(&reader), has_blocks_(has_blocks) {}

    // Reads upwards, since the lowest row with labels is surely a header and no title.
    void read(std::vector<Head> heads) {
        table_->headers.assign(columns_->size(), "");
        bool is_lowest = true;
        std::ranges::reverse(heads);
        for (Head& head : heads) {
            if (has_blocks_) spread_over_blocks(head);
            const std::size_t labelled = labels_in(head);
            if (labelled > 0 && (is_lowest || is_header_row(head, labelled))) {
                if (!is_lowest) fill_merged_cells(head);
                take_labels(head);
                is_lowest = is_lowest && holds_only_units(head);
            } else if (is_lowest) {
                take_labels(head);
            } else {
                take_hints(head);
            }
        }
    }

private:
    [[nodiscard]] bool is_dates(std::size_t column) const {
        return (*columns_)[column].kind == ColumnKind::dates;
    }

    [[nodiscard]] std::size_t labels_in(const Head& head) const {
        std::size_t count = 0;
        for (std::size_t column = 0; column < head.size(); ++column) {
            count += !is_dates(column) && !head[column].empty() ? 1 : 0;
        }
        return count;
    }

    [[nodiscard]] bool holds_only_units(const Head& head) const {
        return std::ranges::all_of(head, [&](const std::string& cell) {
            Labels labels;
            reader_->read(cell, labels);
            return labels.names.empty() && !labels.measure && !labels.is_chosen;
        });
    }

    // True if some cell is a wanted name, a ticker or a measure.
    [[nodiscard]] bool has_sure_label(const Head& head) const {
        return std::ranges::any_of(head, [&](const std::string& cell) {
            Labels labels;
            reader_->read(cell, labels);
            return reader_->has_wanted(labels) ||
                   (labels.names.empty() ? labels.measure || labels.is_chosen
                                         : looks_like_ticker(cell));
        });
    }

    // A title such as "Source,Exchange" has its own word above the dates, and leaves columns empty.
    [[nodiscard]] bool is_header_row(const Head& head, std::size_t labelled) const {
        const auto is_figure = [](const std::string& cell) {
            return !all_digits(cell) && (is_number(cell) || is_date(cell));
        };
        if (std::ranges::any_of(head, is_figure)) return false;
        const auto values = std::ranges::count(*columns_, ColumnKind::numbers, &DatedColumn::kind);
        const bool is_full = labelled > 1 && std::cmp_greater_equal(labelled, values);
        const std::string& above_dates = head[columns_->front().dated_by];
        const std::string& corner = above_dates.empty() ? head[0] : above_dates;
        if (merit_as_date_header(corner) == 2 || is_ticker_header(corner)) return true;
        const bool is_corner_plain =
            corner.empty() || is_among(key_of(corner), "price attributes field");
        return (is_full && is_corner_plain) ||
               ((is_full || is_corner_plain) && has_sure_label(head));
    }

    // A name above a block's dates is the name of the block.
    void spread_over_blocks(Head& head) const {
        const auto filled = [](const std::string& cell) { return !cell.empty(); };
        if (std::ranges::count_if(head, filled) < 2) return;
        for (std::size_t column = 0; column < head.size(); ++column) {
            const std::string& above_dates = head[(*columns_)[column].dated_by];
            if (head[column].empty() && merit_as_date_header(above_dates) == 0) {
                head[column] = above_dates;
            }
        }
    }

    // A spreadsheet saves a merged cell as its text and then empty cells.
    void fill_merged_cells(Head& head) const {
        for (std::size_t column = 1; column < head.size(); ++column) {
            if (head[column].empty() && !is_dates(column) && !is_dates(column - 1)) {
                head[column] = head[column - 1];
            }
        }
    }

    void take_labels(const Head& head) {
        // Beside "Close", "Low" is a measure and "LOW" is a ticker. Beside "CLOSE", both are
        // measures.
        bool has_measures = false;
        bool has_capital_measures = false;
        for (std::size_t column = 0; column < head.size(); ++column) {
            const bool is_corner = is_dates(column) || (column == 0 && head[0] == "Price");
            if (is_corner || !reader_->shows_measures(head[column])) continue;
            has_measures = true;
            has_capital_measures = has_capital_measures || is_in_capitals(head[column]);
        }
        for (std::size_t column = 0; column < head.size(); ++column) {
            std::string& header = table_->headers[column];
            if (head[column].empty() || head[column] == header) continue;
            if (is_dates(column) && merit_as_date_header(header) > 0) continue;
            header.insert(0, header.empty() ? head[column] : head[column] + " ");
            reader_->read(head[column], (*columns_)[column].labels,
                          is_in_capitals(head[column]) ? has_capital_measures : has_measures);
        }
        // A row with nothing but a name above the dates is a title that happens to be the lowest.
        if (labels_in(head) == 0) take_hints(head);
    }

    void take_hints(const Head& head) {
        Labels labels;
        for (const std::string& cell : head) reader_->read(cell, labels, true);
        constexpr std::size_t most_hints = 8;
        if (labels.names.size() > most_hints) return;
        for (DatedColumn& column : *columns_) {
            if (!column.labels.names.empty()) continue;
            column.hints.insert(column.hints.end(), labels.names.begin(), labels.names.end());
        }
    }

    Table* table_;
    std::vector<DatedColumn>* columns_;
    const LabelReader* reader_;
    bool has_blocks_;
};

// The header's width is that of its lowest row with several labels.
std::size_t width_of_header(const DatedRows& found) {
    const auto filled = [](const std::string& cell) { return !cell.empty(); };
    std::size_t width = 0;
    for (const Head& head : found.heads) {
        if (head.size() > 1 && std::any_of(head.begin() + 1, head.end(), filled))
            width = head.size();
    }
    return width;
}

}  // namespace

std::vector<DatedColumn> read_dated_columns(Table& table, const DatedRows& found,
                                            const LabelReader& reader) {
    std::size_t width = std::max(width_of_header(found), found.date_column + 1);
    const std::size_t first_row = found.rows.front();
    // A last block's name may be above its dates, with no cell after it.
    if (width > 2 && has_spelt_date_at(table, first_row, width - 1) &&
        has_number_at(table, first_row, width)) {
        ++width;
    }
    if (width < 2 && table.width(first_row) > 1) {
        table.refuse_line(codes::missing, table.line(first_row),
                          "no header is above this row: add one, such as date,ACME", "underlying");
    }
    std::vector<DatedColumn> columns(width);
    for (std::size_t column = 0; column < width; ++column) {
        columns[column].kind = kind_of_column(table, found, column);
    }
    const bool has_blocks = pair_with_dates(columns, found) > 1;
    HeadReader{table, columns, reader, has_blocks}.read(split_levels(found.heads, width));
    for (std::size_t column = 0; column < width; ++column) {
        Labels& labels = columns[column].labels;
        labels.is_chosen = labels.is_chosen || reader.is_chosen(table.headers[column]);
    }
    return columns;
}

}  // namespace optmc::io
