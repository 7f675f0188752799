// Finds each table of the market in memory, in its own file or in the market's folder.
#include "commands/market.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/market/correlations.hpp"
#include "io/market/folder.hpp"
#include "io/text/text.hpp"

namespace optmc::commands {
namespace {

using io::Field;

std::optional<std::string> market_folder(const Request& request) {
    if (!request.columns(Field::market).empty()) return std::nullopt;
    const auto name = io::read_file_name(request.inputs(), Field::market);
    return name && io::is_folder(*name) ? name : std::nullopt;
}

io::Market read_underlyings(const Request& request, const io::BookOptions& options,
                            io::Diagnostics& diagnostics) {
    const auto read = [&](auto table) {
        return io::read_market(std::move(table), options, diagnostics);
    };
    if (!request.inputs().has(Field::market)) return {};
    const auto folder = market_folder(request);
    if (!folder) return request.read_table(Field::market, read);
    io::check_unread_tables(*folder, diagnostics);
    const auto path = io::table_in_folder(*folder, io::info(Field::market).name);
    if (!path) {
        io::refuse(io::codes::missing, Field::market,
                   fmt::format("the folder {} has no market.csv: add one, with a row for each "
                               "underlying",
                               io::in_quotes(*folder)));
    }
    return read(io::load_source(*path));
}

}  // namespace

io::Market read_market(const Request& request, const io::BookOptions& options,
                       io::Diagnostics& diagnostics, FolderCorrelations correlations) {
    const io::Inputs& inputs = request.inputs();
    if (inputs.has(Field::correlations) && inputs.has(Field::correlation)) {
        io::refuse(io::codes::conflict, Field::correlation,
                   io::message("cannot be given with {}: use one of them",
                               io::mention(Field::correlations)));
    }
    io::Market market = read_underlyings(request, options, diagnostics);
    const auto add = [&](auto table) {
        io::add_correlations(std::move(table), options.conventions, market, diagnostics);
    };
    if (inputs.has(Field::correlations)) request.read_table(Field::correlations, add);
    if (const auto pairs = inputs.get<io::Annual>(Field::correlation)) {
        market.correlation = pairs->fraction;
    }
    const auto folder = market_folder(request);
    const auto path = folder && correlations == FolderCorrelations::read
                          ? io::table_in_folder(*folder, io::info(Field::correlations).name)
                          : std::nullopt;
    if (!path) return market;
    if (!market.correlation && !inputs.has(Field::correlations)) {
        add(io::load_source(*path));
        return market;
    }
    const Field flag = market.correlation ? Field::correlation : Field::correlations;
    const std::string file = io::printable(*path);
    diagnostics.warn(io::codes::unused, {.file = file, .field = io::info(flag).name},
                     io::message("not read, as {} takes its place", io::mention(flag)));
    return market;
}

std::vector<std::string> market_folder_files(const Request& request) {
    std::vector<std::string> paths;
    const auto folder = market_folder(request);
    for (const Field field : {Field::market, Field::correlations}) {
        const auto path =
            folder ? io::table_in_folder(*folder, io::info(field).name) : std::nullopt;
        if (path) paths.push_back(*path);
    }
    return paths;
}

}  // namespace optmc::commands
