// Makes trades of the rows of a book that need more than a position's terms.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/books/audit.hpp"
#include "io/books/trade_columns.hpp"
#include "io/trades/to_trade.hpp"

namespace optmc::io {

// What a row has of a trade, before the market and the flags have filled in its position.
struct RowTrade {
    TradeTerms terms{};
    const BookContract* contract = nullptr;
    std::optional<Assets> assets{};
    std::vector<std::string> flags_used{};
    FoundCurrency currency{};
};

class TradeRows {
public:
    // Throws InputError for a term's flag that no row's contract has. The arguments must outlive
    // this.
    TradeRows(const TradeColumns& columns, const Market& market, const BookOptions& options);

    // False if neither a row nor a flag has anything of a trade.
    [[nodiscard]] bool any() const;

    // The name under which a row's `underlyings` are reported, or nothing. It never throws.
    [[nodiscard]] std::optional<std::string> label(std::size_t row,
                                                   std::string_view underlying) const;

    // Null for a stock, and for a row that can only be a position. Throws InputError for a bad row.
    [[nodiscard]] std::unique_ptr<RowTrade> read(std::size_t row, const RowReader& rows,
                                                 const RowTerms& own) const;

    // `given` is from `read`. `terms` are its position's, and this gives them the contract's
    // payoff. It returns nothing if the row is only a position, and throws InputError for a bad
    // row.
    std::optional<Holding> finish(RowTrade* given, Terms& terms, Provenance& provenance) const;

    // Gives the book its market, and makes bad rows of the trades that the engine would refuse.
    // Throws InputError for a fault in the market as a whole.
    void validate(Book& book, std::span<const std::string> held, Diagnostics& diagnostics) const;

private:
    [[nodiscard]] bool takes_flags_underlyings(std::size_t row, std::string_view underlying) const;
    void take_flag(std::string_view name, RowTrade& row) const;
    void take_flags(RowTrade& row, Terms& terms, const Provenance& provenance) const;
    void drop_unused_details(RowTrade& row, const Terms& terms, Provenance& provenance) const;

    const TradeColumns* columns_;
    const Market* market_;
    const BookOptions* options_;
};

}  // namespace optmc::io
