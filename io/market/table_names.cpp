// Checks that the names in the tables of dividends and vols can be matched to a book's.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "io/market/tables.hpp"
#include "io/series/labels.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

void check_unnamed(std::span<const std::string> held, const TableNames& listed, Field field) {
    const About about{.file = listed.file, .field = role_of(field)};
    if (listed.names.front().empty() && held.size() > 1) {
        throw input_error(codes::ambiguous, about,
                          fmt::format("it names no underlying, and there are several ({}): add a "
                                      "column underlying",
                                      quoted_list(held)));
    }
    if (std::ranges::count(held, "") > 0 && (held.size() > 1 || listed.names.size() > 1)) {
        throw input_error(codes::ambiguous, about,
                          message("it is for {}, and a position names no underlying: give {}",
                                  quoted_list(listed.names), mention(Field::underlying)));
    }
}

// "BRK B" and "BRK.B" may be one stock, but "BAL" and "BA.L" are two, so neither is assumed.
void check_near_names(std::span<const std::string> held, const TableNames& listed, Field field,
                      const Market& market) {
    std::set<std::string> held_keys;
    for (const std::string& name : held) held_keys.insert(market.key_of_name(name));
    std::map<std::string, std::string> strangers;
    for (const std::string& name : listed.names) {
        if (market.find(name) != nullptr || held_keys.contains(market.key_of_name(name))) continue;
        strangers.emplace(key_of(name), name);
        strangers.emplace(key_of(without_market(name).value_or(name)), name);
    }
    strangers.erase("");
    for (const std::string& name : held) {
        auto near = strangers.find(key_of(name));
        if (!market.number_in(listed, name)) {
            if (near == strangers.end())
                near = strangers.find(key_of(without_market(name).value_or(name)));
        } else if (near != strangers.end() && key_of(near->second) != key_of(name)) {
            continue;  // another listing of a stock that has its own rows
        }
        if (near == strangers.end()) continue;
        throw input_error(
            codes::ambiguous, {.file = listed.file, .field = role_of(field)},
            message("it has {0}, and the position's underlying is {1}: spell them alike, or if "
                    "they differ, give {0} a row in the {2} file",
                    in_quotes(near->second), in_quotes(name), mention(Field::market)));
    }
}

// A name that nothing else knows, beside an underlying with no rows, may be a misspelling of it.
void warn_of_strangers(std::span<const std::string> held, const TableNames& listed, Field field,
                       const Market& market, Diagnostics& diagnostics) {
    std::set<std::size_t> used;
    std::vector<std::string> absent;
    for (const std::string& name : held) {
        if (const auto number = market.number_in(listed, name)) {
            used.insert(*number);
        } else {
            absent.push_back(name);
        }
    }
    std::vector<std::string> strangers;
    for (std::size_t i = 0; i < listed.names.size(); ++i) {
        if (!used.contains(i) && market.find(listed.names[i]) == nullptr)
            strangers.push_back(listed.names[i]);
    }
    if (absent.empty() || strangers.empty()) return;
    diagnostics.warn(codes::unused, {.file = listed.file, .field = role_of(field)},
                     fmt::format("it has nothing for {}, and no position is on its {}: check the "
                                 "spelling",
                                 quoted_list(absent), quoted_list(strangers)));
}

// Calls check(listed, field) for each of those tables that the market has.
template <class Check>
void for_each_named_table(const Market& market, Check check) {
    if (!market.dividend_names.names.empty()) check(market.dividend_names, Field::dividends);
    if (!market.surface_names.names.empty()) check(market.surface_names, Field::vols);
}

}  // namespace

void refuse_unmatched_names(std::span<const std::string> held, const Market& market) {
    for_each_named_table(market, [&](const TableNames& listed, Field field) {
        check_unnamed(held, listed, field);
        check_near_names(held, listed, field, market);
    });
}

void check_table_names(std::span<const std::string> held, const Market& market,
                       Diagnostics& diagnostics) {
    refuse_unmatched_names(held, market);
    for_each_named_table(market, [&](const TableNames& listed, Field field) {
        warn_of_strangers(held, listed, field, market, diagnostics);
    });
}

}  // namespace optmc::io
