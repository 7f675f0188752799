// What the readers of curves, dividends and vols share: their columns, times, numbers and names.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/market/market.hpp"
#include "io/tables/grid.hpp"

namespace optmc::io {

// Headers, as key_of spells them, with the best first.
inline constexpr std::string_view name_headers =
    "underlying ticker underlyingsymbol underlyingticker underlier symbol root asset stock pair "
    "basiswert security company name";
inline constexpr std::string_view period_headers =
    "tenor maturity pillar term time years t ttm days dte";
inline constexpr std::string_view day_headers =
    "date valuationdate asof asofdate quotedate tradedate datum";

// True for a date, or a tenor such as 3M.
bool is_date_or_tenor(std::string_view text);

// The column with the earliest of `headers`. Throws InputError if two columns have that one.
std::optional<std::size_t> column_among(const Table& table, std::string_view headers);

// Turns a grid into a list. Each cell of the columns `across` becomes a row that has the cells of
// the other columns, its header under `across_header`, and itself under `value_header`.
Table unpivoted(const Table& grid, std::span<const std::size_t> across,
                const std::string& across_header, const std::string& value_header);

// Every function throws InputError, with the file, line and column, for a cell that it cannot read.
class MarketTable {
public:
    // `field` is the table's flag, and `layout` says which columns it needs. The arguments must
    // outlive this.
    MarketTable(const Table& table, Field field, std::string_view layout,
                const BookOptions& options, Market& market, Diagnostics& diagnostics);

    // These take a column, so that it is not reported as ignored.
    std::optional<std::size_t> take(std::string_view headers);
    std::optional<std::size_t> take_key(Field key);  // the underlying or the currency
    std::size_t require(std::string_view headers, std::string_view what);
    void require_time(std::string_view headers);

    // In a table that has rows for several days, this leaves only the valuation date's. Call it
    // after require_time.
    void keep_today();

    [[nodiscard]] const std::vector<std::size_t>& rows() const { return rows_; }
    [[nodiscard]] std::string_view text(std::size_t row, std::size_t column) const;
    [[nodiscard]] std::string_view time_text(std::size_t row) const { return text(row, time_); }
    [[nodiscard]] bool is_gap(std::size_t row, std::size_t column) const;

    Date date(std::size_t row, std::size_t column);

    // In years from today, at 365 days a year.
    double time(std::size_t row);

    // A header such as "Moneyness (%)" gives its unit to a number with no percent sign.
    Grid::Number number(std::size_t row, std::size_t column, std::string_view allowed,
                        std::optional<Unit> unit = {});

    // A rate or a vol, whose size is checked unless its unit is stated.
    double annual(std::size_t row, std::size_t column, Field like, std::optional<Unit> unit);

    // The number of the row's underlying, which is added to `listed` if it is new.
    std::size_t underlying(std::size_t row, std::optional<std::size_t> column, TableNames& listed);

    [[noreturn]] void refuse(Code code, std::size_t row, std::size_t column,
                             const Message& problem) const;
    [[noreturn]] void refuse_value(std::size_t row, std::size_t column,
                                   std::string_view allowed) const;
    [[noreturn]] void refuse_time(Code code, std::size_t row, const Message& problem) const {
        refuse(code, row, time_, problem);
    }

    // Notes the columns that were ignored, and warns of doubtful units.
    void finish() const;

private:
    [[nodiscard]] Conventions conventions() const;
    Date today(std::size_t row);

    const Table* table_;
    Field field_;
    std::string_view layout_;
    const BookOptions* options_;
    Market* market_;
    Diagnostics* diagnostics_;
    std::vector<std::size_t> rows_;
    std::vector<bool> taken_;
    std::optional<Field> missing_key_;
    std::size_t time_ = 0;
    std::optional<double> units_a_year_;      // if the column of times may hold plain numbers
    std::vector<std::optional<Grid>> grids_;  // by column, as each is first read
    std::vector<std::optional<DateOrder>> orders_;
    DoubtfulLines doubtful_;
    Occurrences bare_;  // rates or vols with no percent sign
    bool has_signs_ = false;
};

}  // namespace optmc::io
