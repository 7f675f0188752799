// Makes a history of closing prices out of dated values: it settles the gaps and takes the window.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/risk/history_doubts.hpp"
#include "io/risk/lookalikes.hpp"
#include "io/risk/moves.hpp"
#include "io/risk/vol_history.hpp"
#include "io/tables/read_lines.hpp"
#include "io/text/figures.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr std::string_view allowed_close = "a closing price above 0";

struct Gap {
    std::size_t day;
    std::size_t name;
};

bool has_gap_on(const DatedValues& values, std::size_t day) {
    const auto cells =
        std::span{values.cells}.subspan(day * values.labels.size(), values.labels.size());
    return std::ranges::any_of(cells, &DatedValues::Cell::is_gap);
}

// Returns the gaps that were filled. One that has no price before it stays.
std::vector<Gap> fill_from_previous(DatedValues& values) {
    const std::size_t width = values.labels.size();
    std::vector<Gap> filled;
    for (std::size_t at = width; at < values.cells.size(); ++at) {
        if (values.cells[at].is_gap() && !values.cells[at - width].is_gap()) {
            values.cells[at].value = values.cells[at - width].value;
            filled.push_back({at / width, at % width});
        }
    }
    return filled;
}

// Gives "'ACME' on 2027-01-12 (line 2), 'BRIX' on 2027-01-13 (line 3), and 5 more".
std::string listed(const DatedValues& values, std::span<const Gap> gaps, std::size_t most_named) {
    std::vector<std::string> parts;
    for (const auto [day, name] : gaps.first(std::min(gaps.size(), most_named))) {
        parts.push_back(fmt::format("{} on {} (line {})", in_quotes(values.labels[name]),
                                    format_date(values.dates[day]), values.at(day, name).line));
    }
    if (gaps.size() > most_named) {
        parts.push_back(fmt::format("and {} more", with_commas(gaps.size() - most_named)));
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

About about_first(const DatedValues& values, std::span<const Gap> gaps) {
    return {values.file, values.at(gaps[0].day, gaps[0].name).line, "gaps"};
}

// Reports the gaps that are left from the day `first` on.
void report_gaps(const DatedValues& values, std::size_t first, std::size_t days_kept, Gaps rule,
                 Diagnostics& diagnostics) {
    std::vector<Gap> gaps;
    std::size_t dates = 0;
    for (std::size_t day = first; day < values.dates.size(); ++day) {
        dates += has_gap_on(values, day) ? 1 : 0;
        for (std::size_t name = 0; name < values.labels.size(); ++name) {
            if (values.at(day, name).is_gap()) gaps.push_back({day, name});
        }
    }
    if (gaps.empty()) return;
    if (rule == Gaps::refuse) {
        throw input_error(
            codes::missing, {values.file, 0, "close"},
            message("no closing price for {0}: fill each gap, or give {1} drop or {1} previous",
                    listed(values, gaps, 8), mention(Field::gaps)));
    }
    if (days_kept < 2) {
        throw input_error(codes::missing, {values.file, 0, "close"},
                          fmt::format("{} a price for every underlying: there is none for {}",
                                      days_kept == 0 ? "no date has" : "only one date has",
                                      listed(values, gaps, 8)));
    }
    diagnostics.warn(
        codes::doubtful_history, about_first(values, gaps),
        message("{} of {} dropped for a missing price: {}; {}", counted(dates, "date"),
                with_commas(dates + days_kept), listed(values, gaps, 3),
                rule == Gaps::drop
                    ? message("a move across one counts as one day (see {})", mention(Field::gaps))
                    : Message{"there is no earlier price to repeat"}));
}

void report_filled(const DatedValues& values, std::vector<Gap> filled,
                   std::span<const std::size_t> days, Diagnostics& diagnostics) {
    std::erase_if(filled, [&](Gap gap) { return !std::ranges::binary_search(days, gap.day); });
    if (filled.empty()) return;
    diagnostics.warn(
        codes::doubtful_history, about_first(values, filled),
        fmt::format("{} filled with the previous one, which weakens correlations: {}",
                    counted(filled.size(), "missing price"), listed(values, filled, 3)));
}

// Keeps the days of the latest `window` moves. Returns false if there are too few.
bool keep_window(std::vector<std::size_t>& days, std::size_t window) {
    if (days.size() <= window) return false;
    days.erase(days.begin(), days.end() - static_cast<std::ptrdiff_t>(window + 1));
    return true;
}

std::vector<double> closes_on(const DatedValues& values, std::span<const std::size_t> days) {
    std::vector<double> closes;
    closes.reserve(days.size() * values.labels.size());
    for (const std::size_t day : days) {
        for (std::size_t name = 0; name < values.labels.size(); ++name) {
            const auto [value, line, percent] = values.at(day, name);
            if (percent || value <= 0) {
                throw input_error(codes::not_allowed, {values.file, line, "close"},
                                  fmt::format("column {}: '{}' is not allowed: use {}",
                                              in_quotes(values.labels[name]),
                                              percent ? as_percent(value) : fmt::to_string(value),
                                              allowed_close));
            }
            closes.push_back(value);
        }
    }
    return closes;
}

void keep_first_names(DatedValues& values, std::size_t count) {
    std::vector<DatedValues::Cell> cells;
    for (std::size_t day = 0; day < values.dates.size(); ++day)
        cells.insert(cells.end(), &values.at(day, 0), &values.at(day, 0) + count);
    values.cells = std::move(cells);
    values.names.resize(count);
    values.labels.resize(count);
}

}  // namespace

DatedHistory read_history(Table table, const MovesOptions& options, Diagnostics& diagnostics,
                          std::optional<Table> vols) {
    const auto& [column, gaps, window] = options.history;
    DatedValues values = read_dated_values(std::move(table),
                                           {.names = options.underlyings,
                                            .column = column,
                                            .conventions = options.conventions,
                                            .field = "close",
                                            .allowed = allowed_close},
                                           diagnostics);
    refuse_returns(values);
    const std::size_t prices = values.labels.size();
    if (vols) add_vol_history(std::move(*vols), options, values, diagnostics);
    std::vector<Gap> filled =
        gaps == Gaps::previous ? fill_from_previous(values) : std::vector<Gap>{};
    std::vector<std::size_t> days;
    for (std::size_t day = 0; day < values.dates.size(); ++day) {
        if (!has_gap_on(values, day)) days.push_back(day);
    }
    const std::vector<std::size_t> weekends = remove_filled_weekends(values, days);
    const bool is_cut = window && keep_window(days, *window);
    const std::size_t first = is_cut ? days.front() : 0;

    report_gaps(values, first, days.size(), gaps, diagnostics);
    report_filled(values, std::move(filled), days, diagnostics);
    if (window && !is_cut && !days.empty()) {
        diagnostics.warn(
            codes::unused, {values.file, 0, "window"},
            message("it has only {}, so {} {} takes them all",
                    counted(days.size() - 1, "daily move"), mention(Field::window), *window));
    }
    DatedHistory history;
    history.prices.underlyings.assign(options.underlyings.begin(), options.underlyings.end());
    history.prices.underlyings.insert(history.prices.underlyings.end(),
                                      values.names.begin() + static_cast<std::ptrdiff_t>(prices),
                                      values.names.end());
    history.prices.closes = closes_on(values, days);
    for (const std::size_t day : days) history.dates.push_back(values.dates[day]);
    keep_first_names(values, prices);
    history.labels = values.labels;
    warn_of_filled_weekends(values, {std::ranges::lower_bound(weekends, first), weekends.end()},
                            diagnostics);
    warn_of_doubts(values, days, diagnostics);
    return history;
}

DatedHistory read_history(Source source, const MovesOptions& options, Diagnostics& diagnostics,
                          std::optional<Table> vols) {
    return read_history(read_lines(std::move(source), diagnostics), options, diagnostics,
                        std::move(vols));
}

}  // namespace optmc::io
