// Matches the names of underlyings, exactly or loosely.
#include "io/risk/factor_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "io/fields/fields.hpp"
#include "io/infer/spelt_number.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// Gives the same key for "ACME", "acme", "ACME (USD)", "ACME.Close" and "ACME Adj Close".
std::string loose_name(std::string_view name) {
    const std::size_t bracket = name.find_last_of("([");
    if (bracket != std::string_view::npos && bracket > 0 &&
        (name.ends_with(')') || name.ends_with(']'))) {
        name = name.substr(0, bracket);
    }
    std::string key = key_of(name);
    for (const std::string_view ending : {"adjclose", "close"}) {
        if (key.size() > ending.size() && key.ends_with(ending)) {
            return key.substr(0, key.size() - ending.size());
        }
    }
    return key;
}

std::vector<std::string> names_among(std::span<const std::string> offered) {
    std::vector<std::string> names(offered.begin(), offered.end());
    std::erase(names, "");
    return names;
}

// For an error message: the offered name that is nearest to `absent`, or else all the offered
// names.
std::string names_instead_of(const std::string& absent, std::span<const std::string> offered) {
    const std::vector<std::string> names = names_among(offered);
    const auto near = closest(absent, std::vector<std::string_view>(names.begin(), names.end()));
    if (near) return in_quotes(*near);
    return names.empty() ? "none" : quoted_list(names);
}

std::size_t the_only_underlying(const Table& table, std::span<const std::string> offered,
                                Diagnostics& diagnostics) {
    const std::vector<std::string> names = names_among(offered);
    if (names.size() != 1) {
        table.refuse(
            codes::ambiguous,
            message("the book does not name its underlying, and this file has {}: give {} NAME",
                    names.empty() ? "none" : quoted_list(names), mention(Field::underlying)),
            "underlying");
    }
    diagnostics.note(codes::read_as, table.about("underlying"),
                     "the book's underlying is taken to be " + in_quotes(names[0]));
    return std::ranges::find(offered, names[0]) - offered.begin();
}

}  // namespace

Matches match_names(std::span<const std::string> wanted, std::span<const std::string> offered) {
    const std::set<std::string_view> wanted_names(wanted.begin(), wanted.end());
    std::map<std::string_view, std::size_t> exact;
    std::multimap<std::string, std::size_t> loose;
    for (std::size_t place = 0; place < offered.size(); ++place) {
        if (wanted_names.contains(offered[place])) {
            exact.emplace(offered[place], place);
        } else {
            loose.emplace(loose_name(offered[place]), place);
        }
    }
    exact.erase("");
    loose.erase("");
    Matches matches;
    for (const std::string& name : wanted) {
        if (const auto same = exact.find(name); same != exact.end()) {
            matches.emplace_back(same->second);
        } else if (const std::string key = key_of(name); loose.count(key) == 1) {
            matches.emplace_back(loose.extract(key).mapped());
        } else {
            matches.emplace_back();
        }
    }
    return matches;
}

std::vector<std::size_t> find_underlyings(const Table& table,
                                          std::span<const std::string> underlyings,
                                          std::span<const std::string> offered,
                                          Diagnostics& diagnostics) {
    if (underlyings.size() == 1 && underlyings[0].empty()) {
        return {the_only_underlying(table, offered, diagnostics)};
    }
    const Matches matches = match_names(underlyings, offered);
    std::vector<std::size_t> places;
    std::vector<std::string> absent;
    std::vector<std::string> respelt;
    std::vector<std::string> theirs;
    for (std::size_t i = 0; i < underlyings.size(); ++i) {
        if (!matches[i]) {
            absent.push_back(underlyings[i]);
        } else if (places.emplace_back(*matches[i]); offered[places.back()] != underlyings[i]) {
            respelt.push_back(underlyings[i]);
            theirs.push_back(offered[places.back()]);
        }
    }
    if (!absent.empty()) {
        table.refuse(
            codes::missing,
            fmt::format(
                "no row for the book's underlying{} {} (it has {}): give each underlying one row",
                absent.size() == 1 ? "" : "s", quoted_list(absent),
                names_instead_of(absent[0], offered)),
            "underlying");
    }
    if (!respelt.empty()) {
        diagnostics.note(
            codes::read_as, table.about("underlying"),
            fmt::format("{} read as the book's {}", quoted_list(theirs), quoted_list(respelt)));
    }
    return places;
}

Table read_under_names(Source source, std::span<const std::string> underlyings,
                       const KnowsHeader& knows, Diagnostics& diagnostics) {
    std::set<std::string> keys;
    for (const std::string& name : underlyings) keys.insert(key_of(name));
    keys.erase("");
    // Some exchanges have numeric tickers, and a header of those must not be taken for a row of
    // data.
    const bool numbered = std::ranges::any_of(keys, all_digits);
    const auto is_header = [&](std::string_view cell) {
        return is_number(cell) ? numbered && all_digits(cell)
                               : keys.contains(loose_name(cell)) || knows(cell);
    };
    Table table = read_table(std::move(source), is_header, diagnostics);
    // Short rows are usual in a triangular matrix, and the reader of factors judges them itself.
    std::erase_if(diagnostics.warnings, [&](const Diagnostic& warning) {
        return warning.file == table.name && warning.code == codes::assumed;
    });
    return table;
}

}  // namespace optmc::io
