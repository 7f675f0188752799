// A market file: terms that all the positions on one underlying share.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "io/books/options.hpp"
#include "io/fields/terms.hpp"
#include "io/tables/read_table.hpp"

namespace optmc::io {

class Sheet;

struct Market {
    std::string name{};  // the file's name; empty if there is no market file
    std::map<std::string, Terms, std::less<>> underlyings{};
    TermSet terms{};  // the terms that have a column

    // These are kept because the vols can be checked only once the book has given their models.
    std::shared_ptr<const Table> table{};
    std::shared_ptr<const Sheet> sheet{};

    std::multimap<std::string, std::string> spellings{};  // each name, by its lower case

    // Finds the row with this name, or else the only one whose name differs just in case.
    [[nodiscard]] const Terms* find(std::string_view underlying) const;
};

// One row may serve many positions, so any bad row refuses the file. The InputError lists them all.
Market read_market(Source source, const BookOptions& options, Diagnostics& diagnostics);
Market read_market(Table rows, const BookOptions& options, Diagnostics& diagnostics);

}  // namespace optmc::io
