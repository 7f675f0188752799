// Splits a contract's name into tokens, and finds its date, strike and type among them.
#include "io/books/contract_name.hpp"

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "io/infer/occ.hpp"
#include "io/infer/spelt_number.hpp"
#include "io/infer/words.hpp"
#include "io/tables/cells.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

using Tokens = std::span<const std::string_view>;

std::optional<OptionType> type_named(std::string_view word) {
    const auto instrument = is_letter(word.front()) ? instrument_of(word) : std::nullopt;
    if (instrument == Instrument::call) return OptionType::call;
    return instrument == Instrument::put ? std::optional{OptionType::put} : std::nullopt;
}

// The length of the run of characters at the start of `text`. One of `marks` may join two runs.
std::size_t run_length(std::string_view text, bool (*belongs)(char), std::string_view marks) {
    std::size_t end = 0;
    while (end < text.size() && belongs(text[end])) {
        ++end;
        const bool joins = end + 1 < text.size() &&
                           marks.find(text[end]) != std::string_view::npos &&
                           belongs(text[end + 1]);
        end += joins ? 1 : 0;
    }
    return end;
}

// Removes the ticker: BRK.B, or ACME1 if the digits do not run on into a date.
std::string_view take_root(std::string_view& text) {
    text.remove_prefix(text.find_first_of("$^.") == 0 ? 1 : 0);
    std::size_t size = run_length(text, is_letter, "./");
    const std::size_t digits = run_length(text.substr(size), is_digit, "");
    const std::string_view rest = text.substr(size + digits);
    const bool ends_there = rest.find_first_of("_-") == 0 || trim(rest).data() != rest.data();
    if (size > 0 && digits < 4 && ends_there) size += digits;
    const std::string_view root = text.substr(0, size);
    text.remove_prefix(size);
    return root;
}

// Words and numbers, without the words that say nothing. 3/19/27 and 2,050.00 are one token each.
// Gives none if the text has a character that no name has.
std::vector<std::string_view> tokens_of(std::string_view text) {
    constexpr std::string_view fillers =
        "us equity index exp expiry expires strike option weeklys weekly quarterlys am pm";
    std::vector<std::string_view> tokens;
    while (!(text = trim(text)).empty()) {
        const std::size_t size =
            std::max(run_length(text, is_letter, ""), run_length(text, is_digit, ".,/"));
        if (size == 0 && text.find_first_of("_-,'$@()[]") != 0) return {};
        if (size > 0 && !is_among(key_of(text.substr(0, size)), fillers)) {
            tokens.push_back(text.substr(0, size));
        }
        text.remove_prefix(std::max<std::size_t>(size, 1));
    }
    return tokens;
}

// Six digits are yymmdd, but in ACME_031927C130 they are mmddyy.
SpeltDate date_in(Tokens tokens, bool month_first) {
    const std::string_view first = tokens.front();
    if (tokens.size() == 1 && all_digits(first) && first.size() == 6) {
        const auto part = [&](std::size_t i) { return digits_value(first.substr(2 * i, 2), 2); };
        const auto date = month_first && part(0) <= 12
                              ? make_date(2000 + part(2), part(0), part(1))
                              : make_date(2000 + part(0), part(1), part(2));
        return {date, date};
    }
    // scan_date would take other lone numbers for serial dates or Unix time.
    if (tokens.size() == 1 && is_number(first) && !parse_date(first)) return {};
    return scan_date({first.data(), tokens.back().data() + tokens.back().size()});
}

// After a date of bare digits, a long or zero-padded strike is more likely a damaged OCC symbol.
std::optional<double> strike_in(std::string_view token, bool after_digits) {
    const std::size_t whole = run_length(token, is_digit, "");
    const auto number = scan_number(token);
    if (!number || (whole > 1 && token.front() == '0') || (after_digits && whole > 5)) {
        return std::nullopt;
    }
    const auto strike = number->value(DecimalMark::point);
    return strike ? strike : number->value(DecimalMark::comma);
}

