// Records where each position's terms came from, so that no input is ignored in silence.
#pragma once

#include <array>
#include <cstddef>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/books/row_terms.hpp"
#include "io/market/market.hpp"
#include "io/trades/assets.hpp"

namespace optmc::io {

// Where one position's terms came from.
struct Provenance {
    std::size_t line = 0;
    std::string_view id{};
    std::string_view underlying{};
    const RowTerms& row;
    const Terms& resolved;               // the row's terms, with the fallbacks filled in
    TermSet own{};                       // the terms that the row itself gave
    std::optional<TermSet> in_market{};  // the market file's terms, if it has a row
    bool maturities_differ = false;
    bool multiplier_assumed = false;  // nothing gave one to a contract with a broker's name

    // Only a trade has these.
    std::optional<TermSet> usable{};
    const Assets* assets = nullptr;
    std::span<const std::string> trade_flags{};  // the names of those that it took
    TermSet from_tables{};                       // these two are as in MarketUse
    TermSet flat{};
    std::vector<Field> unused_details{};  // of its row
};

class Audit {
public:
    Audit(const Sheet& sheet, const Market& market, const BookOptions& options)
        : sheet_(&sheet),
          market_(&market),
          options_(&options),
          has_symbols_(sheet.columns().find(symbol_role).has_value()) {}

    void add(const Provenance& position);
    void add(const Audit& later_rows);

    // Adds one warning for each kind of fault, however many rows have it.
    void report(const Book& book, Diagnostics& diagnostics) const;

private:
    void add_doubts(const Provenance& position, TermSet used);
    void report_rows(Diagnostics& diagnostics) const;
    void report_unused(Diagnostics& diagnostics) const;
    void report_unused_trade_flags(Diagnostics& diagnostics) const;

    const Sheet* sheet_;
    const Market* market_;
    const BookOptions* options_;
    bool has_symbols_;

    bool has_trades_ = false;  // whose lists may hold dates
    TermSet used_from_rows_;
    TermSet used_from_market_;
    TermSet used_from_flags_;
    std::set<std::string, std::less<>> used_trade_flags_;
    std::array<Occurrences, term_count> missing_{};
    std::array<Occurrences, term_count> unused_{};
    std::map<Field, Occurrences> flat_;
    std::map<Field, Occurrences> unused_details_;
    Occurrences not_in_market_;
    std::string first_not_in_market_;
    Occurrences maybe_american_;
    Occurrences unlisted_;
    Occurrences multiplier_assumed_;
    Occurrences maturities_differ_;
    Occurrences stock_with_strike_;
};

void warn_of_unused_flag(Field field, Diagnostics& diagnostics);

}  // namespace optmc::io
