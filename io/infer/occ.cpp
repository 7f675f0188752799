// Parses OCC symbols, and matches their roots to underlyings.
#include "io/infer/occ.hpp"

#include <algorithm>
#include <cstddef>
#include <string>

#include "io/tables/cells.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

std::optional<OccSymbol> parse_occ(std::string_view text) {
    constexpr std::size_t date_size = 6;
    constexpr std::size_t longest_root = 6;
    constexpr std::size_t strike_size = 8;  // digits, which give the strike in thousandths
    text = trim(text);
    const bool is_short = text.starts_with('.') || text.starts_with('-');
    text.remove_prefix(text.starts_with("O:") ? 2 : static_cast<std::size_t>(is_short));

    if (text.size() <= date_size) return std::nullopt;
    std::size_t letter = text.size() - 1;
    while (letter > date_size && (is_digit(text[letter]) || text[letter] == '.')) --letter;
    if (letter <= date_size) return std::nullopt;
    const char type = static_cast<char>(text[letter] | 0x20);
    const std::string_view root = trim(text.substr(0, letter - date_size));
    const std::string_view date = text.substr(letter - date_size, date_size);
    const std::string_view digits = text.substr(letter + 1);
    const bool is_full = digits.size() == strike_size && all_digits(digits);
    const auto in_root = [](char c) { return is_letter(c) || is_digit(c) || c == '.' || c == '/'; };
    if ((type != 'c' && type != 'p') || !all_digits(date) || !(is_full || is_short) ||
        root.empty() || root.size() > longest_root || !std::ranges::all_of(root, in_root)) {
        return std::nullopt;
    }
    const auto strike = parse_number(digits, is_full ? -3 : 0);
    if (!strike) return std::nullopt;
    return OccSymbol{.root = root,
                     .expiry = parse_date(std::string{"20"}.append(date)),
                     .type = type == 'c' ? OptionType::call : OptionType::put,
                     .strike = *strike};
}

bool is_adjusted(std::string_view root) {
    return root.size() > 1 && is_digit(root.back()) && !all_digits(root);
}

bool is_root_of(std::string_view root, std::string_view underlying) {
    const std::string plain = key_of(root.substr(0, root.size() - (is_adjusted(root) ? 1 : 0)));
    // A series adds a letter or PM to its index: SPXW, SPXPM.
    const auto is_on = [&](const std::string& name) {
        const bool is_series = name.size() >= 3 && plain.starts_with(name) &&
                               (plain.size() == name.size() + 1 || plain == name + "pm");
        return name == plain || name == key_of(root) || is_series;
    };
    // A data vendor may add words to a ticker: ACME US.
    const std::string name = key_of(underlying);
    return name.empty() || is_on(name) ||
           is_on(key_of(underlying.substr(0, underlying.find_first_of(" .:"))));
}

}  // namespace optmc::io
