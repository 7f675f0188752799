// Parses a config file, line by line.
#include "io/fields/config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "io/fields/trade_terms.hpp"
#include "io/text/encoding.hpp"
#include "io/text/small_file.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// Removes the first line from `text` and returns it. A line ends in LF, CRLF or CR.
std::string_view take_config_line(std::string_view& text) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    const std::string_view line = text.substr(0, end);
    text.remove_prefix(end);
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    return line;
}

// `text` must be trimmed. A comment starts at a # or ; that follows a blank. In free text a blank
// must also come after it, so that "Trade #5" stays whole.
std::string_view without_comment(std::string_view text, bool free_text) {
    for (std::size_t at = text.find_first_of("#;"); at != std::string_view::npos;
         at = text.find_first_of("#;", at + 1)) {
        const std::string_view before = trim(text.substr(0, at));
        const std::string_view after = text.substr(at + 1);
        const bool blank_before = at == 0 || before.size() < at;
        const bool blank_after = after.empty() || trim(after).size() < after.size();
        if (blank_before && (blank_after || !free_text)) return before;
    }
    return text;
}

// Returns the value without its comment, and without any straight or curly quotes around it.
std::string_view bare_value(std::string_view text, Kind kind) {
    constexpr std::array<std::pair<std::string_view, std::string_view>, 4> quotes{
        {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}}};
    for (const auto& [open, close] : quotes) {
        const std::size_t end =
            text.starts_with(open) ? text.find(close, open.size()) : std::string_view::npos;
        if (end != std::string_view::npos &&
            without_comment(trim(text.substr(end + close.size())), false).empty()) {
            return text.substr(open.size(), end - open.size());
        }
    }
    return without_comment(text, kind == Kind::text);
}

Field field_named(std::string_view key, const About& place, std::span<const Field> fields) {
    const auto field = find_field(key.substr(key.starts_with("--") ? 2 : 0));
    if (field && field != Field::config && std::ranges::count(fields, *field) > 0) return *field;
    const auto meant = field ? std::nullopt : closest_field(key, fields);
    throw input_error(codes::not_allowed, place,
                      fmt::format("{} is not a key that this file can have: {}", in_quotes(key),
                                  meant ? fmt::format("did you mean {}?", info(*meant).name)
                                        : "use the command's flags, but for config itself"));
}

// In "A ; B", what follows the semicolon may be a comment, or the rest of the list.
void refuse_cut_list(std::string_view typed, std::string_view value, Field field, About place) {
    if (info(field).group != Group::trade || !typed.starts_with(value)) return;
    const std::string_view rest = trim(typed.substr(value.size()));
    if (!rest.starts_with(';')) return;
    const std::string_view next = without_comment(split(rest, ';').at(1), false);
    const bool is_item = field == Field::underlyings
                             ? !next.empty() && next.find(' ') == std::string_view::npos
                             : next.find_first_of("0123456789+-.") == 0;
    if (!is_item) return;
    place.field = info(field).name;
    throw input_error(
        codes::ambiguous, place,
        fmt::format("{} may be a comment or a part of the list: put no blank before a "
                    "list's ;, and start a comment with #",
                    in_quotes(rest)));
}

void add_line(Inputs& inputs, std::string_view line, const About& place,
              std::span<const Field> fields) {
    const std::string_view content = without_comment(line, false);
    if (content.empty() || (content.starts_with('[') && content.ends_with(']'))) return;
    const std::size_t separator = content.find_first_of("=:");
    if (separator == std::string_view::npos) {
        const auto field = find_field(content);
        if (!field || info(*field).domain.kind != Kind::toggle) {
            throw input_error(
                codes::malformed, place,
                fmt::format("{} is not allowed: use name = value, or start a comment with #",
                            in_quotes(line)));
        }
        inputs.add(field_named(content, place, fields),
                   {"true", std::string{place.file}, place.line});
        return;
    }
    const std::string_view key = trim(line.substr(0, separator));
    const auto term = built_in_term(key, fields);
    const Field field = term ? Field::term : field_named(key, place, fields);
    const std::string_view typed = trim(line.substr(separator + 1));
    const std::string_view value =
        bare_value(typed, field == Field::term ? Kind::list : info(field).domain.kind);
    refuse_cut_list(typed, value, field, place);
    inputs.add(field, {term ? fmt::format("{}={}", *term, value) : std::string{value},
                       std::string{place.file}, place.line});
}

}  // namespace

std::string read_config_file(const std::string& name) {
    return read_small_file(name, info(Field::config).name, "a file of name = value lines");
}

Inputs parse_config(std::string bytes, const std::string& name, std::span<const Field> fields) {
    const std::string decoded = to_utf8(std::move(bytes));
    std::string_view text = decoded;
    Inputs inputs;
    for (std::size_t number = 1; !text.empty(); ++number) {
        add_line(inputs, trim(take_config_line(text)), {name, number}, fields);
    }
    return inputs;
}

}  // namespace optmc::io
