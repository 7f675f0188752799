// The sums of sensitivities by input, and their ladders by maturity.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <string_view>
#include <utility>

#include "io/output/sensitivity_sums.hpp"
#include "io/report/sensitivities.hpp"
#include "io/text/figures.hpp"

namespace optmc::io {
namespace {

constexpr std::size_t most_sums_on_page = 20;  // of each input
constexpr std::size_t most_rungs = 30;
constexpr int bucket_digits = 5;

using RowGroup = std::vector<const Sensitivity*>;

// The rows that have each name, in the order in which the names first come.
std::vector<RowGroup> grouped_by(const RowGroup& rows, std::string Sensitivity::*name) {
    std::map<std::string_view, std::size_t> indices;
    std::vector<RowGroup> groups;
    for (const Sensitivity* const row : rows) {
        const auto [at, is_new] = indices.try_emplace(row->*name, groups.size());
        if (is_new) groups.emplace_back();
        groups[at->second].push_back(row);
    }
    return groups;
}

std::vector<RowGroup> grouped_by_input(std::span<const Sensitivity> rows) {
    RowGroup all(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) all[i] = &rows[i];
    return grouped_by(all, &Sensitivity::input);
}

// The indices of the `most` values that are largest in size, in their own order.
std::vector<std::size_t> largest_in_order(std::span<const double> values, std::size_t most) {
    std::vector<std::size_t> indices = largest_in_size(values, most);
    std::ranges::sort(indices);
    return indices;
}

void add_sums_of_input(TextTable& table, const RowGroup& rows, std::size_t most_rows) {
    SensitivitySums by_name;
    for (const Sensitivity* const row : rows) {
        by_name.add({row->input, row->underlying, row->other, row->currency}, *row);
    }
    const std::vector<Sensitivity> sums = by_name.rows();
    std::vector<double> values(sums.size());
    std::ranges::transform(sums, values.begin(), &Sensitivity::value);
    for (const std::size_t i : largest_in_order(values, most_rows)) {
        const Sensitivity& sum = sums[i];
        std::string name = sum.underlying.empty() ? sum.currency : sum.underlying;
        if (!sum.other.empty()) name.append(" and ").append(sum.other);
        table.rows.push_back({sum.input, name, sensitivity_text(sum.value, sum.std_error)});
    }
    if (sums.size() > most_rows) {
        table.rows.push_back({sums[0].input, counted(sums.size() - most_rows, "smaller one")});
    }
}

// How one input's rows are shown by maturity.
struct Ladder {
    std::string_view input;
    std::string Sensitivity::*name;  // each has a panel of its own
    std::string_view title;
    std::string_view rung;
    std::string_view unit;
    double scale;  // that unit, as a share of 1.00
    std::size_t most_panels;
};

// Vega is first, so that each of its ladders begins a line and has its map beside it.
constexpr std::array<Ladder, 3> ladders{{
    {"vol", &Sensitivity::underlying, "Vega", "expiry", "vol point", 1e-2, 50},
    {"rate", &Sensitivity::currency, "Rates", "pillar", "basis point", 1e-4, 20},
    {"cash_dividend", &Sensitivity::underlying, "Cash dividends", "ex-date", "1.00 of the amount",
     1, 20},
}};

// Empty unless the time is a whole number of days from today.
std::string day_at(double years, std::optional<Date> today) {
    const double days = 365 * years;
    if (!today || days > 1e5 || std::abs(days - std::round(days)) > 1e-6) return {};
    return format_date(add_days(*today, static_cast<int>(std::lround(days))));
}

TextTable ladder_table(const Ladder& ladder, const RowGroup& rows,
                       const ShownSensitivities& shown) {
    const Buckets times{rows, &Sensitivity::maturity, most_rungs};
    std::vector<SensitivitySum> rungs(times.count());
    std::optional<SensitivitySum> flat;
    SensitivitySum whole;
    for (const Sensitivity* const row : rows) {
        const std::optional<double> maturity = row->maturity;
        if (!maturity && !flat) flat.emplace();
        (maturity ? rungs[times.index_of(*maturity)] : flat.value()).add(*row);
        whole.add(*row);
    }
    using enum TextTable::Content;
    TextTable table{.rows = {{"years", "", fmt::format("per {}", ladder.unit)}},
                    .contents = {words, words},
                    .notes = {fmt::format("The change in {}.", shown.subject)}};
    const auto add = [&](std::string label, std::string day, const SensitivitySum& sum) {
        if (!day.empty()) table.rows[0][1] = ladder.rung;
        table.rows.push_back({std::move(label), std::move(day),
                              sensitivity_text(sum.value(), sum.std_error(), ladder.scale)});
        table.bars.push_back(&sum == &whole || sum.may_be_noise() ? 0 : sum.value());
    };
    for (std::size_t i = 0; i < rungs.size(); ++i) {
        add(times.label(i), times.are_shared() ? "" : day_at(times.first(i), shown.today),
            rungs[i]);
    }
    if (flat) {
        add("flat", "", *flat);
        table.notes.push_back(
            fmt::format("A flat {} is one number for all maturities.", ladder.input));
    }
    add("all", "", whole);
    return table;
}

void add_ladders(Page& page, const Ladder& ladder, const RowGroup& rows,
                 const ShownSensitivities& shown) {
    std::vector<RowGroup> groups = grouped_by(rows, ladder.name);
    std::erase_if(groups, [](const RowGroup& group) {
        return std::ranges::none_of(
            group, [](const Sensitivity* row) { return row->maturity.has_value(); });
    });
    std::vector<double> sizes(groups.size());
    for (std::size_t i = 0; i < groups.size(); ++i) {
        for (const Sensitivity* const row : groups[i]) sizes[i] += std::abs(row->value);
    }
    for (const std::size_t i : largest_in_order(sizes, ladder.most_panels)) {
        const std::string& name = groups[i][0]->*ladder.name;
        const std::string heading = fmt::format("{}{}{} by {}", ladder.title,
                                                name.empty() ? "" : " of ", name, ladder.rung);
        page.add_table(Page::Width::half, heading, ladder_table(ladder, groups[i], shown));
        add_vega_map(page, heading + " and strike", groups[i]);
    }
    if (groups.size() <= ladder.most_panels) return;
    const std::string rest = fmt::format("The largest {} of {} are shown.", ladder.most_panels,
                                         counted(groups.size(), "ladder"));
    page.add_panel(Page::Width::full, fmt::format("{}: the rest", ladder.title),
                   html_list({&rest, 1}));
}

ShownSensitivities shown_on(const MarketData* market, const Sensitivities& rows,
                            std::string subject) {
    return {rows ? std::span{*rows} : std::span<const Sensitivity>{}, std::move(subject),
            market != nullptr ? market->today : std::nullopt};
}

}  // namespace

Buckets::Buckets(Rows rows, std::optional<double> Sensitivity::*member, std::size_t most) {
    for (const Sensitivity* const row : rows) {
        if (const std::optional<double> value = row->*member) values_.push_back(*value);
    }
    std::ranges::sort(values_);
    values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
    width_ = std::max<std::size_t>((values_.size() + most - 1) / most, 1);
}

std::size_t Buckets::index_of(double value) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(values_, value) - values_.begin()) /
           width_;
}

