// A folder that holds the market's tables, each named after its flag: market.csv, correlations.csv.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace optmc::io {

bool is_folder(const std::string& path);

// The path of the folder's table of this name, in any case and with any extension. Throws
// InputError if the folder cannot be listed, or has two.
std::optional<std::string> table_in_folder(const std::string& folder, std::string_view name);

}  // namespace optmc::io
