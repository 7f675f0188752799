// A market as it was read: the terms that positions on one underlying share, and its other tables.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/books/options.hpp"
#include "io/fields/terms.hpp"
#include "io/tables/read_table.hpp"

namespace optmc::io {

class Sheet;

// The terms that a position on one underlying takes when it lacks them.
struct Fallback {
    Terms terms{};                       // from the market file, or else from the flags
    std::optional<TermSet> in_market{};  // nothing if the market file has no row for it
};

// The underlyings of a table of dividends or vols, numbered in order of appearance.
struct TableNames {
    std::string file{};                // empty if there is no such table
    std::vector<std::string> names{};  // one empty name if the table has no column for them
    std::map<std::string, std::size_t> by_key{};  // by Market::key_of_name
};

struct Market {
    std::string name{};  // the file's name; empty if there is no market file
    std::map<std::string, Terms, std::less<>> underlyings{};
    TermSet terms{};  // the terms that have a column

    // These are kept because the vols can be checked only once the book has given their models.
    std::shared_ptr<const Table> table{};
    std::shared_ptr<const Sheet> sheet{};

    std::multimap<std::string, std::string> spellings{};  // each name, by its lower case

    Correlations correlations{};
    std::string correlations_name{};      // of their file; empty if there is none
    std::optional<double> correlation{};  // of every pair

    std::map<std::string, std::string, std::less<>> currencies{};  // as typed, by underlying

    std::optional<Date> today{};
    bool is_dated = false;  // some table's times were counted from `today`
    std::string curves_name{};
    std::vector<Curve> curves{};
    TableNames dividend_names{};
    std::vector<std::vector<CashDividend>> dividends{};  // after today, and by time
    TableNames surface_names{};
    std::vector<std::optional<VolSurface>> surfaces{};  // none if every quote was left out
    std::vector<Date> holidays{};                       // rising

    // Its layout can be read only once the book has said which names to look for.
    std::shared_ptr<const Table> fixings{};
    std::optional<std::string> fixings_column{};

    [[nodiscard]] bool has_pricing_tables() const {
        return !curves.empty() || !dividend_names.file.empty() || !surface_names.file.empty();
    }

    // These give null for an underlying that has none. A table on one underlying serves any name
    // if it has none itself, and serves a position that has none: check_table_names judges that.
    [[nodiscard]] const std::vector<CashDividend>* dividends_of(std::string_view underlying) const;
    [[nodiscard]] const VolSurface* surface_of(std::string_view underlying) const;
    [[nodiscard]] std::optional<std::size_t> number_in(const TableNames& listed,
                                                       std::string_view underlying) const;

    // Two names have one key if they differ just in case, unless each has a row in the market file.
    [[nodiscard]] std::string key_of_name(std::string_view underlying) const;

    // Finds the row with this name, or else the only one whose name differs just in case.
    [[nodiscard]] const Terms* find(std::string_view underlying) const;

    // The name as that row spells it, or as it is given if there is no such row.
    [[nodiscard]] std::string_view spelling_of(std::string_view underlying) const;

    // For a message about a name that has no row: " (it has 'A-B')", or nothing.
    [[nodiscard]] std::string near_name(std::string_view underlying) const;

    [[nodiscard]] Fallback fallback_of(std::string_view underlying, const Terms& flags) const;
};

// One row may serve many positions, so any bad row refuses the file. The InputError lists them all.
Market read_market(Source source, const BookOptions& options, Diagnostics& diagnostics);
Market read_market(Table rows, const BookOptions& options, Diagnostics& diagnostics);

}  // namespace optmc::io