// Completes `name` from the tokens that are left when the root and the type are gone. `split` is
// how many of them came before the type.
std::optional<ContractName> with_date_and_strike(ContractName name, Tokens tokens,
                                                 std::size_t split, bool month_first) {
    const auto reading = [&](Tokens date, std::string_view strike) -> std::optional<ContractName> {
        name.expiry = date_in(date, month_first);
        const auto value = strike_in(strike, date.size() == 1 && all_digits(date.front()));
        name.strike = value.value_or(0);
        const bool is_whole = value && (name.expiry.day_first || name.expiry.month_first);
        return is_whole ? std::optional{name} : std::nullopt;
    };
    const std::size_t count = tokens.size();
    if (count < 2) return std::nullopt;
    // ACME 100 19 MAR 27 130 CALL starts with its multiplier.
    if (count == 5 && split == count && is_among(tokens.front(), "10 100 1000")) {
        name.multiplier = digits_value(tokens.front(), 4);
        return reading(tokens.subspan(1, 3), tokens.back());
    }
    if (split != 1 || count == 2) {
        if (const auto found = reading(tokens.first(count - 1), tokens.back())) return found;
    }
    // In ACME 100 MAR 27 50 CALL the last number is no year, so a strike that comes first needs the
    // type after it, or a date in one piece.
    const bool is_plain = split == 1 || count == 2;
    return is_plain ? reading(tokens.subspan(1), tokens.front()) : std::nullopt;
}

// ACME MAR2027 130 C [ACME  270319C00130000 100] ends in its symbol and its multiplier.
std::optional<ContractName> parse_bracketed(std::string_view text) {
    const std::size_t open = text.rfind('[');
    if (open == std::string_view::npos || !text.ends_with(']')) return std::nullopt;
    const std::string_view inside = trim(text.substr(open + 1, text.size() - open - 2));
    if (const auto name = parse_occ_contract(inside)) return name;
    const std::size_t last = inside.find_last_not_of("0123456789.") + 1;
    auto name = parse_occ_contract(inside.substr(0, last));
    const auto multiplier = parse_number(inside.substr(last));
    if (!name || !(multiplier > 0)) return std::nullopt;
    name->multiplier = multiplier;
    return name;
}

}  // namespace

std::optional<ContractName> parse_occ_contract(std::string_view text) {
    const auto symbol = parse_occ(text);
    if (!symbol) return std::nullopt;
    return ContractName{.root = symbol->root,
                        .expiry = {symbol->expiry, symbol->expiry},
                        .type = symbol->type,
                        .strike = symbol->strike,
                        .style = ContractName::Style::occ};
}

std::optional<ContractName> parse_contract_name(std::string_view text) {
    constexpr std::size_t longest_name = 100;
    text = trim(text);
    if (text.size() > longest_name) return std::nullopt;
    if (const auto name = parse_occ_contract(text)) return name;
    if (const auto name = parse_bracketed(text)) return name;

    std::string_view root = take_root(text);
    std::string_view leading_type;
    if (is_among(key_of(root), "call put")) {
        leading_type = root;
        root = take_root(text = trim(text));
    }
    std::vector<std::string_view> tokens = tokens_of(text);
    if (!leading_type.empty()) tokens.push_back(leading_type);
    const auto type =
        std::ranges::find_if(tokens, [](auto token) { return type_named(token).has_value(); });
    if (root.empty() || type == tokens.end()) return std::nullopt;
    const bool is_crypto = text.starts_with('-') && text.find(' ') == std::string_view::npos;
    const ContractName name{
        .root = root,
        .type = type_named(*type).value_or(OptionType::call),
        .style = is_crypto ? ContractName::Style::crypto : ContractName::Style::broker};
    const auto split = static_cast<std::size_t>(type - tokens.begin());
    tokens.erase(type);
    return with_date_and_strike(name, tokens, split, text.starts_with('_'));
}

}  // namespace optmc::io
