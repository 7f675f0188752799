// Checks the rules that must hold whatever bytes the reader is given.
#include "tests/io/books/invariants.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "io/books/contract_name.hpp"
#include "io/books/read_book.hpp"
#include "io/text/text.hpp"
#include "optmc/errors.hpp"

namespace optmc::io::test {
namespace {

void require(bool holds, const char* rule) {
    if (!holds) {
        throw std::logic_error(rule);
    }
}

// Computes the expected size with strtod, from only the digits, the decimal mark and the exponent.
double size_by_strtod(std::string_view digits, char decimal) {
    std::string plain;
    for (const char c : digits) {
        if (c == decimal || is_digit(c) || c == 'e' || c == 'E' || c == '-') {
            plain += c == decimal ? '.' : c;
        }
    }
    return std::strtod(plain.c_str(), nullptr);
}

void check_book(const Book& book) {
    std::size_t line = 0;
    std::size_t errors = 0;
    for (std::size_t index = 0; index < book.entries.size(); ++index) {
        const Entry& entry = book.entries[index];
        require(entry.line >= line && entry.line > 0, "rows keep their order");
        line = entry.line;
        errors += book.errors_of(entry).size();
        require(book.errors_of(entry).empty() == (entry.kind != Entry::Kind::bad),
                "a row is a position or has an error");
        require(book.holding(index).position.spot > 0 || entry.kind == Entry::Kind::bad,
                "a position has a spot");
    }
    require(errors == book.errors.size(), "each error belongs to a row");
    for (const Diagnostic& error : book.errors) {
        require(printable(error.message.text) == error.message.text, "a message is safe to show");
    }
    std::ranges::for_each(book.options.unpacked(),
                          [](const Position& option) { validate(option); });
}

}  // namespace

void check_cell(std::string_view text) {
    const auto number = scan_number(text);
    for (const auto mark : {DecimalMark::point, DecimalMark::comma}) {
        if (const auto value = number ? number->value(mark) : std::nullopt) {
            require(std::isfinite(*value), "a number is finite");
            require(std::abs(*value) ==
                        size_by_strtod(number->digits, mark == DecimalMark::point ? '.' : ','),
                    "a number is what strtod makes of its digits");
        }
    }
    for (const auto order : {DateOrder::dmy, DateOrder::mdy}) {
        if (const auto date = scan_date(text).value(order)) {
            require(date->ok() && scan_date(format_date(*date)).value(order) == date,
                    "a date is in the calendar, and reads back");
        }
    }
    if (const auto symbol = parse_contract_name(text)) {
        require(!symbol->root.empty() && symbol->strike >= 0, "a symbol has a root and a strike");
    }
}

bool check_file(std::string_view bytes) {
    BookOptions options;
    options.terms.set(Field::spot, 100.0);
    options.terms.set(Field::rate, Annual{0.04});
    options.terms.set(Field::valuation_date, std::chrono::year{2027} / 1 / 15);
    Diagnostics diagnostics;
    Book book;
    try {
        book = read_book(Source{"book", std::string{bytes}}, {}, options, diagnostics);
    } catch (const InputError& error) {
        require(printable(error.what()) == error.what(), "a refusal is safe to show");
        return false;
    }
    check_book(book);
    return true;
}

}  // namespace optmc::io::test
