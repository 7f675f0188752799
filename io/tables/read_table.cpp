// Loads a file, and finds out its format.
#include "io/tables/read_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <system_error>
#include <utility>

#include "io/tables/csv_scanner.hpp"
#include "io/text/encoding.hpp"
#include "io/text/text.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {
namespace {

using namespace std::string_view_literals;

void refuse_other_formats(std::string_view bytes, const Table& table) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 8> marks{{
        {"PK\x03\x04", "a workbook or a zip archive"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook"},
        {"\x1f\x8b", "compressed with gzip"},
        {"PAR1", "a Parquet file"},
        {"%PDF", "a PDF"},
        {"<?xml", "XML"},
        {"<!DOCTYPE", "a web page"},
        {"<html", "a web page"},
    }};
    for (const auto& [mark, format] : marks) {
        if (bytes.starts_with(mark)) {
            table.refuse(codes::unreadable,
                         fmt::format("this is {}: save it as CSV or JSON", format));
        }
    }
}

// Removes the fence of a Markdown code block, and the NUL or Ctrl-Z padding at the end of old
// exports. Line numbers do not change.
std::string_view content_of(std::string_view text) {
    text = text.substr(0, text.find_last_not_of("\0\x1a"sv) + 1);
    if (const std::string_view inner = trim(text);
        text.starts_with("```") && inner.ends_with("\n```")) {
        text = inner.substr(0, inner.size() - 3);
        text.remove_prefix(text.find_first_of("\r\n"));
    }
    return text;
}

// A title such as [Book 1] is not the start of JSON.
bool is_json(std::string_view text) {
    text = trim(text);
    if (text.starts_with('[')) {
        text = trim(text.substr(1));
        return text.empty() || text.find_first_of("{[]\"/") == 0;
    }
    if (text.starts_with("//") || text.starts_with("/*")) {
        return text.ends_with(']') || text.ends_with('}');
    }
    return text.starts_with('{');
}

// Detects that a stream of CSV is past a limit in any encoding, so that reading can stop early. The
// exact checks, which give the line, are made later.
class Excess {
public:
    bool after(std::string_view bytes, std::size_t fresh) {
        const std::string_view block = bytes.substr(bytes.size() - fresh);
        const std::size_t last_end = block.find_last_of("\r\n");
        line_bytes_ =
            last_end == std::string_view::npos ? line_bytes_ + fresh : fresh - last_end - 1;
        line_feeds_ += std::ranges::count(block, '\n');
        const std::size_t first = bytes.substr(0, 256).find_first_of("[{");
        return first == std::string_view::npos &&
               (line_bytes_ > 4 * max_line_bytes || too_many_lines());
    }

    [[nodiscard]] bool too_many_lines() const { return line_feeds_ > 3 * max_positions; }

private:
    std::size_t line_bytes_ = 0;
    std::size_t line_feeds_ = 0;
};

}  // namespace

Source load_source(const std::string& path) {
    const bool is_input = path == "-";
    Source source{.name = is_input ? "standard input" : printable(path), .bytes = {}};
    const auto close = [](std::FILE* file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> opened{
        is_input ? nullptr : std::fopen(path.c_str(), "rb")};
    std::FILE* const file = is_input ? stdin : opened.get();

    std::array<char, 1 << 16> block{};
    Excess excess;
    while (file != nullptr && std::feof(file) == 0 && std::ferror(file) == 0) {
        const std::size_t count = std::fread(block.data(), 1, block.size(), file);
        source.bytes.append(block.data(), count);
        if (excess.after(source.bytes, count)) {
            throw input_error(codes::over_limit, {source.name},
                              fmt::format("over the limit of {}",
                                          excess.too_many_lines()
                                              ? "10,000,000 positions: split the file"
                                              : "1 MiB a line: use CSV with a row on each line"));
        }
    }
    if (file == nullptr || std::ferror(file) != 0) {
        throw input_error(codes::unreadable, {},
                          fmt::format("cannot read {} ({}): use a CSV, JSON or JSON Lines file",
                                      in_quotes(path), std::generic_category().message(errno)));
    }
    return source;
}

Table read_table(Source source, const KnowsHeader& knows, Diagnostics& diagnostics) {
    Table table;
    table.name = std::move(source.name);
    refuse_other_formats(source.bytes, table);
    const std::string decoded = to_utf8(std::move(source.bytes));
    const std::string_view text = content_of(decoded);
    if (trim(text).empty()) {
        table.refuse(codes::missing, "it is empty: use a header and at least one row");
    }
    if (is_json(text)) {
        read_json(text, table);
    } else {
        read_csv(text, knows, table, diagnostics);
    }
    return table;
}

}  // namespace optmc::io
