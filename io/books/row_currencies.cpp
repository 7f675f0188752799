// Finds each row's currency once for each underlying and cell, and converts it.
#include "io/books/row_currencies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "io/books/audit.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// What the rows with one underlying and one currency cell share.
struct SharedCurrency {
    std::uint32_t index = 0;
    bool overrules_market = false;
    std::optional<Diagnostic> fault{};
};

using ExchangeRates = std::map<std::string, ExchangeRate>;  // those found so far

// Throws InputError if the currency cannot be converted.
ExchangeRate rate_for_report(const FoundCurrency& found, const Book& book, const Market& market,
                             ExchangeRates& rates) {
    if (book.report_currency.empty()) return {};
    if (!found.conflict.empty()) refuse(codes::conflict, Field::currency, found.conflict);
    if (found.currency.empty()) {
        refuse(codes::missing, Field::currency,
               message("missing: {} needs it: give it in the book or the market file, or give {}",
                       mention(Field::report_currency), mention(Field::currency)));
    }
    if (!rates.contains(found.currency)) {
        rates.emplace(found.currency, exchange_rate(found.currency, book.report_currency, market));
    }
    return rates.at(found.currency);
}

SharedCurrency add_currency(const FoundCurrency& found, const Market& market, ExchangeRates& rates,
                            Book& book) {
    SharedCurrency shared{.overrules_market = !found.overruled.empty()};
    Currency currency{found.currency};
    try {
        currency.exchange = rate_for_report(found, book, market, rates);
    } catch (const InputError& error) {
        shared.fault = worded_for_row(error.diagnostic());
    }
    const auto known = std::ranges::find(book.currencies, currency.code, &Currency::code);
    shared.index = static_cast<std::uint32_t>(known - book.currencies.begin());
    if (known == book.currencies.end()) {
        book.currencies.push_back(currency);
    } else if (!shared.fault) {
        *known = currency;
    }
    return shared;
}

}  // namespace

RowCurrencies::RowCurrencies(const Sheet& sheet, const Market& market, const BookOptions& options)
    : sheet_(&sheet),
      market_(&market),
      options_(&options),
      column_(currency_column(sheet.table(), options)) {}

std::string_view RowCurrencies::stated_in(std::size_t row) const {
    const Table& table = sheet_->table();
    return column_ && table.has_value(row, *column_) ? table.cell(row, *column_).text : "";
}

FoundCurrency RowCurrencies::of(std::size_t row, std::string_view underlyings) const {
    const std::string_view stated = trim(stated_in(row));
    if (!is_spreadsheet_error(stated))
        return find_currency({stated, underlyings, options_->currency}, *market_);
    return {{},
            in_quotes(stated) + " is a spreadsheet's error: mend its formula, or put in a value"};
}

void RowCurrencies::add_to(Book& book, Diagnostics& diagnostics) const {
    if (options_->report_currency) book.report_currency = currency_code(*options_->report_currency);
    const bool matters = options_->report_currency || !market_->curves.empty();
    const auto is_pair = [](const std::string& name) { return currency_pair(name).has_value(); };
    if (!matters && !column_ && market_->currencies.empty() && options_->currency.empty() &&
        std::ranges::none_of(book.underlyings, is_pair)) {
        return;
    }
    std::map<std::pair<std::uint32_t, std::string>, SharedCurrency> known;
    ExchangeRates rates;
    bool takes_flag = false;
    const auto shared_by = [&](std::size_t row) -> const SharedCurrency& {
        const std::uint32_t underlying = book.entries[row].underlying;
        const auto [at, is_new] = known.try_emplace({underlying, std::string{stated_in(row)}});
        if (is_new) {
            const std::string& name = book.underlyings[underlying];
            at->second = add_currency(of(row, name), *market_, rates, book);
            takes_flag = takes_flag ||
                         find_currency({trim(stated_in(row)), name}, *market_).currency.empty();
        }
        return at->second;
    };
    Occurrences overruling;
    for (std::size_t row = 0; row < book.entries.size(); ++row) {
        const SharedCurrency& shared = shared_by(row);
        book.entries[row].currency = shared.index;
        if (matters && shared.overrules_market)
            overruling.add(book.entries[row].line, book.id(row));
    }
    if (options_->report_currency)
        book.refuse_rows([&](std::size_t row) { return shared_by(row).fault; });
    diagnostics.warn_at(
        overruling, codes::conflict, sheet_->table().about(role_of(Field::currency)),
        fmt::format("the currency is not the underlying's in {}: the row's is used, "
                    "and the underlying's price is taken to be in it",
                    market_->name));
    if (!options_->currency.empty() && !takes_flag)
        warn_of_unused_flag(Field::currency, diagnostics);
}

}  // namespace optmc::io
