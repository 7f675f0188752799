// Reads each underlying's vol, drift and correlations.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "io/fields/values.hpp"
#include "io/infer/headers.hpp"
#include "io/risk/factor_names.hpp"
#include "io/risk/lookalikes.hpp"
#include "io/risk/moves.hpp"
#include "io/tables/csv_lines.hpp"
#include "io/tables/grid.hpp"
#include "io/tables/row_widths.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// Rounding may leave a computed matrix this far from symmetric, or its diagonal this far from 1.
constexpr double correlation_rounding = 1e-9;

bool header_means(std::string_view header, Field field) {
    const auto meaning = meaning_of_header(header);
    return meaning && meaning->role == role_of(field) && meaning->strength != Strength::hint;
}

bool is_name_header(std::string_view header) {
    return is_among(key_of(header), "underlying ticker symbol factor name asset") ||
           header_means(header, Field::underlying);
}

bool is_vol_header(std::string_view header) {
    return header_means(header, Field::vol) ||
           is_among(key_before_unit(header), "factorvol annualvol annualvolatility");
}

bool is_drift_header(std::string_view header) {
    return is_among(key_before_unit(header), "drift driftpct driftpercent mu expectedreturn");
}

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

std::size_t find_name_column(const Table& table) {
    const auto named = std::ranges::find_if(table.headers, is_name_header);
    if (named != table.headers.end()) return named - table.headers.begin();
    if (table.headers.empty() || is_vol_header(table.headers[0])) {
        table.refuse(codes::missing, "no column is underlying: add one, with each row's name",
                     "underlying");
    }
    return 0;  // a matrix saved with its index has the names first
}

std::vector<std::string> read_factor_names(const Table& table, std::size_t column) {
    std::vector<std::string> names;
    std::map<std::string_view, std::size_t> lines;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const std::string_view name = trim(table.cell(row, column).text);
        const auto [earlier, is_new] = lines.emplace(name, table.line(row));
        if (name.empty() || !is_new) {
            table.refuse_line(
                name.empty() ? codes::missing : codes::repeated, table.line(row),
                name.empty() ? "the underlying is missing: give each row its name"
                             : fmt::format("{} is also on line {}: use one row for each underlying",
                                           in_quotes(name), earlier->second),
                "underlying");
        }
        names.emplace_back(name);
    }
    return names;
}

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
    for (const auto column : columns.correlations) remaining[column.value_or(name_column)].clear();
    std::erase(remaining, "");
    for (const std::string& header : remaining) {
        if (std::ranges::count(names, header) > 0) {
            table.refuse(codes::repeated,
                         fmt::format("two columns are named {}: use one for each underlying",
                                     in_quotes(header)));
        }
    }
    if (!remaining.empty()) {
        diagnostics.warn(
            codes::ignored_column, table.about(),
            "ignored, as neither vol, drift nor the name of a row: " + quoted_list(remaining));
    }
    return columns;
}

// A company may be called Total, and a row of a triangular matrix may end at the diagonal. A row
// that ends elsewhere among the numbers has lost a cell.
void refuse_faulty_factor_rows(const Table& table, const FactorColumns& columns) {
    const std::size_t last = std::ranges::max(columns.numeric());
    const std::size_t needed = last == columns.drift ? last : last + 1;
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const auto diagonal = columns.correlations[row];
        const std::size_t width = table.width(row);
        const bool fits = diagonal && (width == *diagonal + 1 || width == table.headers.size());
        if (fits) continue;
        if (table.is_faulty(row)) table.refuse_faulty(row);
        if (table.is_delimited && width < needed) {
            table.refuse_line(codes::malformed, table.line(row), wrong_width(table, row));
        }
    }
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

std::optional<double> read_correlation(const Grid& grid, std::size_t row,
                                       std::optional<std::size_t> column, bool on_diagonal) {
    const std::string_view allowed = on_diagonal
                                         ? "1 on the diagonal: correlations, not covariances"
                                         : "a correlation from -1 to 1, such as 0.5 or 50%";
    const auto number = column ? grid.number(row, *column, allowed) : std::nullopt;
    if (!column || !number) return std::nullopt;
    const double excess = on_diagonal ? std::abs(number->value - 1) : std::abs(number->value) - 1;
    if (number->currency || excess > correlation_rounding) grid.refuse_value(row, *column, allowed);
    return std::clamp(number->value, -1.0, 1.0);
}

std::vector<double> read_correlations(const Table& table, const Grid& grid, const Matches& columns,
                                      std::span<const std::string> names) {
    const std::size_t size = names.size();
    std::vector<double> matrix(size * size, 1.0);
    for (std::size_t i = 0; i < size; ++i) {
        read_correlation(grid, i, columns[i], true);
        for (std::size_t j = 0; j < i; ++j) {
            const auto here = read_correlation(grid, i, columns[j], false);
            const auto mirror = read_correlation(grid, j, columns[i], false);
            if (!here && !mirror) {
                table.refuse_line(
                    codes::missing, table.line(i),
                    fmt::format("the correlation of {0} with {1} is missing: give it in a column "
                                "named {1}, as 0 if they are independent",
                                in_quotes(names[i]), in_quotes(names[j])),
                    grid.field());
            }
            if (here && mirror && std::abs(*here - *mirror) > correlation_rounding) {
                grid.refuse(codes::conflict, i, columns[j].value_or(0),
                            fmt::format("the correlation of {} with {} is {}, but {} on line {}: "
                                        "use one value, or leave one of the two cells empty",
                                        in_quotes(names[i]), in_quotes(names[j]), *here, *mirror,
                                        table.line(j)));
            }
            // Take the mean of the two, so that the result does not depend on the order of the
            // rows.
            matrix[i * size + j] = matrix[j * size + i] =
                here && mirror ? (*here + *mirror) / 2 : here.value_or(mirror.value_or(0));
        }
    }
    return matrix;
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
    const std::vector<std::string> names = read_factor_names(table, name_column);
    const FactorColumns columns = find_factor_columns(table, name_column, names, diagnostics);
    refuse_faulty_factor_rows(table, columns);
    const auto used = find_underlyings(table, options.underlyings, names, diagnostics);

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
        read.factors[used[i]].underlying = options.underlyings[i];
    }
    const auto has_column = [](auto column) { return column.has_value(); };
    if (used.size() == 1 && std::ranges::none_of(columns.correlations, has_column)) {
        return {.factors = {read.factors[used[0]]}, .correlations = {1}};
    }
    read.correlations =
        read_correlations(table, grid.reading("correlation"), columns.correlations, names);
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
