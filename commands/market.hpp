// Reads the market that a request names: its file or folder, and its correlations.
#pragma once

#include <string>
#include <vector>

#include "commands/request.hpp"
#include "io/market/market.hpp"

namespace optmc::commands {

// Whether a command takes the correlations in a market's folder.
enum class FolderCorrelations { read, passed_over };

// It is empty if the request has none. Throws InputError.
io::Market read_market(const Request& request, const io::BookOptions& options,
                       io::Diagnostics& diagnostics,
                       FolderCorrelations correlations = FolderCorrelations::read);

// The paths of the tables that may be read from the market's folder, if it is one.
std::vector<std::string> market_folder_files(const Request& request);

}  // namespace optmc::commands
