// Reads the market's curves, dividends, vols, holidays and fixings. docs/market-files.md has their
// layouts. A table may serve many positions, so its first fault throws InputError.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "io/market/market.hpp"

namespace optmc::io {

// Each finds its table in a file.
Table curves_table(Source source, Diagnostics& diagnostics);
Table dividends_table(Source source, Diagnostics& diagnostics);
Table vols_table(Source source, Diagnostics& diagnostics);
Table holidays_table(Source source, Diagnostics& diagnostics);

// Each adds its table to a market that has its own file and `today` already.
void add_curves(const Table& table, const BookOptions& options, Market& market,
                Diagnostics& diagnostics);
void add_dividends(const Table& table, const BookOptions& options, Market& market,
                   Diagnostics& diagnostics);
void add_vols(const Table& table, const BookOptions& options, Market& market,
              Diagnostics& diagnostics);
void add_holidays(const Table& table, const BookOptions& options, Market& market,
                  Diagnostics& diagnostics);

// `held` are all the underlyings of a book or a trade, and one may be empty. This throws InputError
// if it is unclear whose the dividends or vols are, or if a name there is nearly one of `held`.
void refuse_unmatched_names(std::span<const std::string> held, const Market& market);

// The same, with a warning for a name there that may be a misspelling.
void check_table_names(std::span<const std::string> held, const Market& market,
                       Diagnostics& diagnostics);

using FixingsByName = std::map<std::string, std::vector<Fixing>, std::less<>>;

// The closes up to today of those among `held` that the market's table has, by Market::key_of_name.
FixingsByName read_fixings(std::span<const std::string> held, const Market& market,
                           StatedConventions stated, Diagnostics& diagnostics);

}  // namespace optmc::io
