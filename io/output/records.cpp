// Flat tables of results, and their CSV.
#include "io/output/records.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "io/text/in_order.hpp"

namespace optmc::io {
namespace {

void append_csv(std::string& /*line*/, std::monostate /*none*/) {}

void append_csv(std::string& line, bool flag) {
    line += flag ? "true" : "false";
}

void append_csv(std::string& line, std::uint64_t count) {
    line += fmt::to_string(count);
}

void append_csv(std::string& line, double number) {
    if (!std::isfinite(number)) return;
    std::array<char, 32> digits{};
    line.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), number));
}

void append_csv(std::string& line, const std::string& typed) {
    const auto is_plain = [](char c) { return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z'); };
    if (std::ranges::all_of(typed, is_plain)) {  // as digests and empty cells are
        line += typed;
        return;
    }
    std::string text = spell_controls(typed, [](char32_t code) {
        return code == '\t' || code == '\n' ? std::string(1, static_cast<char>(code))
                                            : escape_of(code);
    });
    if (trim(text).find_first_of("=+-@") == 0) text.insert(0, 1, '\'');
    // Semicolons and tabs are quoted too, because some spreadsheets would start a new cell there.
    if (text.find_first_of(",;\t\n\"") == std::string::npos) {
        line += text;
        return;
    }
    line += '"';
    for (const char c : text) line.append(c == '"' ? 2 : 1, c);
    line += '"';
}

void append_csv(std::string& line, const std::vector<double>& numbers) {
    const std::string_view quote = numbers.size() > 1 ? "\"" : "";
    line.append(quote).append(joined_numbers(numbers)).append(quote);
}

template <class Columns, class CellIn>
void append_csv_line(std::string& text, const Columns& columns, const CellIn& cell_in) {
    for (const auto& column : columns) {
        std::visit([&](const auto& value) { append_csv(text, value); }, cell_in(column));
        text += &column == &columns.back() ? '\n' : ',';
    }
}

}  // namespace

void ResultTable::add_lone_cell(std::string header, ResultColumn::Type type, Cell cell,
                                std::size_t row) {
    columns.push_back({std::move(header), type, [lone = std::move(cell), row](std::size_t asked) {
                           return asked == row ? lone : Cell{};
                       }});
}

Record ResultTable::record(std::size_t row) const {
    Record cells;
    for (const ResultColumn& column : columns) cells.push_back({column.header, column.cell(row)});
    return cells;
}

Cell list_cell(std::span<const std::string> texts) {
    return texts.empty() ? Cell{} : fmt::to_string(fmt::join(texts, " | "));
}

std::string joined_numbers(std::span<const double> numbers) {
    std::string text;
    for (const double& number : numbers) {
        if (&number != numbers.data()) text += ';';
        append_csv(text, number);
    }
    return text;
}

void write_fields(TreeWriter& out, const Record& record) {
    for (const NamedCell& named : record) {
        std::visit([&](const auto& value) { out.field(named.name, value); }, named.cell);
    }
}

void write_records(TreeWriter& out, std::span<const Record> records) {
    out.objects(records.size(),
                [&](TreeWriter& item, std::size_t i) { write_fields(item, records[i]); });
}

std::string to_csv(std::span<const Record> records) {
    std::string text;
    if (records.empty()) return text;
    append_csv_line(text, records[0], [](const NamedCell& named) { return Cell{named.name}; });
    for (const Record& record : records) {
        append_csv_line(text, record, [](const NamedCell& named) { return named.cell; });
    }
    return text;
}

void write_csv(const ResultTable& table, unsigned threads, const Sink& sink) {
    write_csv(table, 0, table.rows, threads, sink);
}

void write_csv(const ResultTable& table, std::size_t first, std::size_t end, unsigned threads,
               const Sink& sink) {
    std::string headers;
    append_csv_line(headers, table.columns,
                    [](const ResultColumn& column) { return Cell{column.header}; });
    if (first == 0) sink(headers);
    const auto page_text = [&](std::size_t from, std::size_t to) {
        std::string text;
        for (std::size_t row = first + from; row < first + to; ++row) {
            append_csv_line(text, table.columns,
                            [&](const ResultColumn& column) { return column.cell(row); });
        }
        return text;
    };
    render_pages<std::string>(end - first, threads, page_text, sink);
}

}  // namespace optmc::io
