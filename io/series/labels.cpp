// The words for prices, dates and names, and the ways in which a label joins them.
#include "io/series/labels.hpp"

#include <algorithm>
#include <array>
#include <tuple>
#include <utility>

#include "io/infer/spelt_date.hpp"
#include "io/infer/spelt_number.hpp"
#include "io/tables/cells.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr auto measure_words = std::to_array<std::pair<Measure, std::string_view>>({
    {Measure::close, "close closing closelast schluss schlusskurs cierre cerrar cl\u00f4ture"},
    {Measure::last, "last lasttraded ltp nav settle settlement zuletzt dernier"},
    {Measure::price, "price prices value mid kurs"},
    {Measure::other,
     "open high low bid ask vwap volume vol turnover preclose prevclose previousclose openinterest "
     "dividend "
     "dividends marketcap"},
    {Measure::returns,
     "return returns ret logreturn logreturns dailyreturn dailyreturns change pctchange chg"},
});

constexpr auto adjusted_words =
    std::to_array<std::string_view>({"splitadjusted", "dividendadjusted", "adjusted", "adjustment",
                                     "adj", "ajustado", "ajust\u00e9e", "bereinigter"});

// Removes the word from either end of the key, unless it is the whole key.
bool take_word(std::string_view& key, std::string_view word) {
    if (key.size() <= word.size()) return false;
    if (key.starts_with(word)) {
        key.remove_prefix(word.size());
    } else if (key.ends_with(word)) {
        key.remove_suffix(word.size());
    } else {
        return false;
    }
    return true;
}

bool is_capital(char c) {
    return c >= 'A' && c <= 'Z';
}

bool is_small(char c) {
    return c >= 'a' && c <= 'z';
}

bool is_joint(char c) {
    return !is_letter(c) && !is_digit(c) && (c & 0x80) == 0;
}

// A word starts after punctuation, at a capital of camelCase, and at a final "close".
bool starts_word(std::string_view label, std::size_t at) {
    const bool is_camel =
        is_capital(label[at]) &&
        (is_small(label[at - 1]) || (at + 1 < label.size() && is_small(label[at + 1])));
    return !is_joint(label[at]) &&
           (is_joint(label[at - 1]) || is_camel || same_name(label.substr(at), "close"));
}

std::string_view without_last_joints(std::string_view text) {
    while (!text.empty() && is_joint(text.back())) text.remove_suffix(1);
    return text;
}

// A currency, a counter as in "4. close", a figure, or the header of the labels themselves.
bool says_nothing(std::string_view label) {
    return key_of(label).empty() || label.starts_with("Unnamed: ") || is_currency(label) ||
           (all_digits(label) ? label.size() <= 2 : is_number(label) || is_date(label)) ||
           merit_as_date_header(label) > 0 || is_name_header_of_series(label);
}

}  // namespace

std::optional<Measure> measure_of(std::string_view label) {
    const std::string whole = key_of(label);
    std::string_view key = whole;
    if (key == "adjusted") return Measure::adjusted;
    if (key == "adj") return Measure::price;  // as often a factor
    const bool is_raw = take_word(key, "unadjusted") || take_word(key, "unadj");
    const bool is_adjusted = !is_raw && std::ranges::any_of(adjusted_words, [&](auto word) {
        return take_word(key, word);
    });
    if (is_adjusted && is_among(key, "cl prc")) return Measure::adjusted;
    if (is_adjusted && is_among(key, "value volume")) return Measure::other;
    for (const std::string_view filler : {"", "price", "px", "trade"}) {
        take_word(key, filler);
        for (const auto& [measure, words] : measure_words) {
            if (is_among(key, words)) {
                return is_adjusted && measure >= Measure::price ? Measure::adjusted : measure;
            }
        }
    }
    return std::nullopt;
}

void Labels::add_name(std::string_view name) {
    if (std::ranges::count(names, name) == 0) names.emplace_back(name);
}

// "Volume" under a heading "Price" is no price.
void Labels::add_measure(Measure added, std::string key) {
    if (!measure || (is_price() && (added > *measure || added < Measure::price))) {
        measure = added;
        measure_key = std::move(key);
    }
}

void Labels::add(const Labels& more) {
    for (const std::string& name : more.names) add_name(name);
    if (more.measure) add_measure(*more.measure, more.measure_key);
    is_chosen = is_chosen || more.is_chosen;
}

int merit_as_date_header(std::string_view header) {
    const std::string key = key_before_unit(levels_of(header).front());
    if (is_among(key, "date dates datum fecha")) return 2;
    return key.ends_with("date") || is_among(key, "day time datetime timestamp") ? 1 : 0;
}

bool is_ticker_header(std::string_view header) {
    const std::string key = key_of(header);
    return key.ends_with("ticker") || key.ends_with("symbol") ||
           is_among(key, "tickers symbols underlying ric tic");
}

bool is_name_header_of_series(std::string_view header) {
    return is_ticker_header(header) ||
           is_among(key_of(header),
                    "name security instrument stock asset code id isin permno variable");
}

