// Reads vol quotes, in a list or in a grid.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "io/market/market_table.hpp"
#include "io/market/tables.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr std::string_view vols_layout =
    "the columns underlying, expiry, strike or moneyness, and vol; or a grid of expiries by "
    "strikes";
constexpr std::string_view vol_headers =
    "vol impliedvol impliedvolatility iv volatility ivol implvol midvol midiv markiv sigma "
    "volatilit\u00e4t";
constexpr std::string_view strike_headers = "strike strikeprice k strikes basispreis";
constexpr std::string_view level_headers = "strike strikeprice k strikes basispreis moneyness";
constexpr std::string_view expiry_headers =
    "expiry expiration expirydate expirationdate expdate maturitydate expiries verfall";

// Vendors write 0 or 0.00001 where they have no quote. Even a pegged currency's vol is above this.
constexpr double least_quoted_vol = 0.001;

// The quotes that were left out for one reason.
struct LeftOut {
    Occurrences lines;
    std::vector<std::string> named;
    std::size_t count = 0;
    std::size_t last_line = 0;  // a grid has many quotes on one line

    void warn(const Table& table, std::string_view why, Diagnostics& diagnostics) const {
        const std::size_t more = count - named.size();
        diagnostics.warn_at(lines, codes::skipped_lines, table.about(role_of(Field::vols)),
                            fmt::format("left out, {}: {}{}", why, fmt::join(named, "; "),
                                        more > 0 ? "; and " + with_commas(more) + " more" : ""));
    }
};

struct Quotes {
    std::map<std::pair<double, double>, VolQuote> by_place;  // by time and strike
    StrikeUnit unit = StrikeUnit::price;
};

class VolsReader {
public:
    VolsReader(const Table& table, const BookOptions& options, Market& market,
               Diagnostics& diagnostics)
        : table_(&table),
          market_(&market),
          cells_(table, Field::vols, vols_layout, options, market, diagnostics),
          unit_(options.vol_unit),
          vols_(cells_.require(vol_headers, "a vol")),
          strikes_(cells_.require(level_headers, "a strike or a moneyness")),
          is_moneyness_(!column_among(table, strike_headers)),
          names_(cells_.take_key(Field::underlying)) {
        cells_.require_time(expiry_headers);
        cells_.keep_today();
    }

    void read(Diagnostics& diagnostics) {
        market_->surface_names.file = table_->name;
        for (const std::size_t row : cells_.rows()) add_quote(row);
        for (const auto& [by_place, unit] : quotes_) {
            std::vector<VolQuote> list;
            list.reserve(by_place.size());
            for (const auto& quote : by_place) list.push_back(quote.second);
            std::optional<VolSurface>& surface = market_->surfaces.emplace_back();
            if (!list.empty()) surface.emplace(std::move(list), unit, table_->name);
        }
        gaps_.warn(*table_, "having no vol", diagnostics);
        placeholders_.warn(*table_, "as a vol under 0.1% is a placeholder", diagnostics);
        expired_.warn(*table_, "not being after the valuation date", diagnostics);
        if (std::ranges::none_of(market_->surfaces, &std::optional<VolSurface>::has_value)) {
            table_->refuse(codes::missing, "it has no quote that can be used",
                           role_of(Field::vols));
        }
        cells_.finish();
    }

private:
    void leave_out(std::size_t row, LeftOut& kind) const {
        constexpr std::size_t most_named = 5;
        const std::size_t line = table_->line(row);
        if (std::exchange(kind.last_line, line) != line) kind.lines.add(line);
        if (++kind.count > most_named) return;
        kind.named.push_back(printable(
            fmt::format("{}{}{} at {}", names_ ? cells_.text(row, *names_) : "", names_ ? " " : "",
                        cells_.time_text(row), cells_.text(row, strikes_))));
    }

