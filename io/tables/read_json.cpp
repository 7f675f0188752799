// Reads a JSON list of objects, or JSON Lines, into a table as it is parsed, with no tree.
#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <istream>
#include <nlohmann/json.hpp>
#include <optional>
#include <streambuf>
#include <unordered_map>
#include <vector>

#include "io/tables/read_table.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t max_keys = 1000;
constexpr std::string_view nested_list = "[...]";
constexpr std::string_view nested_object = "{...}";

// Feeds a piece of the text to the parser, and tracks the line that the parser has reached.
class Cursor : public std::streambuf {
public:
    explicit Cursor(std::string_view text) : counted_(text.data()) {}

    void feed(std::string_view piece) {
        char* const start = const_cast<char*>(piece.data());  // never written through
        setg(start, start, start + piece.size());
    }

    // Returns the line of the last character that was read.
    std::size_t line() {
        for (; counted_ + 1 < gptr(); ++counted_) {
            line_ += *counted_ == '\n' || (*counted_ == '\r' && counted_[1] != '\n') ? 1 : 0;
        }
        return line_;
    }

private:
    const char* counted_;
    std::size_t line_ = 1;
};

// Receives the parser's events and adds rows to the table. The rows are the objects in the top
// list. If the document is an object, they are those in its one list of objects, or else the object
// itself is the only row.
class Rows {
public:
    Rows(Table& table, Cursor& cursor, bool one_row)
        : table_(&table), cursor_(&cursor), one_row_(one_row) {}

    // Returns an error message if the document is not valid JSON.
    std::optional<std::string> parse(std::string_view document) {
        cursor_->feed(document);
        depth_ = row_depth_ = 0;
        error_.reset();
        list_.reset();
        nlohmann::json::sax_parse(stream_, this, nlohmann::json::input_format_t::json,
                                  /*strict=*/true, /*ignore_comments=*/true);
        return error_;
    }

    bool null() { return value({}); }
    bool boolean(bool flag) { return value(flag ? "true" : "false"); }
    bool number_integer(std::int64_t number) {
        return value(fmt::format_int{number}.c_str(), true);
    }
    bool number_unsigned(std::uint64_t count) {
        return value(fmt::format_int{count}.c_str(), true);
    }
    bool number_float(double /*rounded*/, std::string typed) {
        std::ranges::replace(typed, ',', '.');  // the parser puts in the C locale's decimal mark
        return value(typed, true);
    }
    bool string(const std::string& text) { return value(text); }
    bool binary(const nlohmann::json::binary_t& /*bytes*/) { return value({}); }

    bool start_object(std::size_t /*size*/) {
        if (depth_ == 2 && row_depth_ == 1 && in_outer_list_ && !one_row_) move_into_outer_list();
        if (depth_ == 0) row_depth_ = 1;
        if (depth_ + 1 == row_depth_ && (depth_ < 2 || in_outer_list_)) {
            start_row();
        } else {
            value(nested_object);
        }
        return descend();
    }

    bool end_object() {
        if (depth_-- == row_depth_ && in_row_) end_row();
        return true;
    }

    bool start_array(std::size_t /*size*/) {
        if (depth_ == 0 && !one_row_) {
            row_depth_ = 2;
        } else {
            value(nested_list);
            if (in_row_ && depth_ == row_depth_) list_ = {.text = "[", .is_number = true};
        }
        in_outer_list_ = in_outer_list_ || depth_ == 1;
        return descend();
    }

    bool end_array() {
        in_outer_list_ = in_outer_list_ && depth_ != 2;
        --depth_;
        if (list_ && in_row_ && depth_ == row_depth_) {
            list_->text.back() = ']';
            value(list_->text.size() > 1 ? list_->text : "", list_->is_number);
        }
        list_.reset();
        return true;
    }

    bool key(const std::string& name) {
        if (in_row_ && depth_ == row_depth_) {
            column_ = column_of(name);
            if (std::exchange(slots_[column_].given, true)) refuse_repeat(name);
        } else if (depth_ == 1) {
            if (name == list_key_ || std::ranges::count(table_->outer_keys, name) > 0) {
                refuse_repeat(name);
            }
            limit_keys(table_->outer_keys.size());
            table_->outer_keys.push_back(name);
        }
        return true;
    }

    bool parse_error(std::size_t /*offset*/, const std::string& /*token*/,
                     const std::exception& error) {
        // Drop the library's error code and its position, which is relative to this document and
        // not to the file.
        const std::string_view what = error.what();
        const std::size_t start = std::min(what.find(" - "), what.size());
        const std::size_t cause = start == what.size() ? what.find("] ") + 2 : start + 3;
        error_ = fmt::format("this is not valid JSON: {}", printable(what.substr(cause, 200)));
        in_row_ = false;
        return false;
    }

private:
    struct Slot {
        std::string text{};
        bool is_number = false;
        bool given = false;
    };

    // A row's list of plain values becomes the cell "[a;b;c]".
    void add_to_list(std::string_view text, bool is_number) {
        if (!list_) return;
        list_->text.append(text).append(";");
        list_->is_number = list_->is_number && is_number;
        if (text == nested_list || text == nested_object || text.find(';') != std::string::npos) {
            list_.reset();
        }
    }

