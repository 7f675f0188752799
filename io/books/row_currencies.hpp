// The currency of each row of a book, and its exchange rate.
#pragma once

#include "io/books/sheet.hpp"
#include "io/market/currencies.hpp"

namespace optmc::io {

class RowCurrencies {
public:
    // The arguments must outlive this.
    RowCurrencies(const Sheet& sheet, const Market& market, const BookOptions& options);

    [[nodiscard]] FoundCurrency of(std::size_t row, std::string_view underlyings) const;

    // Gives each entry its currency. With a report currency, it makes a bad row of any that cannot
    // be converted.
    void add_to(Book& book, Diagnostics& diagnostics) const;

private:
    [[nodiscard]] std::string_view stated_in(std::size_t row) const;

    const Sheet* sheet_;
    const Market* market_;
    const BookOptions* options_;
    std::optional<std::size_t> column_;
};

}  // namespace optmc::io
