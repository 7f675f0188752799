// Decides what one column is, from its header and its values together.
#include "io/infer/column_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/infer/occ.hpp"
#include "io/infer/spelt_date.hpp"
#include "io/infer/spelt_number.hpp"
#include "io/infer/words.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

bool is_call_or_put(std::string_view text) {
    const auto instrument = instrument_of(text);
    return instrument == Instrument::call || instrument == Instrument::put;
}

bool is_any_option(std::string_view text) {
    return instrument_of(text) == Instrument::option;
}

bool is_side(std::string_view text) {
    return sign_of_side(text).has_value();
}

bool is_style_in_full(std::string_view text) {
    return text.size() >= std::string_view{"american"}.size() && !is_digit(text.back()) &&
           is_among(our_name(Field::exercise, text), "european american bermudan");
}

// "American Call".
bool is_style_and_type(std::string_view text) {
    return is_style_in_full(text) && is_call_or_put(text);
}

bool is_account_type(std::string_view text) {
    return is_among(key_of(text), "cash margin short");
}

bool is_whole_number(std::string_view text) {
    const auto number = scan_number(text);
    const auto is_whole = [&](DecimalMark mark) {
        const auto value = number->value(mark);
        return value && *value == std::floor(*value);
    };
    return number && !number->percent &&
           (is_whole(DecimalMark::point) || is_whole(DecimalMark::comma));
}

// A number can be a date only if it has five digits or more.
ValueTest date_test() {
    return {is_date,
            [](double number) { return number >= 1e4 && is_date(fmt::to_string(number)); }};
}

std::optional<Meaning> meaning_of_type_column(Meaning meaning, const Table& table,
                                              std::size_t column) {
    if (holds_styles_and_types(table, column))
        return Meaning{role_of(Field::exercise), meaning.strength};
    if (table.any_value(column, word_test(is_call_or_put))) return meaning;
    if (table.any_value(column, word_test(is_any_option))) {
        return Meaning{asset_class_role, meaning.strength};
    }
    if (table.any_value(column, word_test(is_style_in_full))) {
        return Meaning{role_of(Field::exercise), meaning.strength};
    }
    if (table.all_values(column, word_test(is_account_type))) return std::nullopt;
    return table.all_values(column, word_test(is_side)) ? Meaning{side_role, meaning.strength}
                                                        : meaning;
}

// Numbers under "Underlying" are usually prices, but tickers in Tokyo and Hong Kong are numbers
// too.
Role role_of_underlying(const Table& table, std::size_t column, const ColumnContext& context) {
    const Role name = role_of(Field::underlying);
    const auto is_spot = [](const std::string& header) {
        const auto meaning = meaning_of_header(header);
        return meaning && meaning->role == role_of(Field::spot) &&
               meaning->strength != Strength::hint;
    };
    const auto names_spot = [](const NamedColumn& named) {
        return named.role == role_of(Field::spot) && !named.header.empty();
    };
    if (context.is_market || !table.most_values(column, number_test(is_number)) ||
        table.any_value(column, {context.in_market})) {
        return name;
    }
    const bool may_be_tickers = table.most_values(column, {all_digits});
    if (may_be_tickers && (std::ranges::any_of(table.headers, is_spot) ||
                           std::ranges::any_of(context.named, names_spot))) {
        return name;
    }
    if (may_be_tickers && context.spot_elsewhere) {
        const std::string header = in_quotes(table.headers[column]);
        table.refuse(
            codes::ambiguous,
            message("column {} holds whole numbers, which may be prices or tickers: give {} or {}",
                    header, column_setting(role_of(Field::spot), header),
                    column_setting(name, header)),
            name);
    }
    return role_of(Field::spot);
}

}  // namespace

bool has_values(const Table& table, std::size_t column) {
    return table.any_value(column, number_test([](auto /*text*/) { return true; }));
}

bool holds_occ_symbols(const Table& table, std::size_t column) {
    return table.any_value(column,
                           word_test([](auto text) { return parse_occ(text).has_value(); }));
}

bool holds_early_exercise(const Table& table, std::size_t column) {
    const auto is_early = [](std::string_view text) {
        return is_style_in_full(text) && our_name(Field::exercise, text) != "european";
    };
    return table.any_value(column, word_test(is_early));
}

bool holds_styles_and_types(const Table& table, std::size_t column) {
    return table.any_value(column, word_test(is_style_and_type));
}

bool has_greeks(const Table& table) {
    return std::ranges::any_of(table.headers, [](const std::string& header) {
        return is_among(key_before_unit(header), "delta gamma vega");
    });
}

