#include "pricing/contracts/source.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "optmc/errors.hpp"
#include "pricing/text/display.hpp"

namespace optmc::contracts {
namespace {

bool starts_character(char byte) {
    return (byte & 0xc0) != 0x80;
}

std::size_t characters_in(std::string_view text) {
    return std::ranges::count_if(text, starts_character);
}

// A line ends with LF, CR LF or CR.
std::size_t line_ends_in(std::string_view text) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < text.size(); ++i) {
        if (text[i] == '\r' || (text[i] == '\n' && (i == 0 || text[i - 1] != '\r'))) ++count;
    }
    return count;
}

// A tab becomes one space, so that the caret lines up on any terminal.
std::string displayed(std::string_view text) {
    return spell_controls(text, [](char32_t code) { return code == '\t' ? " " : escape_of(code); });
}

}  // namespace

Diagnostic Source::diagnostic(Place place, std::string_view code, std::string_view problem) const {
    constexpr std::size_t most_shown = 80;  // bytes on each side of the caret
    std::string_view before = std::string_view(text).substr(0, place);
    std::string_view after = std::string_view(text).substr(place);
    const std::size_t line = 1 + line_ends_in(before);
    if (before.starts_with(byte_order_mark)) before.remove_prefix(byte_order_mark.size());
    before.remove_prefix(before.find_last_of("\r\n") + 1);
    after = after.substr(0, after.find_first_of("\r\n"));

    const std::size_t skipped = before.size() - std::min(before.size(), most_shown);
    const std::string left = (skipped > 0 ? "..." : "") + displayed(before.substr(skipped));
    const std::string right =
        displayed(after.substr(0, most_shown)) + (after.size() > most_shown ? "..." : "");
    return {.severity = Severity::error,
            .code = std::string{code},
            .field = "contract",
            .file = printable(name),
            .line = line,
            .message = fmt::format("column {}: {}\n    {}{}\n    {}^", characters_in(before) + 1,
                                   problem, left, right, std::string(characters_in(left), ' '))};
}

void Source::refuse(Place place, std::string_view code, std::string_view problem) const {
    throw InputError(diagnostic(place, code, problem));
}

}  // namespace optmc::contracts