    void add_quote(std::size_t row) {
        const std::size_t underlying = cells_.underlying(row, names_, market_->surface_names);
        quotes_.resize(market_->surface_names.names.size());
        const double time = cells_.time(row);
        if (time <= 0) return leave_out(row, expired_);
        if (cells_.is_gap(row, vols_)) return leave_out(row, gaps_);
        const double vol = cells_.annual(row, vols_, Field::vol, unit_);
        if (vol < least_quoted_vol) return leave_out(row, placeholders_);

        const std::string_view words = is_moneyness_
                                           ? "the strike over the spot, such as 0.9 or 90%"
                                           : "a strike above 0, or a percentage of the spot";
        const Grid::Number strike = cells_.number(row, strikes_, words);
        if (strike.value <= 0 || (is_moneyness_ && strike.value > 20)) {
            cells_.refuse_value(row, strikes_, words);
        }
        Quotes& quotes = quotes_[underlying];
        const StrikeUnit unit =
            is_moneyness_ || strike.percent ? StrikeUnit::moneyness : StrikeUnit::price;
        if (!quotes.by_place.empty() && unit != quotes.unit) {
            cells_.refuse_value(
                row, strikes_, "prices for all of an underlying's strikes, or percentages for all");
        }
        quotes.unit = unit;
        const VolQuote quote{time, strike.value, vol, table_->line(row)};
        const VolQuote& known =
            quotes.by_place.try_emplace({time, strike.value}, quote).first->second;
        if (known.vol == vol) return;
        cells_.refuse(codes::repeated, row, vols_,
                      fmt::format("line {} has another vol for {} at {}: keep one, such as that of "
                                  "the option that is out of the money",
                                  known.line, in_quotes(cells_.time_text(row)),
                                  in_quotes(cells_.text(row, strikes_))));
    }

    const Table* table_;
    Market* market_;
    MarketTable cells_;
    std::optional<Unit> unit_;
    std::size_t vols_;
    std::size_t strikes_;
    bool is_moneyness_;
    std::optional<std::size_t> names_;
    std::vector<Quotes> quotes_;  // by underlying
    LeftOut gaps_;
    LeftOut placeholders_;
    LeftOut expired_;
};

bool is_axis_label(std::string_view header) {
    return is_date_or_tenor(header) || is_number(header);
}

// Gives nothing unless the table is a grid. Its corner may be empty, or say "strike / expiry".
std::optional<Table> list_of_grid(const Table& table) {
    if (column_among(table, vol_headers) && column_among(table, level_headers)) return std::nullopt;
    const auto names = column_among(table, name_headers);
    std::vector<std::size_t> across;
    std::vector<std::size_t> others;
    for (std::size_t column = 0; column < table.headers.size(); ++column) {
        (is_axis_label(table.headers[column]) ? across : others).push_back(column);
    }
    const auto corner = std::ranges::find_if(others, [&](auto column) { return column != names; });
    if (across.empty() || corner == others.end()) return std::nullopt;
    const bool has_levels = column_among(table, level_headers).has_value();
    const bool has_times =
        !has_levels &&
        column_among(table, fmt::format("{} {} date datum", expiry_headers, period_headers));
    const bool times_across =
        has_levels || (!has_times && !is_number(table.headers[across.front()]));
    const std::string title = key_of(table.headers[*corner]);
    const std::string level = title.find("moneyness") == std::string::npos ? "strike" : "moneyness";
    Table list = unpivoted(table, across, times_across ? "maturity" : level, "vol");
    if (!has_levels && !has_times) {
        list.headers[corner - others.begin()] = times_across ? level : "expiry";
    }
    return list;
}

}  // namespace

// A row of numbers is no header unless numbers count as known, and then a title may pass for one.
Table vols_table(Source source, Diagnostics& diagnostics) {
    const std::string known = fmt::format("{} {} {} {} {} date", vol_headers, level_headers,
                                          expiry_headers, period_headers, name_headers);
    const auto is_word = [&](std::string_view header) {
        return is_among(key_before_unit(header), known);
    };
    Diagnostics of_list = diagnostics;
    Table list = read_table(source, is_word, of_list);
    if (column_among(list, vol_headers) && column_among(list, level_headers)) {
        diagnostics = std::move(of_list);
        return list;
    }
    const auto knows = [&](auto header) { return is_word(header) || is_axis_label(header); };
    return read_table(std::move(source), knows, diagnostics);
}

void add_vols(const Table& table, const BookOptions& options, Market& market,
              Diagnostics& diagnostics) {
    const std::optional<Table> list = list_of_grid(table);
    VolsReader{list ? *list : table, options, market, diagnostics}.read(diagnostics);
}

}  // namespace optmc::io
