// A market file: terms that all the positions on one underlying share.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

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
