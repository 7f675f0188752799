// Works out what an unread column might have been, from its header and its values.
#include "io/books/unread_columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cstddef>

#include "io/books/side_column.hpp"
#include "io/fields/terms.hpp"
#include "io/infer/column_values.hpp"
#include "io/infer/spelt_number.hpp"
#include "io/infer/words.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// A term that real trades have and no field holds. A header names it if it has one of `words`, and
// also one of `beside` if there are any. Two neighbouring words count as one too: "so far".
struct UnpricedTerm {
    std::string_view words;
    std::string_view beside;
    std::string_view instead;    // what the price assumes
    bool needs_payoffs = false;  // in a book of vanillas the header means something else
};

constexpr std::string_view of_the_past =
    "sofar todate running current realised realized accrued observed past done fixed known seen";
constexpr std::string_view no_average =
    "an Asian's past is read from the columns fixings_done and average_so_far, or from the fixings";
constexpr std::string_view no_extreme =
    "a lookback's past is read from the column extreme, or from the fixings";
constexpr std::string_view no_hit =
    "a barrier's past is read from true or false in the column knocked, or from the fixings";
constexpr std::string_view no_start = "a path begins today, unless the column start gives its date";
constexpr std::string_view one_barrier = "only the level in the barrier column is priced";
constexpr std::string_view unit_payout = "a digital pays 1, times its multiplier";
constexpr std::string_view no_carry = "add a cost of borrowing to the dividend yield";
constexpr std::string_view no_feature = "no row's payoff or contract has such a term";

// clang-format off
constexpr auto unpriced_terms = std::to_array<UnpricedTerm>({
    {"rebate rebates", "", "only a barrier has a rebate, as cash in the column rebate"},
    {"average avg mean fixing fixings observations sum", of_the_past, no_average},
    {"averaging averagesofar runningaverage pastfixings fixingsdone", "", no_average},
    {"average avg", "", no_average, true},
    {"start inception", "", no_start, true},
    {"trade strike effective", "date", no_start, true},
    {"fixing observation monitoring", "dates schedule frequency freq",
     "dates come from the column dates, frequency or steps"},
    {"max min maximum minimum high low highest lowest", of_the_past, no_extreme},
    {"extreme extremum runningmax runningmin", "", no_extreme},
    {"max min maximum minimum highest lowest smin smax", "", no_extreme, true},
    {"knocked knockedin knockedout touched triggered breached barrierhit hit", "", no_hit},
    {"barrier knock knockin knockout ko ki", "status state event flag", no_hit},
    {"barrier barriers knock knockin knockout ko ki kolevel kilevel trigger", "", one_barrier},
    {"payout payouts", "", unit_payout},
    {"cash digital binary payoff", "amount amt payment payoff", unit_payout},
    {"cash notional", "", unit_payout, true},
    {"pointvalue", "", "a contract is worth its multiplier for each point"},
    {"borrow borrowing borrowrate borrowcost repo reporate stockloan lending htb carry", "", no_carry},
    {"convenience funding storage", "yield rate spread cost", no_carry},
    {"dividend dividends div divs", "cash amount amt date ex next discrete schedule pershare",
     "cash dividends are read from their own table"},
    {"dps exdiv exdividend", "", "cash dividends are read from their own table"},
    {"quanto fxrate exchangerate", "", "exchange rates are read from the market's rows for pairs, and no quanto is priced"},
    {"deliverable deliverables conversionratio", "", "a contract delivers its multiplier in units"},
    {"strike", "upper lower second high low reset", no_feature},
    {"forwardstart participation coupon autocall cap floor", "", no_feature},
    {"exercisedates exerciseschedule", "", "a Bermudan's dates come from the column dates, frequency or steps"},
});
// clang-format on

std::optional<std::string_view> unpriced_term(std::string_view header, bool has_payoffs) {
    std::vector<std::string> words = words_of(header);
    for (std::size_t i = 1, count = words.size(); i < count; ++i) {
        words.push_back(words[i - 1] + words[i]);
    }
    const auto has = [&](std::string_view list) {
        return std::ranges::any_of(words, [&](auto& word) { return is_among(word, list); });
    };
    if (has("marketcap mktcap capgain capgains avgcost averagecost payoutratio"))
        return std::nullopt;
    if (is_among(key_of(header), "average avg")) return no_average;
    for (const auto& [own, beside, instead, needs_payoffs] : unpriced_terms) {
        if (needs_payoffs && !has_payoffs) continue;
        if (has(own) && (beside.empty() || has(beside))) return instead;
    }
    return std::nullopt;
}

bool says_something(const Table& table, std::size_t column) {
    return table.any_value(column, {is_something, [](double number) { return number != 0; }});
}

bool mentions_an_exotic(const Table& table, std::size_t column) {
    const auto is_exotic = [](std::string_view text) {
        // "Spread" and "basket" are left out, as they also name strategies of vanillas.
        constexpr std::string_view exotics =
            "digital asian asiangeometric barrier lookback bestof worstof lookbackfixed "
            "averagestrike doublebarrier onetouch autocallable cliquet varianceswap tarf";
        return is_letter(text.back()) && is_among(key_of(our_name(Field::payoff, text)), exotics);
    };
    return table.any_value(column, word_test(is_exotic));
}

bool mentions_a_hit(const Table& table, std::size_t column) {
    const auto is_hit = [](std::string_view text) {
        if (!is_letter(text.back())) return false;
        const std::string key = key_of(text);
        return key.starts_with("knocked") || is_among(key, "ko ki hit touched triggered breached");
    };
    return table.any_value(column, word_test(is_hit));
}

