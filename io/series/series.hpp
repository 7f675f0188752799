// A series is one column's values on some rows: on all of them in a wide table, and on those with
// one name in a long table.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/series/dated_columns.hpp"

namespace optmc::io {

struct Series {
    std::size_t column = 0;
    std::size_t dated_by = 0;
    std::shared_ptr<const std::vector<std::size_t>> rows{};
    std::string title{};  // for messages: "Close ACME"
    Labels labels{};
    std::vector<std::string> hints{};
    bool is_bare = false;  // its header is one name and nothing else
    std::string wanted{};  // the name that it was chosen for
};

// A history needs every name, and is best adjusted for splits and dividends. Fixings need only some
// names, and are the prices as they closed. Implied vols need one name at least.
enum class SeriesUse { history, fixings, vols };

// For vols, all the names are wanted as they are, and then again with each of some endings.
inline constexpr std::size_t vol_spellings = 3;

std::vector<Series> list_series(const Table& table, const DatedRows& found,
                                std::span<const DatedColumn> columns, const LabelReader& reader);

// Prices with no name are taken for `name`. This warns if a title, a column of words or the file's
// name suggests another stock, and throws InputError if a title surely does.
void check_nameless(const Table& table, const Series& series, const std::string& name,
                    Diagnostics& diagnostics);

// Warns if a column that was passed over may be a better price than one of those picked.
void warn_of_rivals(const Table& table, std::span<const Series> all, std::span<const Series> picked,
                    Diagnostics& diagnostics);

// Gives the series of prices for each wanted name, or throws InputError. One empty name stands for
// the table's only one. `chosen` is the user's label for the prices, which `reader` was given too.
std::vector<Series> choose_series(const Table& table, std::span<const Series> all,
                                  std::span<const std::string> wanted,
                                  const std::optional<std::string>& chosen, SeriesUse use,
                                  Diagnostics& diagnostics);

}  // namespace optmc::io
