#include "io/risk/vol_history.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr std::string_view allowed_vol = "an implied vol above 0";
constexpr double doubtful_ratio = 3;     // from one date to the next
constexpr double impossible_ratio = 20;  // as from a fraction to a percentage

// Only ratios count, so any unit will do if it is the same throughout.
void check_vols(const DatedValues& vols, std::size_t column, Diagnostics& diagnostics) {
    const std::string label = in_quotes(vols.labels[column]);
    double before = 0;
    Occurrences jumps;
    for (std::size_t day = 0; day < vols.dates.size(); ++day) {
        const DatedValues::Cell& cell = vols.at(day, column);
        if (cell.is_gap()) continue;
        const About about{vols.file, cell.line, "vol_history"};
        if (cell.value <= 0)
            throw input_error(codes::not_allowed, about,
                              fmt::format("column {}: '{}' is not allowed: use {}", label,
                                          cell.value, allowed_vol));
        const double ratio = before > 0 ? std::max(cell.value / before, before / cell.value) : 1;
        if (ratio > impossible_ratio) {
            throw input_error(codes::doubtful_unit, about,
                              fmt::format("column {}: {} follows {}: use one unit for every date",
                                          label, cell.value, before));
        }
        if (ratio > doubtful_ratio) jumps.add(cell.line);
        before = cell.value;
    }
    diagnostics.warn_at(
        jumps, codes::doubtful_history, {vols.file, 0, "vol_history"},
        fmt::format("column {}: the vol moves over threefold in a day: check it", label));
}

// Returns the column of each underlying that has one, under its own name or its factor's.
std::vector<std::pair<std::string, std::size_t>> columns_in(
    const DatedValues& vols, std::span<const std::string> underlyings) {
    std::vector<std::pair<std::string, std::size_t>> columns;
    for (const std::string& name : underlyings) {
        auto found = std::ranges::find(vols.names, vol_factor_of(name));
        if (found == vols.names.end()) found = std::ranges::find(vols.names, name);
        if (found != vols.names.end())
            columns.emplace_back(vol_factor_of(name), found - vols.names.begin());
    }
    return columns;
}

}  // namespace

void add_vol_history(Table table, const MovesOptions& options, DatedValues& prices,
                     Diagnostics& diagnostics) {
    if (options.with_options.empty())
        return diagnostics.warn(codes::unused, table.about("vol_history"),
                                "not read, as the book has no option");
    std::vector<std::string> names(options.with_options.begin(), options.with_options.end());
    for (const std::string& name : options.with_options) {
        if (!name.empty()) names.push_back(vol_factor_of(name));
    }
    const DatedValues vols = read_dated_values(std::move(table),
                                               {.names = names,
                                                .conventions = options.conventions,
                                                .field = "vol_history",
                                                .allowed = allowed_vol,
                                                .use = SeriesUse::vols},
                                               diagnostics);
    const auto columns = columns_in(vols, options.with_options);
    for (const auto& [name, column] : columns) check_vols(vols, column, diagnostics);

    std::vector<DatedValues::Cell> cells;
    bool shares_a_date = false;
    for (std::size_t day = 0; day < prices.dates.size(); ++day) {
        cells.insert(cells.end(), &prices.at(day, 0), &prices.at(day, 0) + prices.labels.size());
        const auto same = std::ranges::lower_bound(vols.dates, prices.dates[day]);
        const bool has_date = same != vols.dates.end() && *same == prices.dates[day];
        shares_a_date = shares_a_date || has_date;
        for (const auto& [name, column] : columns) {
            cells.push_back(has_date ? vols.at(same - vols.dates.begin(), column)
                                     : DatedValues::Cell{.line = prices.at(day, 0).line});
            cells.back().percent = false;
        }
    }
    if (!shares_a_date)
        throw input_error(
            codes::missing, {vols.file, 0, "vol_history"},
            fmt::format("it has no date of {}: give the vols of the same days", prices.file));
    prices.cells = std::move(cells);
    for (const auto& [name, column] : columns) {
        prices.names.push_back(name);
        prices.labels.push_back(fmt::format("{} of {}", vols.labels[column], vols.file));
    }
}

}  // namespace optmc::io
