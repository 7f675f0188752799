// A book of positions as it was read. It is stored compactly, as it may have millions of rows.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/books/packed_positions.hpp"
#include "io/fields/terms.hpp"
#include "optmc/diagnostic.hpp"
#include "optmc/position.hpp"

namespace optmc::io {

struct Stock {
    double spot = 0;
    double quantity = 1;
    double multiplier = 1;
    std::optional<double> premium{};
};

// One row of the file.
struct Entry {
    enum class Kind : std::uint8_t { option, stock, bad };

    std::size_t line = 0;
    std::size_t id_end = 0;        // where its id ends in Book::ids
    std::uint32_t underlying = 0;  // an index into Book::underlyings
    std::uint32_t index = 0;       // into Book::options, stocks or errors, according to `kind`
    std::optional<double> days{};
    std::optional<Dates> dates{};
    Kind kind = Kind::bad;
    std::uint8_t error_count = 0;
    std::uint32_t currency = 0;  // an index into Book::currencies
};

// The cells, as text, of the columns that `by` and `keep_columns` name.
struct KeptColumns {
    std::vector<std::string> headers{};  // as the book spells them
    std::vector<std::size_t> by{};       // indices into `headers`, in the order of `by`
    std::vector<std::size_t> copied{};   // the same for `keep_columns`
    std::string text{};                  // every cell, by entry and then header, with no separator
    std::vector<std::size_t> ends{};     // where each ends in `text`

    [[nodiscard]] std::string_view cell(std::size_t entry, std::size_t header) const;
};

// One unit of a currency in another.
struct ExchangeRate {
    double rate = 1;
    std::string pair{};  // the market's row whose spot gives it; empty if it needs none
    double by_spot = 0;  // its derivative by that spot
};

struct Currency {
    std::string code{};       // empty if it is not known
    ExchangeRate exchange{};  // into the report's currency, if there is one
};

struct Book {
    std::string name{};  // the file's name
    std::vector<Entry> entries{};
    PackedPositions options{};  // validated
    // Empty if no row is a trade. Else one for each of `options`, and null for a plain position.
    std::vector<std::shared_ptr<const DatedTrade>> trades{};
    std::shared_ptr<const MarketData> market{};  // of the trades; null if there are none
    std::vector<Stock> stocks{};
    std::vector<Diagnostic> errors{};
    std::vector<std::string> underlyings{};       // in order of appearance; one may be empty
    std::vector<std::string> market_spellings{};  // the same, as the market file has them
    std::string ids{};                            // every row's id, joined with no separator
    std::vector<std::string> unread_columns{};    // by header
    std::vector<std::string> unread_market_columns{};
    std::vector<std::string> contract_files{};     // the paths that its cells name
    std::vector<Contract> contracts{};             // of those that have no fault
    std::vector<Currency> currencies{Currency{}};  // the first is the unknown one
    std::string report_currency{};                 // empty unless values are to be converted
    KeptColumns kept{};

    // The currency of the row's price. A pair's is its second.
    [[nodiscard]] std::string_view currency(std::size_t entry) const {
        return currencies[entries[entry].currency].code;
    }
    [[nodiscard]] double exchange_rate(std::size_t entry) const {
        return currencies[entries[entry].currency].exchange.rate;
    }

    [[nodiscard]] std::string_view id(std::size_t entry) const;
    [[nodiscard]] std::span<const Diagnostic> errors_of(const Entry& entry) const;
    [[nodiscard]] std::size_t bad_rows() const {
        return entries.size() - options.size() - stocks.size();
    }

    // For a stock, only the spot, quantity, multiplier and premium are set. For a bad row, nothing
    // is.
    [[nodiscard]] Position position(std::size_t entry) const;
    [[nodiscard]] Holding holding(std::size_t entry) const;

    // Null unless the row is a trade.
    [[nodiscard]] const DatedTrade* trade(std::size_t entry) const;

    // Asks about each good row in turn, and makes a bad row of any that has a fault. The fault is
    // given the row's place and id.
    void refuse_rows(const std::function<std::optional<Diagnostic>(std::size_t entry)>& fault_of);
};

// Puts into the message of the engine's error its place in a contract, or else its field.
Diagnostic worded_for_row(Diagnostic fault);

}  // namespace optmc::io
