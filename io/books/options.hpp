// The flags that say how to read a book, and that supply the terms it lacks.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "io/fields/inputs.hpp"
#include "io/fields/terms.hpp"
#include "io/fields/trade_terms.hpp"
#include "io/infer/columns.hpp"
#include "io/infer/conventions.hpp"

namespace optmc::io {

inline constexpr double stand_in_vol = 0.2;

struct BookOptions {
    Terms terms{};
    std::optional<std::string> id{};
    std::optional<std::string> underlying{};
    std::vector<NamedColumn> columns{};
    StatedConventions conventions{};
    std::optional<Unit> vol_unit{};
    std::optional<Unit> rate_unit{};
    TradeTerms trade{};
    std::vector<std::string> by{};
    std::vector<std::string> keep_columns{};
    std::string currency{};
    std::optional<std::string> report_currency{};
    std::filesystem::path folder{};  // the book's, from which its contracts' paths start
    bool has_curves = false;         // which give the currencies a use
    bool needs_vols = true;          // if not, a row's vol is not read, and it gets stand_in_vol
    unsigned threads = 1;            // for reading the rows
};

// Throws InputError for a flag whose value is not allowed.
BookOptions read_book_options(const Inputs& inputs, Diagnostics& diagnostics);

}  // namespace optmc::io
