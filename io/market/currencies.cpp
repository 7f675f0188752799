// Reads currencies' codes and pairs, and looks up their curves and exchange rates.
#include "io/market/currencies.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/infer/column_values.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// Six letters are a pair only if both halves are here, so that a ticker such as NVIDIA is none.
constexpr std::string_view pair_codes =
    "AED ARS AUD BGN BHD BRL BTC CAD CHF CLP CNH CNY COP CZK DKK EGP ETH EUR GBP HKD HUF IDR ILS "
    "INR ISK JPY KES KRW KWD KZT MAD MXN MYR NGN NOK NZD OMR PEN PHP PKR PLN QAR RON RUB SAR SEK "
    "SGD THB TRY TWD UAH USD VND XAG XAU XPD XPT ZAR";

constexpr std::string_view pence = "GBp";

Denomination denomination_in(std::string_view text) {
    return currency_pair(text).value_or(Denomination{currency_code(text)});
}

// `stated` is a currency or a pair, and may be empty.
FoundCurrency joined_with_name(std::string_view stated, std::string_view name) {
    const auto pair = currency_pair(name);
    if (stated.empty()) return {pair.value_or(Denomination{})};
    FoundCurrency found{denomination_in(stated)};
    if (!pair) return found;
    if (found.currency == pair->currency &&
        (found.foreign.empty() || found.foreign == pair->foreign))
        return {*pair};
    found.conflict = fmt::format("{} is not allowed: the pair {} is priced in {}",
                                 in_quotes(stated), in_quotes(name), pair->currency);
    return found;
}

FoundCurrency currency_of_asset(std::string_view name, const Market& market) {
    const auto row = market.currencies.find(market.spelling_of(name));
    return joined_with_name(row == market.currencies.end() ? std::string_view{} : row->second,
                            name);
}

FoundCurrency currency_of_assets(std::string_view names, const Market& market) {
    FoundCurrency all;
    std::string_view first;
    bool are_pairs = true;
    for (const std::string_view name : split(names, ';')) {
        FoundCurrency one = currency_of_asset(name, market);
        are_pairs = are_pairs && !one.foreign.empty();
        if (!one.conflict.empty()) return one;
        if (all.currency.empty()) {
            all = one;
            first = name;
        } else if (!one.currency.empty() && one.currency != all.currency) {
            all.conflict = fmt::format(
                "{} is in {} and {} in {}, and a trade's underlyings must share one currency",
                in_quotes(first), printable(all.currency), in_quotes(name),
                printable(one.currency));
            return all;
        }
    }
    if (!are_pairs) all.foreign.clear();
    return all;
}

struct PairSpot {
    std::string name;
    double spot;
};

std::optional<PairSpot> spot_of_pair(std::string_view first, std::string_view second,
                                     const Market& market) {
    for (const auto& [name, terms] : market.underlyings) {
        const std::string code = currency_code(name);
        const auto pair = currency_pair(name);
        const bool is_it = pair ? pair->foreign == first && pair->currency == second
                                : code.starts_with(first) && code.substr(first.size()) == second;
        const double spot = terms.get<double>(Field::spot).value_or(0);
        if (is_it && spot > 0) return PairSpot{name, spot};
    }
    return std::nullopt;
}

}  // namespace

std::string currency_code(std::string_view text) {
    text = trim(text);
    if (text == "$" || text == "US$") return "USD";
    if (text == "\u20ac") return "EUR";
    if (text == "\u00a3") return "GBP";
    if (text == pence || same_name(text, "GBX")) return std::string{pence};
    std::string code = key_of(text);
    for (char& c : code) c = is_letter(c) ? static_cast<char>(c & ~0x20) : c;
    return code.empty() ? std::string{text} : code;
}

std::string_view whole_currency(std::string_view code) {
    return code == pence ? "GBP" : code;
}

std::optional<std::size_t> currency_column(const Table& table, const BookOptions& options) {
    const auto named =
        std::ranges::find(options.columns, role_of(Field::currency), &NamedColumn::role);
    if (named != options.columns.end()) {
        const auto column = find_header(table.headers, named->header);
        if (column || named->header.empty()) return column;
    }
    for (const std::string_view header : split(currency_headers, ' ')) {
        const auto column = find_header(table.headers, header);
        if (column && !table.any_value(*column, number_test(is_number))) return column;
    }
    return std::nullopt;
}

std::optional<Denomination> currency_pair(std::string_view name) {
    constexpr std::size_t longest = std::string_view{"EUR/USD Curncy"}.size();
    if (name.size() < 6 || name.size() > longest) return std::nullopt;
    const std::string code = currency_code(name);
    if (code.size() < 6 || (code.size() > 6 && !is_among(code.substr(6), "X CURNCY"))) {
        return std::nullopt;
    }
    Denomination pair{code.substr(3, 3), code.substr(0, 3)};
    const bool is_pair = is_among(pair.currency, pair_codes) &&
                         (is_among(pair.foreign, pair_codes) || name[3] == '/');
    return is_pair ? std::optional{pair} : std::nullopt;
}

FoundCurrency find_currency(const CurrencySources& sources, const Market& market) {
    const FoundCurrency assets = currency_of_assets(sources.underlyings, market);
    const bool is_list = sources.underlyings.find(';') != std::string_view::npos;
    if (sources.stated.empty() || (is_list && !assets.conflict.empty())) {
        return assets.currency.empty() ? joined_with_name(sources.flag, "") : assets;
    }
    FoundCurrency found = joined_with_name(sources.stated, is_list ? "" : sources.underlyings);
    if (found.currency != assets.currency) {
        found.overruled = assets.currency;
    } else if (found.foreign.empty()) {
        found.foreign = assets.foreign;
    }
    return found;
}

const Curve* curve_of(std::string_view currency, const Market& market) {
    const std::vector<Curve>& curves = market.curves;
    if (curves.size() == 1 && (currency.empty() || curves[0].currency.empty()))
        return curves.data();
    const auto found = std::ranges::find(curves, whole_currency(currency), &Curve::currency);
    return found == curves.end() ? nullptr : &*found;
}

bool has_named_curve(std::string_view currency, const Market& market) {
    return !currency.empty() && std::ranges::count(market.curves, currency, &Curve::currency) > 0;
}

ExchangeRate exchange_rate(std::string_view from, std::string_view to, const Market& market) {
    const double scale = (to == pence ? 100.0 : 1.0) / (from == pence ? 100 : 1);
    from = whole_currency(from);
    to = whole_currency(to);
    if (from == to) return {scale};
    if (const auto pair = spot_of_pair(from, to, market)) {
        return {scale * pair->spot, pair->name, scale};
    }
    if (const auto pair = spot_of_pair(to, from, market)) {
        return {scale / pair->spot, pair->name, -scale / (pair->spot * pair->spot)};
    }
    const Message file =
        market.name.empty() ? message("a {} file", mention(Field::market)) : Message{market.name};
    refuse(codes::missing, Field::report_currency,
           message("{0} cannot be converted into {1}: give {2} a row for {0}{1} or {1}{0}, with a "
                   "spot above 0",
                   printable(from), printable(to), file));
}

}  // namespace optmc::io
