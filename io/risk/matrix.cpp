// Reads the names and the correlations of a matrix.
#include "io/risk/matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/infer/headers.hpp"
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

}  // namespace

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

std::size_t find_name_column(const Table& table) {
    const auto named = std::ranges::find_if(table.headers, is_name_header);
    if (named != table.headers.end()) return named - table.headers.begin();
    if (table.headers.empty() || is_vol_header(table.headers[0])) {
        table.refuse(codes::missing, "no column is underlying: add one, with each row's name",
                     "underlying");
    }
    return 0;  // a matrix saved with its index has the names first
}

std::vector<std::string> read_row_names(const Table& table, std::size_t column) {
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

void report_other_columns(const Table& table, std::vector<std::string> headers,
                          const Matches& columns, std::span<const std::string> names,
                          std::string_view why, Diagnostics& diagnostics) {
    for (const auto column : columns) {
        if (column) headers[*column].clear();
    }
    std::erase(headers, "");
    for (const std::string& header : headers) {
        if (std::ranges::count(names, header) > 0) {
            table.refuse(codes::repeated,
                         fmt::format("two columns are named {}: use one for each underlying",
                                     in_quotes(header)));
        }
    }
    if (!headers.empty()) {
        diagnostics.warn(codes::ignored_column, table.about(),
                         fmt::format("ignored, as {}: {}", why, quoted_list(headers)));
    }
}

// A company may be called Total, and a row of a triangular matrix may end at the diagonal. A row
// that ends elsewhere among the numbers has lost a cell.
void refuse_faulty_matrix_rows(const Table& table, const Matches& columns, std::size_t needed) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
        const auto diagonal = columns[row];
        const std::size_t width = table.width(row);
        const bool fits = diagonal && (width == *diagonal + 1 || width == table.headers.size());
        if (fits) continue;
        if (table.is_faulty(row)) table.refuse_faulty(row);
        if (table.is_delimited && width < needed) {
            table.refuse_line(codes::malformed, table.line(row), wrong_width(table, row));
        }
    }
}

std::vector<double> read_matrix(const Table& table, const Grid& grid, const Matches& columns,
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

}  // namespace optmc::io
