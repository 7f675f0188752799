// Reads a sheet's XML, and turns each cell's saved value into text.
#include "io/workbooks/sheet_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t max_sheet_columns = 16'384;  // Excel's own limit

struct CellAddress {
    std::size_t line = 0;
    std::size_t column = 0;  // from 0

    [[nodiscard]] std::string text() const {
        std::string letters;
        for (std::size_t rest = column + 1; rest > 0; rest = (rest - 1) / 26) {
            letters.insert(letters.begin(), static_cast<char>('A' + (rest - 1) % 26));
        }
        return fmt::format("{}{}", letters, line);
    }
};

// The column is past the limit if the text is not an address such as D5.
CellAddress address_of(std::string_view text) {
    std::size_t column = 0;
    for (; !text.empty() && is_letter(text[0]) && column <= max_sheet_columns;
         text.remove_prefix(1)) {
        column = column * 26 + static_cast<std::size_t>((text[0] | 0x20) - 'a' + 1);
    }
    return {static_cast<std::size_t>(digits_value(text, 9)), column - 1};
}

class SheetReader {
public:
    SheetReader(const Workbook& workbook, SheetLines& lines)
        : workbook_(&workbook), lines_(&lines) {}

    void start(const XmlTag& tag) {
        if (tag.name == "c") {
            start_cell(tag);
        } else if (tag.name == "row") {
            const std::size_t line = parse_count(tag["r"]).value_or(at_.line + 1);
            if (line <= at_.line) refuse("its rows are out of order");
            at_.line = line;
            next_column_ = 0;
        } else if (tag.name == "mergeCell") {
            add_merged(tag["ref"]);
        } else if (tag.name == "f") {
            has_formula_ = true;
        } else {
            inline_.start(tag.name);
        }
    }

    void end(std::string_view element, std::string_view text) {
        if (element == "v") {
            value_ = trim(text);
            has_value_ = true;
        } else if (element == "c") {
            end_cell();
        } else if (element == "row") {
            end_row();
        } else {
            inline_.end(element, text);
        }
    }

private:
    struct Value {
        std::string text{};
        bool is_number = false;
    };

    [[noreturn]] void refuse(std::string_view problem) const {
        workbook_->archive.refuse_damaged(fmt::format("row {}: {}", at_.line, problem));
    }

    void start_cell(const XmlTag& tag) {
        const std::string_view address = tag["r"];
        at_.column = address.empty() ? next_column_ : address_of(address).column;
        if (at_.column < next_column_ || at_.column >= max_sheet_columns) {
            refuse("a cell is out of order, or past the last column");
        }
        next_column_ = at_.column + 1;
        type_ = tag["t"];
        style_ = static_cast<std::size_t>(digits_value(tag["s"], 9));
        value_.clear();
        has_value_ = has_formula_ = false;
    }

    [[nodiscard]] Value error(std::string_view name) const {
        return {fmt::format("{}{}{}", name, error_place, at_.text())};
    }

    // A script's library saves a formula with no value, or with 0 and a request to calculate it.
    [[nodiscard]] bool is_unsaved() const {
        if (!has_formula_) return false;
        if (type_ == "str") return !has_value_;
        return value_.empty() || (workbook_->is_uncalculated && value_ == "0");
    }

    Value number() {
        const auto held = parse_number(value_);
        if (!held) return error("#NUM!");
        const auto& formats = workbook_->formats;
        if (style_ >= std::max<std::size_t>(formats.size(), 1)) refuse("a cell's style is missing");
        const NumberFormat format = formats.empty() ? NumberFormat{} : formats[style_];
        if (workbook_->from_1904 && format.shows == Shows::number && *held > 36'000 &&
            *held < 60'000 && std::fmod(*held, 100) != 0) {
            has_bare_serial_ = true;
        }
        auto text = text_in_format(*held, format, workbook_->from_1904);
        if (!text) return error("####");
        return {std::move(*text), format.shows != Shows::date && format.shows != Shows::time};
    }

