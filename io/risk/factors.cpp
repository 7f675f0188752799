// Reads each underlying's vol, drift and correlations.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/fields/values.hpp"
#include "io/infer/headers.hpp"
#include "io/risk/factor_names.hpp"
#include "io/risk/lookalikes.hpp"
#include "io/risk/matrix.hpp"
#include "io/risk/moves.hpp"
#include "io/tables/csv_lines.hpp"
#include "io/tables/grid.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// The indices of the columns of a factors file.
struct FactorColumns {
    std::size_t name = 0;
    std::size_t vol = 0;
    std::optional<std::size_t> drift{};
    Matches correlations{};  // for each row, the column named after its underlying

    [[nodiscard]] std::vector<std::size_t> numeric() const {
        std::vector<std::size_t> columns{vol};
        for (const auto column : correlations) columns.push_back(column.value_or(vol));
        columns.push_back(drift.value_or(vol));
        return columns;
    }
};

// MU and IV are also tickers, so a header that is the name of a row is never the drift or the vol.
FactorColumns find_factor_columns(const Table& table, std::size_t name_column,
                                  std::span<const std::string> names, Diagnostics& diagnostics) {
    std::vector<std::string> remaining = table.headers;
    remaining[name_column].clear();
    const auto take_column = [&](bool (*is_it)(std::string_view), std::string_view what) {
        std::optional<std::size_t> found;
        for (std::size_t column = 0; column < remaining.size(); ++column) {
            if (!is_it(remaining[column]) || std::ranges::count(names, remaining[column]) > 0) {
                continue;
            }
            if (found) {
                table.refuse(codes::ambiguous,
                             fmt::format("the columns {} and {} are both the {}: keep one",
                                         in_quotes(table.headers[*found]),
                                         in_quotes(remaining[column]), what),
                             what);
            }
            found = column;
            remaining[column].clear();
        }
        return found;
    };
    const auto vol = take_column(is_vol_header, "vol");
    if (!vol) {
        refuse_bare_matrix(table, names);
        table.refuse(codes::missing,
                     fmt::format("no column is vol, among {}: add each underlying's vol a year",
                                 quoted_list(table.headers)),
                     "vol");
    }
    FactorColumns columns{name_column, *vol, take_column(is_drift_header, "drift"),
                          match_names(names, remaining)};
    report_other_columns(table, std::move(remaining), columns.correlations, names,
                         "neither vol, drift nor the name of a row", diagnostics);
    return columns;
}

// Reads the column of vols or of drifts. Its values are checked as those of the field `like` are.
std::vector<double> read_annual_column(const Table& table, const Grid& grid, std::size_t column,
                                       Field like, std::optional<Unit> unit,
                                       Diagnostics& diagnostics) {
    const HeaderUnit header = unit_of_header(table.headers[column]);
    if (header == HeaderUnit::percent || header == HeaderUnit::fraction) {
        unit = header == HeaderUnit::percent ? Unit::percent : Unit::fraction;
    } else if (header != HeaderUnit::none && header != HeaderUnit::years) {
        table.refuse(codes::doubtful_unit,
                     fmt::format("column {}: its unit is not known: use fractions or % a year",
                                 in_quotes(table.headers[column])),
                     grid.field());
    }
    std::vector<double> values(table.rows());
    DoubtfulLines doubtful;
    Occurrences missing;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const auto number = grid.number(row, column, allowed(like), unit == Unit::percent ? -2 : 0);
        if (!number && like == Field::vol) {
            grid.refuse(codes::missing, row, column, "missing: give " + allowed(like));
        } else if (!number) {
            missing.add(table.line(row));
            continue;
        }
        const Annual annual{number->value, number->percent || unit};
        if (number->currency || !in_range(info(like).domain, annual)) {
            grid.refuse_value(row, column, allowed(like));
        }
        if (unit_doubt(like, annual) == UnitDoubt::error) {
            grid.refuse(codes::doubtful_unit, row, column, unit_advice(like, annual));
        }
        doubtful.add(table.line(row), like, annual);
        values[row] = annual.fraction;
    }
    if (like == Field::vol && unit == Unit::percent && std::ranges::max(values) <= 0.01) {
        doubtful.advice = "read as percentages, which makes every vol 1% or less";
        doubtful.lines.add(table.line(0));
    }
    const auto warn = [&](const Occurrences& where, Code code, const Message& text) {
        diagnostics.warn_at(where, code, table.about(grid.field()),
                            message("column {}: {}", in_quotes(table.headers[column]), text));
    };
    warn(doubtful.lines, codes::doubtful_unit, doubtful.advice);
    warn(missing, codes::assumed, "missing, so taken as 0");
    return values;
}

