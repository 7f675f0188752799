// Reads cash dividends.
#include <fmt/format.h>

#include <map>

#include "io/market/currencies.hpp"
#include "io/market/market_table.hpp"
#include "io/market/tables.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

constexpr std::string_view amount_headers =
    "amount cashamount dividendamount cashdividend dividend dividends dps cash betrag";
constexpr std::string_view ex_date_headers =
    "exdate exdividenddate exdivdate exeffdate exdiv expiry";

void check_currency(const MarketTable& cells, std::size_t row, std::size_t column,
                    std::string_view underlying, const Market& market) {
    const std::string paid = currency_code(cells.text(row, column));
    const std::string own = find_currency({.underlyings = underlying}, market).currency;
    if (paid.empty() || own.empty() || paid == own) return;
    cells.refuse_value(row, column, fmt::format("amounts in {}, as the stock's price is", own));
}

}  // namespace

Table dividends_table(Source source, Diagnostics& diagnostics) {
    const std::string known = fmt::format("{} {} {} {} date datum", amount_headers, ex_date_headers,
                                          period_headers, name_headers);
    const auto knows = [&](auto header) { return is_among(key_before_unit(header), known); };
    return read_table(std::move(source), knows, diagnostics);
}

void add_dividends(const Table& table, const BookOptions& options, Market& market,
                   Diagnostics& diagnostics) {
    constexpr std::string_view layout = "the columns underlying, ex_date and amount";
    constexpr std::string_view cash =
        "cash for each share, 0 or more; a yield is the term dividend";
    MarketTable cells{table, Field::dividends, layout, options, market, diagnostics};
    const std::size_t amounts = cells.require(amount_headers, "an amount");
    cells.require_time(ex_date_headers);
    const auto names = cells.take_key(Field::underlying);
    const auto currencies = cells.take(currency_headers);
    market.dividend_names.file = table.name;
    std::vector<std::map<double, double>> by_time;
    Occurrences added;
    for (const std::size_t row : cells.rows()) {
        const std::size_t underlying = cells.underlying(row, names, market.dividend_names);
        by_time.resize(market.dividend_names.names.size());
        const double time = cells.time(row);
        if (time <= 0) continue;
        const Grid::Number amount = cells.number(row, amounts, cash);
        if (amount.percent || amount.value < 0) cells.refuse_value(row, amounts, cash);
        if (amount.value == 0) continue;
        if (currencies)
            check_currency(cells, row, *currencies, market.dividend_names.names[underlying],
                           market);
        if (by_time[underlying].contains(time)) added.add(table.line(row));
        by_time[underlying][time] += amount.value;
    }
    for (const auto& dividends : by_time) {
        std::vector<CashDividend>& list = market.dividends.emplace_back();
        for (const auto& [time, amount] : dividends) list.push_back({time, amount});
    }
    diagnostics.warn_at(added, codes::repeated, table.about(role_of(Field::dividends)),
                        "a second dividend on one ex-date is added to the first");
    cells.finish();
}

}  // namespace optmc::io
