// Recognises returns, covariances and other tables by their values.
#include "io/risk/lookalikes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/fields/fields.hpp"
#include "io/infer/spelt_date.hpp"
#include "io/infer/spelt_number.hpp"
#include "io/risk/factor_names.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

void refuse_dated_rows(const Table& table) {
    const auto is_spelt_date = [](std::string_view text) {
        return is_date(text) && !is_number(text);
    };
    const auto is_vol = [](const std::string& header) {
        return is_among(key_before_unit(header), "vol volatility sigma");
    };
    if (table.rows() < 3 || !table.most_values(0, word_test(is_spelt_date)) ||
        table.cell(0, 0).text == table.cell(table.rows() - 1, 0).text ||
        std::ranges::any_of(table.headers, is_vol)) {
        return;
    }
    table.refuse(codes::not_allowed,
                 message("its rows are dates, so it looks like a history of prices or returns: "
                         "give prices as {}, or use a row for each underlying, with its vol",
                         mention(Field::history)));
}

void refuse_bare_matrix(const Table& table, std::span<const std::string> names) {
    const Matches columns = match_names(names, table.headers);
    bool all_ones = true;
    for (std::size_t row = 0; row < names.size(); ++row) {
        const auto column = columns[row];
        const auto number = column ? scan_number(table.cell(row, *column).text) : std::nullopt;
        if (!number) return;
        const auto is_one = [&](DecimalMark mark) {
            const double value = number->value(mark).value_or(0);
            return std::abs(value - 1) < 1e-6 || value == 100;
        };
        all_ones = all_ones && (is_one(DecimalMark::point) || is_one(DecimalMark::comma));
    }
    table.refuse(codes::missing,
                 all_ones ? "it looks like a matrix of correlations alone: add a column vol, with "
                            "each underlying's vol a year"
                          : "it looks like a covariance matrix: use a column vol, with the square "
                            "root of each yearly variance, and correlations in place of the "
                            "covariances",
                 "vol");
}

// A price may be 0 or negative on a bad day. Returns are so on many, or are all small.
void refuse_returns(const DatedValues& values) {
    for (std::size_t name = 0; name < values.labels.size(); ++name) {
        std::size_t count = 0;
        std::size_t falls = 0;
        bool all_small = true;
        bool all_percent = true;
        for (std::size_t day = 0; day < values.dates.size(); ++day) {
            const DatedValues::Cell& cell = values.at(day, name);
            if (cell.is_gap()) continue;
            ++count;
            falls += cell.value < 0 ? 1 : 0;
            all_small = all_small && std::abs(cell.value) < 1;
            all_percent = all_percent && (cell.percent || cell.value == 0);
        }
        if (count > 1 &&
            (all_percent || (falls > 0 && all_small) || (count >= 5 && 8 * falls >= count))) {
            throw input_error(
                codes::not_allowed, {values.file, 0, "close"},
                fmt::format(
                    "the values of {} look like returns, not prices: use closing prices, or "
                    "compound the returns into an index",
                    in_quotes(values.labels[name])));
        }
    }
}

}  // namespace optmc::io
