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
    std::string name{};  // of the file; empty when there is none
    std::map<std::string, Terms, std::less<>> underlyings{};
    TermSet terms{};  // those that have a column

    // Kept until a book says under which models the vols are read.
    std::shared_ptr<const Table> table{};
    std::shared_ptr<const Sheet> sheet{};

    [[nodiscard]] const Terms* find(std::string_view underlying) const {
        const auto found = underlyings.find(underlying);
        return found == underlyings.end() ? nullptr : &found->second;
    }
};

// Throws InputError, with every bad row, if there is any: one row here may serve many positions.
Market read_market(Source source, const BookOptions& options, Diagnostics& diagnostics);
Market read_market(Table rows, const BookOptions& options, Diagnostics& diagnostics);

}  // namespace optmc::io
