// Compares strikes and barriers with their spots, and looks for a second currency.
#include "io/books/price_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "io/books/sheet.hpp"
#include "io/market/currencies.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// A level this many times above or below the spot is doubted by itself: it may be in cents.
constexpr double far_alone = 40;
// Chains have a few strikes this far out, so it is doubted only if all of an underlying's are.
constexpr double far_together = 7;

// "about 1,000 times the spot", "about 1/100 of the spot".
std::string times_the_spot(double ratio) {
    const double size = std::max(ratio, 1 / ratio);
    const double power = std::round(std::log10(size));
    const bool is_round = std::abs(std::log10(size) - power) < 0.25 && power < 16;
    const std::string factor = is_round
                                   ? with_commas(static_cast<std::uint64_t>(std::pow(10, power)))
                                   : significant(size, 2);
    return ratio > 1 ? fmt::format("about {} times the spot", factor)
                     : fmt::format("about 1/{} of the spot", factor);
}

void check_scale(const Book& book, Field field, Diagnostics& diagnostics) {
    // A Bachelier price may be near or below 0, and a level of 0 is in no unit. A contract's may be
    // in any, and several underlyings have no one spot.
    const auto for_each_level = [&](const auto& visit) {
        for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
            const Entry& at = book.entries[entry];
            if (at.kind != Entry::Kind::option) continue;
            const auto given = [&](Field which) { return book.options.given(at.index, which); };
            if (given(field) > 0 && given(Field::spot) > 0 &&
                given(Field::model) != as_number(Model::bachelier) &&
                given(Field::payoff) != as_number(Payoff::contract)) {
                visit(entry, given(field), given(Field::spot));
            }
        }
    };
    std::vector<double> nearest(book.underlyings.size(), std::numeric_limits<double>::max());
    double farthest = 1;
    for_each_level([&](std::size_t entry, double level, double spot) {
        const double ratio = level / spot;
        double& least = nearest[book.entries[entry].underlying];
        least = std::min(least, std::max(ratio, 1 / ratio));
        farthest = std::max({farthest, ratio, 1 / ratio});
    });
    if (farthest < far_together) return;

    struct Far {
        Occurrences rows;
        double level = 0;  // these two are the first row's
        double spot = 0;
    };
    std::array<Far, 2> above_and_below;
    for_each_level([&](std::size_t entry, double level, double spot) {
        const double ratio = level / spot;
        const Entry& at = book.entries[entry];
        const bool all_far = field == Field::strike && nearest[at.underlying] >= far_together;
        if (!all_far && std::max(ratio, 1 / ratio) < far_alone) return;
        Far& far = above_and_below.at(ratio > 1 ? 0 : 1);
        if (!far.rows) far = {{}, level, spot};
        far.rows.add(at.line, book.id(entry));
    });
    for (const auto& [rows, level, spot] : above_and_below) {
        if (!rows) continue;
        diagnostics.warn_at(
            rows, codes::doubtful_unit, {.file = book.name, .field = role_of(field)},
            fmt::format("the {}{} {}, as in {} against {}: check that both are in one unit",
                        role_of(field), rows.count() == 1 ? " is" : "s are",
                        times_the_spot(level / spot), level, spot));
    }
}

// A strike of 0 is allowed, but exports also write 0 where they have none.
void check_zero_strikes(const Book& book, Diagnostics& diagnostics) {
    Occurrences rows;
    for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
        const Entry& at = book.entries[entry];
        if (at.kind != Entry::Kind::option || book.options.given(at.index, Field::strike) != 0)
            continue;
        const Position option = book.options[at.index];
        if (option.strike == 0 && option.model != Model::bachelier && !is_contract(option.payoff))
            rows.add(at.line, book.id(entry));
    }
    diagnostics.warn_at(rows, codes::assumed, {.file = book.name, .field = role_of(Field::strike)},
                        "the strike is 0, so a call is the asset and a put is worthless: check "
                        "that 0 does not stand for a missing value");
}