// The rows of the book's underlyings and then of their vols, with the names that the engine
// expects.
std::pair<std::vector<std::size_t>, std::vector<std::string>> rows_in_use(
    const Table& table, const std::vector<std::string>& names, const MovesOptions& options,
    Diagnostics& diagnostics) {
    const auto is_of_vols = [&](const std::string& name) {
        return name.size() > vol_suffix.size() && name[name.size() - vol_suffix.size()] == '.' &&
               key_of(name).ends_with(key_of(vol_suffix)) &&
               std::ranges::count(options.underlyings, name) == 0;
    };
    std::vector<std::string> of_spots = names;
    std::ranges::replace_if(of_spots, is_of_vols, "");
    std::vector<std::size_t> rows =
        find_underlyings(table, options.underlyings, of_spots, diagnostics);
    std::vector<std::string> engine_names(options.underlyings.begin(), options.underlyings.end());

    std::vector<std::string> wanted;
    wanted.reserve(names.size());
    for (const std::string& name : of_spots)
        wanted.push_back(name.empty() ? "" : vol_factor_of(name));
    std::vector<std::string> others = names;
    for (const std::size_t row : rows) others[row].clear();
    const Matches vols = match_names(wanted, others);
    for (std::size_t i = 0; i < options.underlyings.size(); ++i) {
        if (const auto row = vols[rows[i]]) {
            rows.push_back(*row);
            engine_names.push_back(vol_factor_of(options.underlyings[i]));
        }
    }
    for (std::size_t row = 0; row < names.size(); ++row) {
        const auto is_slip_for = [&](const std::string& underlying) {
            const std::string key = key_of(names[row]);
            return key.starts_with(key_of(underlying)) &&
                   is_among(key.substr(key_of(underlying).size()),
                            "iv ivol vols volatility impliedvol");
        };
        if (const auto meant = std::ranges::find_if(options.with_options, is_slip_for);
            meant != options.with_options.end() && !others[row].empty()) {
            diagnostics.warn(codes::unused, {table.name, table.line(row), "underlying"},
                             fmt::format("{} moves no vols: if it should, name it {}",
                                         in_quotes(names[row]), in_quotes(vol_factor_of(*meant))));
        }
        if (!of_spots[row].empty() || std::ranges::count(vols, row) > 0) continue;
        diagnostics.warn(codes::unused, {table.name, table.line(row), "underlying"},
                         fmt::format("{} moves no vols, as no row has the name before its {}",
                                     in_quotes(names[row]), vol_suffix));
    }
    return {rows, engine_names};
}

}  // namespace

Factors read_factors(const Table& table, const MovesOptions& options, Diagnostics& diagnostics) {
    if (table.rows() == 0) {
        table.refuse(codes::missing,
                     "it has no factors: use a header, and a row for each underlying below it");
    }
    refuse_dated_rows(table);
    table.limit_underlyings();
    const std::size_t name_column = find_name_column(table);
    const std::vector<std::string> names = read_row_names(table, name_column);
    const FactorColumns columns = find_factor_columns(table, name_column, names, diagnostics);
    const std::size_t last = std::ranges::max(columns.numeric());
    refuse_faulty_matrix_rows(table, columns.correlations, last == columns.drift ? last : last + 1);
    const auto [used, engine_names] = rows_in_use(table, names, options, diagnostics);

    const Grid grid{table, {table, options.conventions, {name_column}}, columns.numeric()};
    const auto vols = read_annual_column(table, grid.reading("vol"), columns.vol, Field::vol,
                                         options.vol_unit, diagnostics);
    const auto drifts = columns.drift
                            ? read_annual_column(table, grid.reading("drift"), *columns.drift,
                                                 Field::rate, options.rate_unit, diagnostics)
                            : std::vector<double>(names.size());
    Factors read;
    for (std::size_t row = 0; row < names.size(); ++row) {
        read.factors.push_back({names[row], vols[row], drifts[row]});
    }
    for (std::size_t i = 0; i < used.size(); ++i) {
        read.factors[used[i]].underlying = engine_names[i];
    }
    const auto has_column = [](auto column) { return column.has_value(); };
    if (used.size() == 1 && std::ranges::none_of(columns.correlations, has_column)) {
        return {.factors = {read.factors[used[0]]}, .correlations = {1}};
    }
    read.correlations =
        read_matrix(table, grid.reading("correlation"), columns.correlations, names);
    return read;
}

Factors read_factors(Source source, const MovesOptions& options, Diagnostics& diagnostics) {
    const auto knows = [](std::string_view header) {
        return is_name_header(header) || is_vol_header(header) || is_drift_header(header);
    };
    Table table = read_under_names(std::move(source), options.underlyings, knows, diagnostics);
    drop_final_totals(table, options.underlyings, diagnostics);
    return read_factors(table, options, diagnostics);
}

}  // namespace optmc::io
