#include "io/risk/vol_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr std::string_view allowed_vol = "an implied vol above 0, and up to 1000 points";
constexpr std::array<std::string_view, vol_spellings> endings{"", vol_suffix, ".iv"};
constexpr double largest_vol = 1000;     // in points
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
        if (cell.value <= 0 || cell.value > largest_vol)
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

// Vols never move in step with their own prices.
void refuse_prices(const DatedValues& joined, std::size_t price, std::size_t vol,
                   const std::string& file, const std::string& label) {
    double product = 0;
    double price_square = 0;
    double vol_square = 0;
    std::size_t count = 0;
    for (std::size_t day = 1; day < joined.dates.size(); ++day) {
        const auto move = [&](std::size_t column) {
            return std::log(joined.at(day, column).value / joined.at(day - 1, column).value);
        };
        if (!std::isfinite(move(price) + move(vol))) continue;
        product += move(price) * move(vol);
        price_square += move(price) * move(price);
        vol_square += move(vol) * move(vol);
        ++count;
    }
    const bool has_their_size = vol_square < 1.2 * price_square && price_square < 1.2 * vol_square;
    if (!has_their_size ||
        product < (count < 20 ? 0.9999 : 0.9) * std::sqrt(price_square * vol_square))
        return;
    throw input_error(
        codes::not_allowed, {file, 0, "vol_history"},
        fmt::format(
            "column {} moves as the prices do, so it is no implied vol: name the vols' column {}",
            in_quotes(label), in_quotes(joined.names[vol])));
}

// Returns the column of each underlying that has one. A spelling that says "vol" is the surer.
std::vector<std::pair<std::string, std::size_t>> columns_in(
    const DatedValues& vols, std::span<const std::string> underlyings) {
    std::vector<std::pair<std::string, std::size_t>> columns;
    for (const std::string& name : underlyings) {
        auto found = vols.names.end();
        for (const std::string_view ending : endings) {
            const auto spelt = std::ranges::find(vols.names, name + std::string{ending});
            if (spelt != vols.names.end()) found = spelt;
        }
        if (found != vols.names.end()) columns.emplace_back(name, found - vols.names.begin());
    }
    return columns;
}

}  // namespace

void add_vol_history(Table table, const MovesOptions& options, DatedValues& prices,
                     Diagnostics& diagnostics) {
    if (options.with_options.empty())
        return diagnostics.warn(codes::unused, table.about("vol_history"),
                                "not read, as the book has no option");
    std::vector<std::string> names;
    for (const std::string_view ending : endings) {
        for (const std::string& name : options.with_options) {
            if (!name.empty() || ending.empty()) names.push_back(name + std::string{ending});
        }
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
        prices.names.push_back(vol_factor_of(name));
        prices.labels.push_back(fmt::format("{} of {}", vols.labels[column], vols.file));
    }
    std::vector<std::string> read;
    for (std::size_t vol = prices.labels.size() - columns.size();
         const auto& [name, column] : columns) {
        const auto price =
            std::ranges::find(options.underlyings, name) - options.underlyings.begin();
        refuse_prices(prices, price, vol++, vols.file, vols.labels[column]);
        read.push_back(vols.labels[column]);
    }
    diagnostics.note(codes::read_as, {vols.file, 0, "vol_history"},
                     fmt::format("the implied vols are {}", quoted_list(read)));
}

}  // namespace optmc::io
