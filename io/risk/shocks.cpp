#include "io/risk/shocks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/run/exchange.hpp"
#include "io/fields/lists.hpp"
#include "io/infer/column_values.hpp"
#include "io/infer/headers.hpp"
#include "io/risk/factor_names.hpp"
#include "io/tables/grid.hpp"
#include "io/text/figures.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

struct ShockKind {
    std::string_view name;
    Field field;
    double Shock::*member;
    double largest_fraction;  // a larger number with no unit was probably meant as a percentage
    std::string_view allowed;
};

constexpr std::array<ShockKind, 3> shock_kinds{{
    {"spot", Field::spot_shocks, &Shock::spot, 0.9999,
     "a relative change above -100%, such as -20% or -0.2"},
    {"vol", Field::vol_shocks, &Shock::vol, 0.9999, "a change of the vol, such as 10% or 0.1"},
    {"rate", Field::rate_shocks, &Shock::rate, 0.2,
     "a change of the rate, such as 1%, 0.01 or 100bp"},
}};

bool is_allowed(const ShockKind& kind, double shock, bool has_unit) {
    return std::abs(shock) <=
               (has_unit ? 5 * kind.largest_fraction + 1e-3 : kind.largest_fraction) &&
           (kind.member != &Shock::spot || shock > -1);
}

std::vector<double> read_list(const Inputs& inputs, const ShockKind& kind) {
    const std::string text = inputs.text(kind.field).value_or("0");
    std::vector<double> shocks;
    for (std::string_view item : split(text, text.find(';') == std::string::npos ? ',' : ';')) {
        const std::string typed{item = trim(item)};
        const bool is_points = item.ends_with("bp");
        if (is_points) item.remove_suffix(2);
        const double shock =
            parse_numbers(info(kind.field).name, {std::string{item}})[0] / (is_points ? 1e4 : 1) +
            0.0;
        if (!is_allowed(kind, shock, is_points || item.ends_with('%')))
            refuse(codes::not_allowed, kind.field,
                   fmt::format("{} is not allowed: use {}", in_quotes(typed), kind.allowed));
        if (std::ranges::count(shocks, shock) > 0)
            refuse(codes::repeated, kind.field,
                   fmt::format("{} is given twice: give each shock once", in_quotes(typed)));
        shocks.push_back(shock);
    }
    if (shocks.empty()) refuse_value(kind.field, text);
    return shocks;
}

// "spot", "Spot shock (%)" and "rate_bp" all name their kinds.
std::string role_in_shocks(std::string_view header) {
    std::string key = key_of(header);
    for (const std::string_view ending :
         {"bps", "bp", "pct", "percent", "shocks", "shock", "shift", "change", "move"}) {
        if (key.ends_with(ending)) key.erase(key.size() - ending.size());
    }
    if (is_among(key, "scenario name scenarioname")) return "scenario";
    if (is_among(key, "underlying ticker symbol asset")) return "underlying";
    if (is_among(key, "vol vols volatility iv")) return "vol";
    if (is_among(key, "spot spots price")) return "spot";
    return is_among(key, "rate rates") ? "rate" : "";
}

std::map<std::string, std::size_t> find_shock_columns(const Table& table,
                                                      Diagnostics& diagnostics) {
    std::map<std::string, std::size_t> columns;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        const std::string& header = table.headers[column];
        const std::string role = role_in_shocks(header);
        if (role.empty() &&
            table.any_value(column, number_test([](std::string_view) { return true; }))) {
            diagnostics.warn(codes::unused, table.about("shocks"),
                             fmt::format("column {} is not read, as it is none of scenario, "
                                         "underlying, spot, vol and rate",
                                         in_quotes(header)));
        } else if (!role.empty() && !columns.emplace(role, column).second) {
            table.refuse(
                codes::ambiguous,
                fmt::format("the columns {} and {} are both the {}: keep one",
                            in_quotes(table.headers[columns[role]]), in_quotes(header), role),
                "shocks");
        }
    }
    const auto has_column = [&](const ShockKind& kind) {
        return columns.contains(std::string{kind.name});
    };
    if (table.rows() == 0 || !columns.contains("scenario") ||
        std::ranges::none_of(shock_kinds, has_column)) {
        table.refuse(codes::missing,
                     fmt::format("it has {} under the columns {}: use a column scenario, and one "
                                 "or more of spot, vol and rate",
                                 counted(table.rows(), "row"), quoted_list(table.headers)),
                     "shocks");
    }
    return columns;
}

Shock read_shock(const Table& table, const Grid& grid, std::size_t row,
                 const std::map<std::string, std::size_t>& columns) {
    Shock shock;
    for (const ShockKind& kind : shock_kinds) {
        const auto found = columns.find(std::string{kind.name});
        if (found == columns.end()) continue;
        const std::string& header = table.headers[found->second];
        const std::string key = key_of(header);
        const int shift = key.ends_with("bp") || key.ends_with("bps")     ? -4
                          : unit_of_header(header) == HeaderUnit::percent ? -2
                                                                          : 0;
        const Grid numbers = grid.reading(kind.name);
        const std::string text{trim(table.cell(row, found->second).text)};
        if (text.ends_with("bp") && is_number(text.substr(0, text.size() - 2))) {
            shock.*kind.member =
                parse_numbers(kind.name, {text.substr(0, text.size() - 2)})[0] / 1e4;
            continue;
        }
        const auto number = numbers.number(row, found->second, kind.allowed, shift);
        if (!number && !text.empty() && text != "-")
            numbers.refuse_value(row, found->second, kind.allowed);
        if (!number) continue;
        if (number->currency || !is_allowed(kind, number->value, number->percent || shift != 0))
            numbers.refuse_value(row, found->second, kind.allowed);
        shock.*kind.member = number->value;
    }
    return shock;
}