double Buckets::last(std::size_t bucket) const {
    return values_[std::min((bucket + 1) * width_, values_.size()) - 1];
}

std::string Buckets::label(std::size_t bucket) const {
    const std::string low = significant(first(bucket), bucket_digits);
    const std::string high = significant(last(bucket), bucket_digits);
    return low == high ? low : low + " to " + high;
}

std::string sensitivity_text(double value, std::optional<double> error, double scale) {
    if (!error) return money(scale * value) + " +/- unknown";
    return total_figure({scale * value, scale * *error}).with_error();
}

ShownSensitivities shown_sensitivities(const PricedPosition& priced) {
    return shown_on(priced.holding.market.get(), priced.result.sensitivities, "the unit price");
}

ShownSensitivities shown_sensitivities(const PricedBook& priced) {
    return shown_on(priced.book.market.get(), priced.sensitivities(),
                    in_report_currency("the book's value", priced));
}

TextTable sensitivity_table(const ShownSensitivities& shown, std::size_t most_rows) {
    if (shown.rows.empty()) return {};
    TextTable table{.rows = {{"input", "of", "sensitivity per 1.00"}},
                    .contents = {TextTable::Content::words, TextTable::Content::name},
                    .notes = {fmt::format("Each is a derivative of {}.", shown.subject)}};
    for (const RowGroup& rows : grouped_by_input(shown.rows)) {
        add_sums_of_input(table, rows, most_rows);
    }
    const auto has_time = [](const Sensitivity& row) { return row.maturity.has_value(); };
    if (std::ranges::any_of(shown.rows, has_time)) {
        table.notes[0] +=
            " Pillars, quotes and ex-dates are summed, as if they all moved together.";
    }
    return table;
}

void add_sensitivities(Page& page, const ShownSensitivities& shown) {
    page.add_table(Page::Width::full, "Sensitivities", sensitivity_table(shown, most_sums_on_page));
    const std::vector<RowGroup> inputs = grouped_by_input(shown.rows);
    for (const Ladder& ladder : ladders) {
        for (const RowGroup& rows : inputs) {
            if (rows[0]->input == ladder.input) add_ladders(page, ladder, rows, shown);
        }
    }
}

}  // namespace optmc::io