bool mentions_a_sale(const Table& table, std::size_t column) {
    const auto is_sale = [](const std::string& word) {
        return word.size() >= 3 && sign_of_side(word) == -1;
    };
    const auto has_sale = [&](std::string_view text) {
        const bool has_words = !is_digit(text.back()) || text.find(' ') != std::string_view::npos;
        return has_words && std::ranges::any_of(words_of(text), is_sale);
    };
    return table.any_value(column, word_test(has_sale));
}

Role by_kind_of_time(Role role, const Table& table, std::size_t column) {
    if (role != role_of(Field::maturity) && role != role_of(Field::expiry)) return role;
    switch (unit_of_header(table.headers[column])) {
        case HeaderUnit::years: return role_of(Field::maturity);
        case HeaderUnit::days: return role_of(Field::days);
        default:
            return role == role_of(Field::expiry) || table.most_values(column, date_test())
                       ? role_of(Field::expiry)
                       : role;
    }
}

std::optional<Meaning> meaning_of_column(const Table& table, std::size_t column,
                                         const ColumnContext& context) {
    const std::string key = key_of(table.headers[column]);
    if (context.is_market && is_among(key, "price last lastprice close currentprice px")) {
        return Meaning{role_of(Field::spot), Strength::weak};
    }
    if (is_among(key, "american isamerican") && values_fit(role_of(Field::exercise), table, column))
        return Meaning{role_of(Field::exercise), Strength::weak};
    const auto meaning = meaning_of_header(table.headers[column]);
    if (!meaning || meaning->strength == Strength::hint) return std::nullopt;
    const auto [role, strength] = *meaning;
    if ((role == role_of(Field::theta) || role == role_of(Field::rho)) &&
        !unit_fits(role, unit_of_header(table.headers[column]))) {
        return std::nullopt;  // a Greek, such as "Theta (per day)"
    }
    if (role == role_of(Field::barrier) && !table.any_value(column, number_test(is_number))) {
        return std::nullopt;  // a column of yes and no, not of barrier levels
    }
    if (role == role_of(Field::type)) return meaning_of_type_column(*meaning, table, column);
    if (role == side_role && table.most_values(column, word_test(is_call_or_put))) {
        return Meaning{role_of(Field::type), strength};
    }
    if ((key.starts_with("theta") || key.starts_with("rho")) && has_greeks(table)) {
        return std::nullopt;
    }
    if (key == "position" && table.most_values(column, word_test(is_side))) {
        return Meaning{side_role, strength};
    }
    if (key == "exercise" && table.most_values(column, number_test(is_number))) {
        return Meaning{role_of(Field::strike), strength};
    }
    if (key == "underlying") return Meaning{role_of_underlying(table, column, context), strength};
    return Meaning{by_kind_of_time(role, table, column), strength};
}

bool values_fit(Role role, const Table& table, std::size_t column) {
    const auto most = [&](const ValueTest& test) { return table.most_values(column, test); };
    if (role == role_of(Field::type) || role == asset_class_role) {
        const auto test =
            word_test([](auto text) { return instrument_of(text) || linear_type_of(text); });
        return role == asset_class_role ? table.any_value(column, test) : most(test);
    }
    if (role == role_of(Field::exercise)) {
        return most({[&](std::string_view text) {
            return is_among(exercise_name(table.headers[column], text),
                            "european american bermudan");
        }});
    }
    if (role == side_role) {  // a few unknown words must not hide the sales
        return most(word_test(is_side)) || mentions_a_sale(table, column);
    }
    const auto field = find_field(role);
    switch (field ? info(*field).domain.kind : Kind::text) {
        case Kind::date: return most(date_test());
        case Kind::annual: return most(number_test(is_number)) && !may_be_volume(table, column);
        case Kind::number:
        case Kind::count: return most(number_test(is_number));
        default: return has_values(table, column);
    }
}

bool may_be_volume(const Table& table, std::size_t column) {
    const std::string& header = table.headers[column];
    return key_of(header) == "vol" && unit_of_header(header) == HeaderUnit::none &&
           table.all_values(column, {is_whole_number});
}

bool unit_fits(Role role, HeaderUnit unit) {
    const auto field = find_field(role);
    const Kind kind = field ? info(*field).domain.kind : Kind::text;
    if (unit == HeaderUnit::short_year_first) return false;
    if (unit == HeaderUnit::none || (kind != Kind::annual && kind != Kind::number)) return true;
    switch (unit) {
        case HeaderUnit::percent:
        case HeaderUnit::basis_points:
        case HeaderUnit::fraction: return kind == Kind::annual;
        case HeaderUnit::years: return field == Field::maturity;
        case HeaderUnit::days: return field == Field::days;
        case HeaderUnit::currency:
            return field == Field::spot || field == Field::strike || field == Field::premium ||
                   field == Field::barrier;
        default: return false;
    }
}

}  // namespace optmc::io
