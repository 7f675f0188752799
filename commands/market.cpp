// Finds each table of the market in memory, in its own file, or in the market's folder or workbook.
#include "commands/market.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <utility>

#include "io/books/audit.hpp"
#include "io/market/correlations.hpp"
#include "io/market/folder.hpp"
#include "io/market/tables.hpp"
#include "io/tables/read_lines.hpp"
#include "io/text/text.hpp"
#include "io/trades/assets.hpp"

namespace optmc::commands {
namespace {

using io::Field;

constexpr std::array other_tables{Field::curves,  Field::dividends, Field::vols,
                                  Field::fixings, Field::holidays,  Field::correlations};

std::optional<std::string> market_folder(const Request& request) {
    if (!request.columns(Field::market).empty()) return std::nullopt;
    const auto name = io::read_file_name(request.inputs(), Field::market);
    return name && io::is_folder(*name) ? name : std::nullopt;
}

// What `market` names: a folder, a workbook, or the market's own table alone.
class MarketPlace {
public:
    explicit MarketPlace(const Request& request) : folder_(market_folder(request)) {
        if (folder_ || !request.inputs().has(Field::market) ||
            !request.columns(Field::market).empty())
            return;
        file_ = request.load_file(Field::market);
        sheets_ = io::sheet_names(file_);
    }

    // The path of the file, or the name of the sheet, that is called so.
    [[nodiscard]] std::optional<std::string> find(std::string_view name) const {
        if (folder_) return io::table_in_folder(*folder_, name);
        const auto sheet = std::ranges::find(sheets_, io::key_of(name), io::key_of);
        return sheet == sheets_.end() ? std::nullopt : std::optional{*sheet};
    }
    [[nodiscard]] std::optional<std::string> find(Field table) const {
        return find(io::role_of(table));
    }

    // For messages. `found` is from `find`.
    [[nodiscard]] std::string label(const std::string& found) const {
        return io::printable(folder_ ? found : fmt::format("{}[{}]", file_.name, found));
    }

    [[nodiscard]] std::optional<io::Source> load(Field table) const {
        const auto found = find(table);
        if (!found) return std::nullopt;
        io::Source source = folder_ ? io::load_source(*found) : file_;
        source.table = io::role_of(table);
        if (!folder_) source.sheet = found;
        return source;
    }

    // A folder or a workbook that has other tables may do without one.
    [[nodiscard]] std::optional<io::Source> load_own_table() const {
        if (file_.sheet) return file_;
        if (auto source = load(Field::market)) return source;
        if (std::ranges::any_of(other_tables,
                                [&](Field table) { return find(table).has_value(); })) {
            return std::nullopt;
        }
        if (!folder_) return file_;
        io::refuse(io::codes::missing, Field::market,
                   fmt::format("the folder {} has no market.csv: add one, with a row for each "
                               "underlying",
                               io::in_quotes(*folder_)));
    }

private:
    std::optional<std::string> folder_;
    io::Source file_;
    std::vector<std::string> sheets_;
};

class MarketReader {
public:
    MarketReader(const Request& request, const io::BookOptions& options,
                 io::Diagnostics& diagnostics)
        : request_(&request), options_(&options), diagnostics_(&diagnostics), place_(request) {}

    io::Market read(const OtherToday& other_today) {
        read_own_table();
        warn_of_misnamed_tables();
        add_correlations();
        find_today(other_today);
        add(Field::curves, io::curves_table, io::add_curves);
        add(Field::dividends, io::dividends_table, io::add_dividends);
        add(Field::vols, io::vols_table, io::add_vols);
        add(Field::holidays, io::holidays_table, io::add_holidays);
        if (auto fixings = table_of(Field::fixings, io::read_lines)) {
            market_.fixings = std::make_shared<const io::Table>(std::move(*fixings));
            market_.fixings_column = request_->inputs().text(Field::history_column);
        }
        return std::move(market_);
    }

private:
    using Finder = io::Table (*)(io::Source, io::Diagnostics&);
    using Adder = void (*)(const io::Table&, const io::BookOptions&, io::Market&, io::Diagnostics&);

    [[nodiscard]] bool has_table(Field table) const {
        return request_->inputs().has(table) || place_.find(table);
    }

    void warn_of_misnamed_tables() const {
        for (const auto& [table, names] :
             {std::pair{Field::curves, "curve rates"}, std::pair{Field::dividends, "dividend divs"},
              std::pair{Field::vols, "vol surface surfaces"},
              std::pair{Field::holidays, "holiday"}}) {
            for (const std::string_view name : io::split(names, ' ')) {
                const auto found = has_table(table) ? std::nullopt : place_.find(name);
                if (!found) continue;
                const std::string file = place_.label(*found);
                diagnostics_->warn(
                    io::codes::unused, {.file = file, .field = io::role_of(table)},
                    fmt::format("not read: if it has the {0}, name it {0}", io::role_of(table)));
            }
        }
    }