// The sign or code before or after an amount, or empty text. `amount` is not empty.
std::string_view currency_beside(std::string_view amount) {
    constexpr std::string_view figures = "0123456789.,()+- ";
    if (is_digit(amount.front()) && is_digit(amount.back())) return {};
    const std::size_t first = amount.find_first_not_of(figures);
    if (first == std::string_view::npos) return {};
    const std::string_view sign =
        amount.substr(first, amount.find_last_not_of(figures) + 1 - first);
    return is_currency(sign) ? trim(sign) : std::string_view{};
}

bool holds_currencies(const Table& table, std::size_t column) {
    const auto is_currency_word = [](const std::string& word) {
        return is_among(word, "currency ccy curr cur crncy devise waehrung");
    };
    return std::ranges::any_of(words_of(table.headers[column]), is_currency_word)
               ? !table.any_value(column, number_test(is_number))
               : table.all_values(column, word_test(is_currency));
}

void warn_of_totals(const About& about, const std::string& whose,
                    const std::set<std::string>& found, Diagnostics& diagnostics) {
    diagnostics.warn(codes::several_currencies, about,
                     message("{} several currencies ({}), and totals add them as they are: convert "
                             "them with batch's {}, or with each row's multiplier",
                             whose, quoted_list(std::vector(found.begin(), found.end())),
                             mention(Field::report_currency)));
}

// Each column is judged by itself, as a book may show a base currency beside each trade's own.
bool warn_of_currencies(const Sheet& sheet, const std::function<bool(std::size_t)>& is_used,
                        Diagnostics& diagnostics) {
    constexpr std::size_t most_named = 8;
    const Table& table = sheet.table();
    const Columns& columns = sheet.columns();
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const bool is_price =
            column == columns.find(Field::spot) || column == columns.find(Field::strike);
        if (!is_price && !(columns.roles_of(column).empty() && holds_currencies(table, column))) {
            continue;
        }
        std::set<std::string> found;
        for (std::size_t row = 0; row < table.rows() && found.size() < most_named; ++row) {
            if (table.number(row, column) || !table.has_value(row, column)) continue;
            const std::string_view cell = table.cell(row, column).text;
            const std::string_view name = is_price ? currency_beside(cell) : trim(cell);
            if (!name.empty() && is_used(row)) found.insert(currency_code(name));
        }
        if (found.size() < 2) continue;
        warn_of_totals(table.about("currency"),
                       fmt::format("column {} has", in_quotes(table.headers[column])), found,
                       diagnostics);
        return true;
    }
    return false;
}

bool warn_of_market_currencies(const Book& book, const Market& market, Diagnostics& diagnostics) {
    std::set<std::string> held;
    for (const std::string& names : book.underlyings) {
        for (const std::string_view name : split(names, ';')) held.insert(lower_case(name));
    }
    const std::size_t names = market.sheet->columns().find(Field::underlying).value();
    const auto is_held = [&](std::size_t row) {
        return held.contains(lower_case(trim(market.table->cell(row, names).text)));
    };
    return warn_of_currencies(*market.sheet, is_held, diagnostics);
}

}  // namespace

void check_scales(const Book& book, Diagnostics& diagnostics) {
    check_scale(book, Field::strike, diagnostics);
    check_scale(book, Field::barrier, diagnostics);
    check_zero_strikes(book, diagnostics);
}

void check_currencies(const Book& book, const Sheet& sheet, const Market& market,
                      Diagnostics& diagnostics) {
    const auto is_good = [&](std::size_t row) {
        return book.entries[row].kind != Entry::Kind::bad;
    };
    if (!book.report_currency.empty() || warn_of_currencies(sheet, is_good, diagnostics)) return;
    std::vector<bool> is_found(book.currencies.size());
    for (std::size_t row = 0; is_found.size() > 2 && row < book.entries.size(); ++row) {
        if (is_good(row)) is_found[book.entries[row].currency] = true;
    }
    std::set<std::string> found;
    for (std::size_t i = 1; i < is_found.size(); ++i) {
        if (is_found[i]) found.insert(book.currencies[i].code);
    }
    if (!(market.sheet && warn_of_market_currencies(book, market, diagnostics)) &&
        found.size() > 1) {
        warn_of_totals(sheet.table().about("currency"), "its positions are in", found, diagnostics);
    }
}

}  // namespace optmc::io
