// Loads a file, and finds out its format.
#include "io/tables/read_table.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <optional>
#include <system_error>
#include <utility>

#include "engine/cpu/huge_pages.hpp"
#include "engine/run/out_of_memory.hpp"
#include "io/tables/csv_scanner.hpp"
#include "io/tables/json_census.hpp"
#include "io/text/encoding.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"
#include "io/workbooks/archive.hpp"
#include "io/workbooks/read_workbook.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {
namespace {

using namespace std::string_view_literals;

void refuse_other_formats(std::string_view bytes, const Table& table) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> marks{{
        {"\x1f\x8b", "compressed with gzip"},
        {"PAR1", "a Parquet file"},
        {"%PDF", "a PDF"},
        {"<?xml", "XML"},
        {"<!DOCTYPE", "a web page"},
        {"<html", "a web page"},
    }};
    // Both are compound files, whose directories have names in UTF-16.
    if (bytes.starts_with("\xd0\xcf\x11\xe0")) {
        const bool is_encrypted =
            bytes.find("E\0n\0c\0r\0y\0p\0t\0e\0d\0P"sv) != std::string_view::npos;
        table.refuse(codes::unreadable,
                     is_encrypted
                         ? "this workbook is encrypted: save a copy without its password"
                         : "this is an old Excel workbook (.xls): save it as .xlsx or CSV");
    }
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

// Detects that a stream is past a limit in any encoding, so that reading can stop early. The exact
// checks, which give the line, are made later.
class Excess {
public:
    // Takes the stream block by block. Returns the limit that it has passed, if any.
    std::string_view after(std::string_view block) {
        if (bytes_ == 0) is_zip_ = is_zip(block);
        bytes_ += block.size();
        if (is_zip_) return bytes_ > max_unpacked_bytes ? "1 GiB for a workbook: use CSV" : "";
        if (!is_json_) is_json_ = begins_as_json(block);
        if (*is_json_) {
            census_.add(block);
            return census_.most_objects() > max_positions ? too_many_rows : "";
        }
        const std::size_t last_end = block.find_last_of("\r\n");
        line_bytes_ = last_end == std::string_view::npos ? line_bytes_ + block.size()
                                                         : block.size() - last_end - 1;
        line_feeds_ += count_of_rare('\n', block);
        if (line_feeds_ > 3 * max_positions) return too_many_rows;
        return line_bytes_ > 4 * max_line_bytes ? "1 MiB a line: use CSV with a row on each line"
                                                : "";
    }

private:
    static constexpr std::string_view too_many_rows = "10,000,000 positions: split the file";

    static bool begins_as_json(std::string_view block) {
        return block.substr(0, 256).find_first_of("[{") != std::string_view::npos;
    }

    std::size_t bytes_ = 0;
    bool is_zip_ = false;
    std::optional<bool> is_json_;
    JsonCensus census_;
    std::size_t line_bytes_ = 0;
    std::size_t line_feeds_ = 0;
};

// Gives `take` each block of the rest of the file, until that passes a limit.
template <class Take>
void read_within_limits(std::FILE* file, const std::string& name, Take take) {
    std::array<char, 1 << 16> block{};
    Excess excess;
    while (std::feof(file) == 0 && std::ferror(file) == 0) {
        const std::string_view fresh{block.data(), std::fread(block.data(), 1, block.size(), file)};
        if (const std::string_view limit = excess.after(fresh); !limit.empty()) {
            throw input_error(codes::over_limit, {name},
                              fmt::format("over the limit of {}", limit));
        }
        take(fresh);
    }
}

std::string need_of_file(const std::string& name, std::size_t bytes) {
    return fmt::format("{} ({} MB): split the file", name, with_commas(bytes / 1'000'000 + 1));
}

void load_bytes(std::FILE* file, Source& source) {
    constexpr std::size_t large = 256 << 20;
    struct stat status {};
    const bool is_regular = ::fstat(::fileno(file), &status) == 0 && S_ISREG(status.st_mode);
    const auto size = static_cast<std::size_t>(is_regular ? status.st_size : 0);
    // A large file is checked before any of it is kept.
    if (const off_t start = size > large ? ::ftello(file) : -1; start >= 0) {
        read_within_limits(file, source.name, [](std::string_view /*block*/) {});
        ::fseeko(file, start, SEEK_SET);
    }
    needing_memory(
        [&] {
            cpu::reserve_huge(source.bytes, size);
            read_within_limits(file, source.name, [&](auto block) { source.bytes += block; });
        },
        [&] { return need_of_file(source.name, std::max(size, source.bytes.size())); });
}

void parse_table(Source source, const KnowsHeader& knows, Table& table, Diagnostics& diagnostics) {
    if (is_zip(source.bytes)) return read_workbook(source, knows, table, diagnostics);
    refuse_other_formats(source.bytes, table);
    if (source.sheet) {
        table.refuse(codes::conflict,
                     message("it is not a workbook, so it has no sheet {}: leave out {}",
                             in_quotes(*source.sheet), mention("sheet")),
                     "sheet");
    }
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
}

}  // namespace

Source load_source(const std::string& path) {
    const bool is_input = path == "-";
    Source source{.name = is_input ? "standard input" : printable(path), .bytes = {}};
    const auto close = [](std::FILE* file) { std::fclose(file); };
    const std::unique_ptr<std::FILE, decltype(close)> opened{
        is_input ? nullptr : std::fopen(path.c_str(), "rb")};
    std::FILE* const file = is_input ? stdin : opened.get();
    if (file != nullptr) load_bytes(file, source);
    if (file == nullptr || std::ferror(file) != 0) {
        throw input_error(
            codes::unreadable, {},
            fmt::format("cannot read {} ({}): use a CSV, JSON, JSON Lines or .xlsx file",
                        in_quotes(path), std::generic_category().message(errno)));
    }
    return source;
}

Table read_table(Source source, const KnowsHeader& knows, Diagnostics& diagnostics) {
    Table table;
    table.name = source.name;
    const std::size_t size = source.bytes.size();
    needing_memory([&] { parse_table(std::move(source), knows, table, diagnostics); },
                   [&] { return need_of_file(table.name, size); });
    return table;
}

}  // namespace optmc::io