std::optional<std::string_view> without_market(std::string_view name) {
    const std::vector<std::string_view> words = split(name, ' ');
    const bool has_sector = is_among(key_of(words.back()), "equity index comdty curncy");
    const bool has_country = words.size() > 1 && words[1].size() == 2 && is_capital(words[1][1]);
    if (words.size() == 2 ? has_sector || has_country
                          : words.size() == 3 && has_sector && words[1].size() == 2) {
        return words[0];
    }
    const std::size_t mark = name.find_last_of(".:=");
    if (mark == std::string_view::npos || mark == 0 || words.size() > 1) return std::nullopt;
    const std::string_view end = name.substr(mark + 1);
    if (name[mark] == ':') return end.empty() ? std::nullopt : std::optional{end};
    const bool is_market = end.size() <= 2 && std::ranges::all_of(end, is_letter) &&
                           (name[mark] == '=' || (!end.empty() && !is_among(key_of(end), "a b c")));
    return is_market ? std::optional{name.substr(0, mark)} : std::nullopt;
}

bool looks_like_ticker(std::string_view name) {
    name = without_market(name).value_or(name);
    return name.size() >= 2 && name.size() <= 5 && std::ranges::any_of(name, is_capital) &&
           std::ranges::none_of(name, [](char c) { return is_small(c) || c == ' '; });
}

std::vector<std::string_view> levels_of(std::string_view header) {
    header = trim(header);
    if (!header.starts_with('(') || !header.ends_with(')')) return {header};
    std::vector<std::string_view> levels = split(header.substr(1, header.size() - 2), ',');
    for (std::string_view& level : levels) {
        if (level.starts_with('\'') || level.starts_with('"')) level.remove_prefix(1);
        if (level.ends_with('\'') || level.ends_with('"')) level.remove_suffix(1);
    }
    return levels;
}

LabelReader::LabelReader(std::span<const std::string> wanted,
                         const std::optional<std::string>& chosen)
    : wanted_(wanted.begin(), wanted.end()), chosen_key_(key_of(chosen.value_or(""))) {
    for (const std::string& name : wanted) {
        keys_.emplace(key_of(name), name);
        keys_without_market_.insert(key_of(without_market(name).value_or("")));
    }
    wanted_.erase("");
    keys_.erase("");
    keys_without_market_.erase("");
}

bool LabelReader::is_wanted(std::string_view label) const {
    const std::string key = key_of(label);
    return wanted_.contains(label) || keys_.contains(key) || keys_without_market_.contains(key) ||
           keys_.contains(key_of(without_market(label).value_or("")));
}

std::string LabelReader::as_wanted(std::string label) const {
    if (wanted_.contains(label)) return label;
    const std::string key = key_of(label);
    if (keys_.count(key) == 1) return keys_.find(key)->second;
    return label;
}

bool LabelReader::has_wanted(const Labels& labels) const {
    return std::ranges::any_of(labels.names, [&](const auto& name) { return is_wanted(name); });
}

bool LabelReader::is_chosen(std::string_view label) const {
    return !chosen_key_.empty() && key_of(label) == chosen_key_;
}

bool LabelReader::shows_measures(std::string_view label) const {
    return !is_wanted(label) && (key_of(label) == "high" ||
                                 measure_of(label.substr(0, label.find('('))) >= Measure::price);
}

void LabelReader::read(std::string_view label, Labels& labels, bool among_measures) const {
    constexpr std::size_t longest = 200;
    label = trim(label.substr(0, longest));
    labels.is_chosen = labels.is_chosen || is_chosen(label);
    const auto measure = measure_of(label);
    if (is_wanted(label) && !(measure && among_measures)) return labels.add_name(label);
    if (measure) return labels.add_measure(*measure, key_of(label));
    if (is_chosen(label) || says_nothing(label)) return;
    const std::size_t bracket = label.find_last_of("([");
    if (bracket != std::string_view::npos && (label.ends_with(')') || label.ends_with(']'))) {
        const std::string_view outer = label.substr(0, bracket);
        const std::string_view inner = label.substr(bracket + 1, label.size() - bracket - 2);
        read(outer, labels, among_measures || (is_wanted(inner) && !measure_of(inner)));
        read(inner, labels, is_wanted(outer) && !labels.measure);
    } else if (!read_joined(label, labels)) {
        labels.add_name(label);
    }
}

// Tries each way to cut the label into a measure and a name. The longest of the best measures wins,
// so "Adj Close_ACME" is not the close of "Adj ACME".
bool LabelReader::read_joined(std::string_view label, Labels& labels) const {
    std::tuple<bool, std::optional<Measure>, std::size_t> best{};
    std::pair<std::string_view, std::string_view> parts;
    for (std::size_t at = 1; at < label.size(); ++at) {
        if (!starts_word(label, at)) continue;
        const std::string_view left = without_last_joints(label.substr(0, at));
        const std::string_view right = label.substr(at);
        for (const auto& [word, name] : {std::pair{left, right}, std::pair{right, left}}) {
            const std::tuple merit{is_chosen(word), measure_of(word), word.size()};
            if ((std::get<0>(merit) || std::get<1>(merit)) && merit > best) {
                best = merit;
                parts = {word, name};
            }
        }
    }
    if (parts.first.empty()) return false;
    read(parts.first, labels, true);
    read_name(parts.second, labels);
    return true;
}

// Some pages put a sentence of explanation after a measure.
void LabelReader::read_name(std::string_view name, Labels& labels) const {
    const bool is_sentence = std::ranges::count(name, ' ') >= 3;
    if (is_wanted(name) || (!is_sentence && !says_nothing(name))) labels.add_name(name);
}

}  // namespace optmc::io