// By letters such as A and E, or in a description: "ACME American put", but not "American Express".
bool mentions_early_exercise(const Table& table, std::size_t column) {
    const auto has = [&](std::string_view style) {
        return table.any_value(column, word_test([&](std::string_view text) {
                                   return text.size() <= 5 && is_letter(text.front()) &&
                                          our_name(Field::exercise, text) == style;
                               }));
    };
    const auto describes_one = [](std::string_view text) {
        if (text.size() < 8 || text.find_first_of("Mm") == std::string_view::npos) return false;
        const std::vector<std::string> words = words_of(text);
        for (std::size_t i = 1; i < words.size(); ++i) {
            constexpr std::string_view styles = "american bermudan";
            constexpr std::string_view options = "call put c p option style exercise";
            if ((is_among(words[i - 1], styles) && is_among(words[i], options)) ||
                (is_among(words[i - 1], "call put option") && is_among(words[i], styles)))
                return true;
        }
        return false;
    };
    return (has("american") && has("european") &&
            values_fit(role_of(Field::exercise), table, column)) ||
           table.any_value(column, word_test(describes_one));
}

// What an unread column's warning says after "is ignored".
struct Loss {
    Role role;
    Message advice;
};

std::optional<Loss> loss_in(const Table& table, std::size_t column, const Columns& columns,
                            const ColumnContext& context) {
    const std::string& header = table.headers[column];
    const auto is_open = [&](Role role) { return !columns.find(role) && !context.rules_out(role); };
    const auto suggest = [&](Role role, std::string_view reason) {
        return Loss{role, message("{}, give {}", reason, column_setting(role, in_quotes(header)))};
    };
    if (is_open(role_of(Field::payoff)) && mentions_an_exotic(table, column)) {
        return suggest(role_of(Field::payoff), ", but names a payoff: to read it");
    }
    if (is_open(role_of(Field::exercise)) && mentions_early_exercise(table, column)) {
        return Loss{role_of(Field::exercise),
                    message(", but speaks of early exercise: give the book a column exercise, or "
                            "if this is it, give {}",
                            column_setting(role_of(Field::exercise), in_quotes(header)))};
    }
    auto instead = unpriced_term(header, columns.find(Field::payoff).has_value());
    if (instead == one_barrier && is_open(role_of(Field::barrier))) {
        return suggest(role_of(Field::barrier), ": if it is a barrier's level");
    }
    if (!instead && columns.find(Field::barrier) && mentions_a_hit(table, column)) instead = no_hit;
    if (instead) {
        if (!says_something(table, column)) return std::nullopt;
        return Loss{{}, fmt::format(", but may change a price: {}", *instead)};
    }
    if (!context.is_market && is_open(side_role) && may_hide_a_sale(table, column)) {
        return Loss{side_role,
                    ", but perhaps speaks of a sale: only a negative quantity, or a column of buy "
                    "and sell, makes a position short"};
    }
    const auto meaning = meaning_of_header(header);
    const auto role = meaning ? meaning->role : near_miss(header);
    if (const auto quantity = columns.find(Field::quantity); quantity && meaning &&
                                                             role == role_of(Field::quantity) &&
                                                             meaning->strength == Strength::weak) {
        return Loss{meaning->role,
                    ": every row's quantity is read from " + in_quotes(table.headers[*quantity])};
    }
    const auto is_role = [&](Field field) { return role == role_of(field); };
    const auto is_read = [&](Field field) { return columns.find(field).has_value(); };
    const bool has_its_time = std::ranges::any_of(maturity_fields, is_role) &&
                              std::ranges::any_of(maturity_fields, is_read);
    if (role && is_open(*role) && role != symbol_role && !has_its_time &&
        (!meaning || meaning->strength == Strength::hint)) {
        return suggest(*role, fmt::format(": if it is {}", *role));
    }
    return std::nullopt;
}

}  // namespace

bool is_something(std::string_view cell) {
    const auto number = scan_number(cell);
    return number ? number->digits.find_first_of("123456789") != std::string_view::npos
                  : !is_among(key_of(cell), "n no false none");
}

std::vector<std::string> report_columns(const Table& table, const Columns& columns,
                                        const ColumnContext& context, Diagnostics& diagnostics) {
    std::vector<std::string> read;
    std::vector<std::string> unread;
    std::vector<std::string> ignored;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const std::string& header = table.headers[column];
        if (const std::vector<Role> roles = columns.roles_of(column); !roles.empty()) {
            read.push_back(fmt::format("{} as {}", in_quotes(header), fmt::join(roles, " and ")));
        } else if (!header.empty() || has_values(table, column)) {
            unread.push_back(header.empty() ? fmt::format("column {}, with no header", column + 1)
                                            : header);
            const bool is_kept = find_header(context.kept, header).has_value();
            if (!is_kept) ignored.push_back(unread.back());
            const auto loss = loss_in(table, column, columns, context);
            if (loss && !(is_kept && loss->role == role_of(Field::id))) {
                diagnostics.warn(
                    codes::ignored_column, table.about(loss->role),
                    message("column {} is ignored{}",
                            header.empty() ? fmt::to_string(column + 1) : in_quotes(header),
                            loss->advice));
            }
        }
    }
    if (!read.empty()) {
        diagnostics.note(codes::read_as, table.about(),
                         fmt::format("read {}", fmt::join(read, ", ")));
    }
    if (!ignored.empty()) {
        diagnostics.note(codes::ignored_column, table.about(), "ignored " + quoted_list(ignored));
    }
    return unread;
}

}  // namespace optmc::io
