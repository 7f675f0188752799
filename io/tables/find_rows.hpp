// Finds the header among the lines of a CSV file or a sheet, and which lines below it are rows.
#pragma once

#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

#include "io/tables/csv_lines.hpp"
#include "io/tables/read_table.hpp"

namespace optmc::io {

inline constexpr std::size_t most_titles = 200;

struct HeaderRow {
    std::size_t line = 0;
    std::size_t known = 0;
    std::size_t filled = 0;

    [[nodiscard]] bool beats(const HeaderRow& other) const {
        return std::tuple{known, filled} > std::tuple{other.known, other.filled};
    }
};

// Finds the line with the most known headers.
class HeaderSearch {
public:
    explicit HeaderSearch(const KnowsHeader& knows) : knows_(&knows) {}

    // Returns false once the search is over, which is at the first numbers below a likely header.
    bool take(std::size_t line, Cells cells);

    [[nodiscard]] HeaderRow best() const { return best_; }

private:
    const KnowsHeader* knows_;
    HeaderRow best_;
    std::size_t lines_ = 0;
};

// Fills a table from a file's lines, and passes over titles, units, totals and footers.
class RowFinder {
public:
    RowFinder(HeaderRow header, const KnowsHeader& knows, Table& table)
        : header_(header), knows_(&knows), table_(&table) {}

    // If the line is below the header, a `fault` makes it a bad row whatever it holds.
    void take(std::size_t line, Cells cells, std::string fault = {});
    void finish(Diagnostics& diagnostics);

    // The columns up to the last one that has a header.
    [[nodiscard]] std::size_t named_width() const { return named_width_; }

private:
    void add_row(Cells cells, std::string fault = {});
    void take_title(Cells cells);
    void take_header(Cells cells);
    void take_units(Cells cells);
    void take_row(Cells cells);
    [[nodiscard]] bool is_another_header(Cells cells) const;
    void drop_footer();
    void report(Diagnostics& diagnostics) const;

    HeaderRow header_;
    const KnowsHeader* knows_;
    Table* table_;
    std::size_t line_ = 0;
    std::vector<std::string> header_keys_;
    std::size_t named_width_ = 0;
    Occurrences titles_;
    Occurrences units_;
    Occurrences repeats_;
    Occurrences totals_;
    Occurrences full_totals_;
    Occurrences terms_;
    Occurrences comments_;
};

}  // namespace optmc::io