    bool value(std::string_view text, bool is_number = false) {
        add_to_list(text, is_number);
        if (in_row_ && depth_ == row_depth_) {
            slots_[column_].text = text;
            slots_[column_].is_number = is_number;
        } else if (depth_ == 0 || (depth_ + 1 == row_depth_ && is_in_list_of_rows())) {
            table_->add_row(cursor_->line(), {});
            table_->set_fault(table_->rows() - 1,
                              fmt::format("{} is not allowed: use an object for each position",
                                          in_quotes(text.empty() ? "null" : text)));
        }
        return true;
    }

    [[nodiscard]] bool is_in_list_of_rows() const {
        return row_depth_ == 2 ||
               (in_outer_list_ && keys_before_list_ == table_->outer_keys.size());
    }

    bool descend() {
        if (++depth_ > max_json_depth) {
            refuse(codes::over_limit,
                   fmt::format("over the limit of JSON nested {} deep", max_json_depth));
        }
        return true;
    }

    // Starts again when the object that was being read as a row turns out to hold the list of rows.
    void move_into_outer_list() {
        list_key_ = table_->headers.back();
        table_->headers.pop_back();
        table_->outer_keys = std::exchange(table_->headers, {});
        keys_before_list_ = table_->outer_keys.size();
        columns_.clear();
        slots_.clear();
        row_depth_ = 3;
    }

    void start_row() {
        if (row_depth_ == 3 && !is_in_list_of_rows()) {
            refuse(codes::ambiguous,
                   fmt::format("{} and {} are both lists of objects: keep one, or join them",
                               in_quotes(list_key_), in_quotes(table_->outer_keys.back())));
        }
        for (Slot& slot : slots_) {
            slot.text.clear();
            slot.is_number = slot.given = false;
        }
        in_row_ = true;
        list_.reset();
        column_ = slots_.size() - 1;
        row_line_ = cursor_->line();
    }

    void end_row() {
        cells_.clear();
        for (const Slot& slot : slots_) cells_.push_back({slot.text, slot.is_number});
        table_->add_row(row_line_, cells_);
        in_row_ = false;
    }

    std::size_t column_of(const std::string& name) {
        // Keys mostly come in the same order in every row.
        const std::size_t next = column_ + 1 < slots_.size() ? column_ + 1 : 0;
        if (next < slots_.size() && table_->headers[next] == name) return next;
        const auto [entry, is_new] = columns_.try_emplace(name, slots_.size());
        if (is_new) {
            limit_keys(slots_.size());
            table_->headers.push_back(name);
            slots_.emplace_back();
        }
        return entry->second;
    }

    void limit_keys(std::size_t so_far) const {
        if (so_far == max_keys) {
            refuse(
                codes::over_limit,
                fmt::format("over {} different keys: use a list with an object for each position",
                            max_keys));
        }
    }

    [[noreturn]] void refuse_repeat(const std::string& name) const {
        refuse(codes::repeated,
               fmt::format("the key {} is repeated in one object: give it once", in_quotes(name)));
    }

    [[noreturn]] void refuse(Code code, const std::string& problem) const {
        table_->refuse_line(code, cursor_->line(), problem);
    }

    Table* table_;
    Cursor* cursor_;
    std::istream stream_{cursor_};
    bool one_row_;  // each document is one row
    std::optional<std::string> error_;

    std::size_t depth_ = 0;      // the number of open brackets
    std::size_t row_depth_ = 0;  // the depth of a row's keys
    bool in_outer_list_ = false;
    std::string list_key_;
    std::size_t keys_before_list_ = 0;

    bool in_row_ = false;
    std::size_t row_line_ = 0;
    std::size_t column_ = 0;
    std::vector<Slot> slots_;
    std::optional<Slot> list_;  // the open list of a row, while it has only plain values
    std::vector<TableCell> cells_;
    std::unordered_map<std::string, std::size_t> columns_;
};

// Removes the next line that is not blank from `text`, and returns it.
std::string_view take_line(std::string_view& text) {
    text = trim(text);
    const auto* const end =
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
    const std::string_view line = text.substr(0, end - text.begin());
    text.remove_prefix(line.size());
    return trim(line);
}

// The text is JSON Lines if its first line is a whole object, or if its second line starts an
// object that cannot be inside the first.
bool is_json_lines(std::string_view text) {
    const std::string_view first = take_line(text);
    const std::string_view second = take_line(text);
    const bool is_closed =
        first.ends_with('}') && std::ranges::count(first, '{') == std::ranges::count(first, '}');
    return first.starts_with('{') && !second.empty() &&
           (is_closed || (second.starts_with('{') &&
                          (first.ends_with('}') || first.find('[') == std::string_view::npos)));
}

}  // namespace

void read_json(std::string_view text, Table& table) {
    Cursor cursor{text};
    const bool lines = is_json_lines(text);
    Rows rows{table, cursor, lines};
    if (!lines) {
        if (const auto error = rows.parse(text)) {
            table.refuse_line(codes::malformed, cursor.line(), *error);
        }
        return;
    }
    for (std::string_view line = take_line(text); !line.empty(); line = take_line(text)) {
        const std::size_t row = table.rows();
        if (auto error = rows.parse(line)) {
            if (table.rows() == row) table.add_row(cursor.line(), {});
            table.set_fault(row, std::move(*error));
        }
    }
}

}  // namespace optmc::io