    void read_own_table() {
        io::BookOptions options = *options_;
        options.has_curves = has_table(Field::curves);
        if (auto table = request_->table_in_memory(Field::market)) {
            market_ = io::read_market(std::move(*table), options, *diagnostics_);
        } else if (request_->inputs().has(Field::market)) {
            auto source = place_.load_own_table();
            if (source) market_ = io::read_market(std::move(*source), options, *diagnostics_);
        }
    }

    void warn_of_replaced(Field table, Field flag) const {
        const auto found = place_.find(table);
        std::error_code ignored;
        if (!found || std::filesystem::equivalent(
                          *found, request_->inputs().text(flag).value_or(""), ignored))
            return;
        const std::string file = place_.label(*found);
        diagnostics_->warn(io::codes::unused, {.file = file, .field = io::role_of(flag)},
                           io::message("not read, as {} takes its place", io::mention(flag)));
    }

    // It gives nothing for a table in memory, and for one that is nowhere.
    [[nodiscard]] std::optional<io::Source> source_of(Field table) const {
        if (!request_->inputs().has(table)) return place_.load(table);
        warn_of_replaced(table, table);
        if (!request_->columns(table).empty()) return std::nullopt;
        return request_->load_file(table);
    }

    [[nodiscard]] std::optional<io::Table> table_of(Field table, Finder finder) const {
        auto source = source_of(table);
        if (source) return finder(std::move(*source), *diagnostics_);
        return request_->table_in_memory(table);
    }

    void add(Field table, Finder finder, Adder adder) {
        if (const auto rows = table_of(table, finder))
            adder(*rows, *options_, market_, *diagnostics_);
    }

    void add_correlations() {
        if (const auto pairs = request_->inputs().get<io::Annual>(Field::correlation)) {
            market_.correlation = pairs->fraction;
            warn_of_replaced(Field::correlations, Field::correlation);
        } else if (auto source = source_of(Field::correlations)) {
            io::add_correlations(std::move(*source), options_->conventions, market_, *diagnostics_);
        } else if (const auto table = request_->table_in_memory(Field::correlations)) {
            io::add_correlations(*table, options_->conventions, market_, *diagnostics_);
        }
    }

    void find_today(const OtherToday& other_today) {
        market_.today = options_->terms.get<io::Date>(Field::valuation_date);
        for (const auto& row : market_.underlyings) {
            if (!market_.today) market_.today = row.second.get<io::Date>(Field::valuation_date);
        }
        const bool may_need_it = has_table(Field::curves) || has_table(Field::dividends) ||
                                 has_table(Field::vols) || has_table(Field::fixings);
        if (!market_.today && may_need_it && other_today) market_.today = other_today();
    }

    const Request* request_;
    const io::BookOptions* options_;
    io::Diagnostics* diagnostics_;
    MarketPlace place_;
    io::Market market_;
};

}  // namespace

io::Market read_market(const Request& request, const io::BookOptions& options,
                       io::Diagnostics& diagnostics, const OtherToday& other_today) {
    const io::Inputs& inputs = request.inputs();
    if (inputs.has(Field::correlations) && inputs.has(Field::correlation)) {
        io::refuse(io::codes::conflict, Field::correlation,
                   io::message("cannot be given with {}: use one of them",
                               io::mention(Field::correlations)));
    }
    return MarketReader{request, options, diagnostics}.read(other_today);
}

void warn_of_unused_tables(const Request& request, const io::Market& market,
                           std::span<const std::string> underlyings,
                           std::span<const std::shared_ptr<const io::DatedTrade>> trades,
                           io::Diagnostics& diagnostics) {
    const auto is_used = [&](Field table) {
        if (table == Field::dividends) {
            return std::ranges::any_of(
                io::single_names(underlyings, market), [&](const std::string& name) {
                    return market.number_in(market.dividend_names, name).has_value();
                });
        }
        return std::ranges::any_of(trades, [&](const auto& trade) {
            return trade && std::ranges::count(trade->tables, table) > 0;
        });
    };
    for (const Field table : other_tables) {
        if (table != Field::correlations && request.inputs().has(table) && !is_used(table)) {
            io::warn_of_unused_flag(table, diagnostics);
        }
    }
    if (request.inputs().has(Field::history_column) && !market.fixings &&
        !request.inputs().has(Field::history)) {
        io::warn_of_unused_flag(Field::history_column, diagnostics);
    }
}

std::vector<std::string> market_folder_files(const Request& request) {
    std::vector<std::string> paths;
    const auto folder = market_folder(request);
    const auto add = [&](Field table) {
        const auto path = folder ? io::table_in_folder(*folder, io::role_of(table)) : std::nullopt;
        if (path) paths.push_back(*path);
    };
    add(Field::market);
    std::ranges::for_each(other_tables, add);
    return paths;
}

}  // namespace optmc::commands
