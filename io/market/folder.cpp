// Finds the tables in a market's folder.
#include "io/market/folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <vector>

#include "io/fields/values.hpp"
#include "io/tables/cells.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

std::vector<std::string> files_named(const std::string& folder, std::string_view name) {
    std::error_code error;
    std::vector<std::string> paths;
    for (std::filesystem::directory_iterator file{folder, error}, end; !error && file != end;
         file.increment(error)) {
        if (same_name(file->path().stem().string(), name)) paths.push_back(file->path().string());
    }
    if (error) {
        refuse(codes::unreadable, Field::market,
               fmt::format("cannot list {} ({})", in_quotes(folder), error.message()));
    }
    std::ranges::sort(paths);
    return paths;
}

// A workbook or a script may lie beside the table that was made from it.
bool is_text_table(const std::string& path) {
    return is_among(lower_case(std::filesystem::path{path}.extension().string()),
                    ".csv .tsv .txt .json .jsonl .ndjson");
}

}  // namespace

bool is_folder(const std::string& path) {
    std::error_code absent;
    return path != "-" && std::filesystem::is_directory(path, absent);
}

std::optional<std::string> table_in_folder(const std::string& folder, std::string_view name) {
    std::vector<std::string> paths = files_named(folder, name);
    if (std::ranges::any_of(paths, is_text_table)) std::erase_if(paths, std::not_fn(is_text_table));
    if (paths.size() > 1) {
        refuse(codes::ambiguous, Field::market,
               fmt::format("{} could each be the {}: keep one", quoted_list(paths), name));
    }
    return paths.empty() ? std::nullopt : std::optional{paths.front()};
}

}  // namespace optmc::io
