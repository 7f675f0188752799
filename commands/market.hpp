// Reads the market that a request names: its own file, and its other tables.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "commands/request.hpp"
#include "io/market/market.hpp"

namespace optmc::commands {

// Gives the valuation date where neither a flag nor the market file does.
using OtherToday = std::function<std::optional<io::Date>()>;

// It is empty if the request has none. Throws InputError.
io::Market read_market(const Request& request, const io::BookOptions& options,
                       io::Diagnostics& diagnostics, const OtherToday& other_today = {});

// Warns of each table that a flag names, and that none of these underlyings or trades uses.
void warn_of_unused_tables(const Request& request, const io::Market& market,
                           std::span<const std::string> underlyings,
                           std::span<const std::shared_ptr<const io::DatedTrade>> trades,
                           io::Diagnostics& diagnostics);

// The paths of the tables that may be read from the market's folder, if it is one.
std::vector<std::string> market_folder_files(const Request& request);

}  // namespace optmc::commands