    Value value() {
        if (type_ == "inlineStr") return {inline_.take()};
        if (is_unsaved()) return error(unsaved_value);
        if (value_.empty()) return {};
        if (type_ == "s") {
            const std::size_t index = parse_count(value_).value_or(SIZE_MAX);
            if (index >= workbook_->strings.size()) refuse("a cell's text is missing");
            return {workbook_->strings[index]};
        }
        if (type_ == "b") return {value_ == "0" || value_ == "false" ? "FALSE" : "TRUE"};
        if (type_ == "e") return error(value_.starts_with('#') ? value_ : "#" + value_);
        return type_ == "str" || type_ == "d" ? Value{value_} : number();
    }

    void end_cell() {
        Value cell = value();
        if (cell.text.empty()) return;
        // One shared string may fill any number of cells.
        text_bytes_ += cell.text.size();
        if (text_bytes_ > max_unpacked_bytes) {
            lines_->rows.refuse_line(codes::over_limit, at_.line,
                                     "over the limit of 1 GiB of text in a sheet: use CSV");
        }
        lines_->first_column = std::min(lines_->first_column, at_.column);
        row_.resize(at_.column);
        row_.push_back(std::move(cell));
    }

    void end_row() {
        cells_.clear();
        for (const Value& cell : row_) cells_.push_back({cell.text, cell.is_number});
        lines_->end_column = std::max(lines_->end_column, row_.size());
        if (!is_blank(cells_)) lines_->rows.add_row(at_.line, cells_);
        if (std::exchange(has_bare_serial_, false)) lines_->bare_serials.add(at_.line);
        row_.clear();
        if (lines_->rows.rows() * lines_->end_column > max_sheet_cells) {
            lines_->rows.refuse_line(
                codes::over_limit, at_.line,
                fmt::format("over the limit of {} cells in a sheet, with values as far as column "
                            "{}: use CSV",
                            with_commas(max_sheet_cells), with_commas(lines_->end_column)));
        }
    }

    void add_merged(std::string_view range) {
        const CellAddress first = address_of(range.substr(0, range.find(':')));
        const CellAddress last = address_of(range.substr(range.find(':') + 1));
        if (last.line > first.line) lines_->merged[{first.line, first.column}] = last.line;
    }

    const Workbook* workbook_;
    SheetLines* lines_;
    std::size_t text_bytes_ = 0;

    std::vector<Value> row_;
    std::vector<TableCell> cells_;
    std::size_t next_column_ = 0;
    bool has_bare_serial_ = false;

    // The cell that is being read.
    CellAddress at_;
    std::string type_;
    std::size_t style_ = 0;
    std::string value_;
    RichText inline_;
    bool has_value_ = false;
    bool has_formula_ = false;
};

}  // namespace

void SheetLines::each(std::size_t header_line,
                      const std::function<bool(std::size_t, Cells)>& take) const {
    if (rows.rows() == 0) return;
    std::vector<TableCell> cells(end_column);
    std::vector<std::size_t> merged_until(end_column);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
        const std::size_t line = rows.line(row);
        for (std::size_t column = first_column; column < end_column; ++column) {
            if (line <= merged_until[column]) continue;
            cells[column] = rows.cell(row, column);
            const auto range = line > header_line ? merged.find({line, column}) : merged.end();
            if (range != merged.end()) merged_until[column] = range->second;
        }
        if (!take(line, Cells{cells}.subspan(first_column))) return;
    }
}

SheetLines lines_of(const Workbook& workbook, const Worksheet& sheet, std::string name,
                    std::size_t most_rows) {
    SheetLines lines;
    lines.rows.name = std::move(name);
    SheetReader reader{workbook, lines};
    workbook.archive.read_xml(sheet.part, {[&](const XmlTag& tag) { reader.start(tag); },
                                           [&](std::string_view element, std::string_view text) {
                                               reader.end(element, text);
                                               return lines.rows.rows() < most_rows;
                                           }});
    return lines;
}

}  // namespace optmc::io