// Such names are probably one scenario, whose rows would be taken apart. A sign is no such slip.
void warn_of_like_names(const Table& table, std::span<const StressScenario> scenarios,
                        Diagnostics& diagnostics) {
    std::map<std::string, std::string_view> by_key;
    for (const StressScenario& scenario : scenarios) {
        if (scenario.name.find_first_of("+-0123456789") != std::string::npos) continue;
        const std::string key = key_of(scenario.name);
        const auto [first, is_new] = by_key.emplace(key, scenario.name);
        if (is_new || key.empty()) continue;
        diagnostics.warn(
            codes::repeated, table.about("scenario"),
            fmt::format("{} and {} are read as two scenarios: spell them alike if they are one",
                        in_quotes(first->second), in_quotes(scenario.name)));
    }
}

}  // namespace

std::string shock_text(double shock) {
    return shock == 0 ? "0"
                      : fmt::format("{}{}%", shock > 0 ? "+" : "", significant(100 * shock, 9));
}

std::vector<StressScenario> ShockGrid::scenarios() const {
    std::vector<StressScenario> all;
    for (const double spot : spots) {
        for (const double vol : vols) {
            for (const double rate : rates) {
                all.push_back({fmt::format("spot {}, vol {}, rate {}", shock_text(spot),
                                           shock_text(vol), shock_text(rate)),
                               {{.spot = spot, .vol = vol, .rate = rate}}});
            }
        }
    }
    return all;
}

std::optional<ShockGrid> read_shock_grid(const Inputs& inputs) {
    const auto* const listed = std::ranges::find_if(
        shock_kinds, [&](const ShockKind& kind) { return inputs.has(kind.field); });
    if (inputs.has(Field::shocks)) {
        if (listed == shock_kinds.end()) return std::nullopt;
        refuse(codes::conflict, listed->field,
               message("cannot be given with {}: use one of them", mention(Field::shocks)));
    }
    if (listed == shock_kinds.end()) {
        throw input_error(codes::missing, {},
                          message("no shocks are given: give some of {}, {} and {}, or {} FILE",
                                  mention(Field::spot_shocks), mention(Field::vol_shocks),
                                  mention(Field::rate_shocks), mention(Field::shocks)));
    }
    ShockGrid grid{read_list(inputs, shock_kinds[0]), read_list(inputs, shock_kinds[1]),
                   read_list(inputs, shock_kinds[2])};
    const std::size_t count = grid.spots.size() * grid.vols.size() * grid.rates.size();
    if (count > max_stress_scenarios)
        refuse(codes::over_limit, listed->field,
               fmt::format("the lists make {}: use at most 10,000", counted(count, "scenario")));
    return grid;
}

Table shocks_table(Source source, Diagnostics& diagnostics) {
    return read_table(
        std::move(source), [](std::string_view header) { return !role_in_shocks(header).empty(); },
        diagnostics);
}

std::vector<StressScenario> read_shocks(const Table& table,
                                        std::span<const std::string> underlyings,
                                        const Inputs& inputs, Diagnostics& diagnostics) {
    const std::map<std::string, std::size_t> columns = find_shock_columns(table, diagnostics);
    std::vector<std::size_t> words;
    std::vector<std::size_t> numbers;
    for (const auto& [role, column] : columns)
        (role == "scenario" || role == "underlying" ? words : numbers).push_back(column);
    const Grid grid{
        table,
        {table, {.decimal = inputs.get<DecimalMark>(Field::decimal), .binding = false}, words},
        numbers};
    const auto text_in = [&](std::size_t row, const char* role) {
        return columns.contains(role) ? std::string{trim(table.cell(row, columns.at(role)).text)}
                                      : "";
    };

    std::vector<StressScenario> scenarios;
    Occurrences others;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (table.is_faulty(row)) table.refuse_faulty(row);
        const std::string name = text_in(row, "scenario");
        if (name.empty())
            table.refuse_line(codes::missing, table.line(row),
                              "the scenario has no name: give it on every row", "scenario");
        auto scenario = std::ranges::find(scenarios, name, &StressScenario::name);
        if (scenario == scenarios.end()) scenario = scenarios.insert(scenario, {name});
        Shock shock = read_shock(table, grid, row, columns);
        if (const std::string typed = text_in(row, "underlying"); !typed.empty() && typed != "*") {
            const Matches found = match_names({&typed, 1}, underlyings);
            if (!found[0]) {
                others.add(table.line(row), typed);
                continue;
            }
            shock.underlying = underlyings[found[0].value()];
        }
        if (std::ranges::count(scenario->shocks, shock.underlying, &Shock::underlying) > 0) {
            table.refuse_line(
                codes::repeated, table.line(row),
                fmt::format("{} has a second row for {}: give it one", in_quotes(name),
                            in_quotes(shock.underlying.empty() ? "*" : shock.underlying)),
                "underlying");
        }
        scenario->shocks.push_back(std::move(shock));
    }
    warn_of_like_names(table, scenarios, diagnostics);
    diagnostics.warn_at(others, codes::unused, table.about("underlying"),
                        "the book has no such underlying, so its shock is not used");
    return scenarios;
}

void share_shocks(Ranks& ranks, StressRequest& request) {
    broadcast_by(ranks, [&](auto& archive) {
        transfer(archive, request.groups);
        transfer_count(archive, request.scenarios);
        for (auto& [name, shocks] : request.scenarios) {
            transfer(archive, name);
            transfer_count(archive, shocks);
            for (auto& [underlying, spot, vol, rate] : shocks)
                transfer(archive, underlying, spot, vol, rate);
        }
    });
}

}  // namespace optmc::io
