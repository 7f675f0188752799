// The cells of a book that make its rows trades: contracts, their terms, and lists. They are taken
// out before the other columns are matched to fields, so a term wins over any alias of a field.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/books/row_contracts.hpp"
#include "io/market/market.hpp"

namespace optmc::io {

class TradeColumns {
public:
    // Throws InputError for a fault in a whole column. The arguments must outlive this.
    TradeColumns(const Table& table, const Market& market, const BookOptions& options);

    // True if no row has a contract, a list or a detail.
    [[nodiscard]] bool empty() const { return empty_; }
    [[nodiscard]] const RowContracts& contracts() const { return contracts_; }

    // The table without these cells. A column that has no other use loses its header too.
    [[nodiscard]] Table rest() const;

    // Notes the columns that are read, and warns of cells and columns that might have been.
    void report(Diagnostics& diagnostics) const;

    // Empty if the row has none. It never throws.
    [[nodiscard]] std::string_view underlyings(std::size_t row) const;

    // The row's own lists, by name. Throws InputError for a term that trades cannot have.
    [[nodiscard]] TradeTerms read(std::size_t row) const;

private:
    // Which rows read a column: all; those whose payoff may have dates; those with a contract; and
    // those with a contract or a list of dates.
    enum class Readers { all, dated, contracts, paths };

    struct Use {
        std::string name;
        std::size_t column;
        bool has_dates = false;
        Readers readers = Readers::all;
        std::string_view refusal{};  // why a value there cannot be priced
    };

    void find_uses();
    [[nodiscard]] std::vector<Use> uses_of(const Contract& contract) const;
    [[nodiscard]] bool may_end_early(std::size_t row) const;
    [[nodiscard]] bool may_have_dates(std::size_t row) const;
    [[nodiscard]] bool reads(std::size_t row, const Use& use) const;
    [[nodiscard]] std::vector<const Use*> uses_in(std::size_t row) const;
    [[nodiscard]] bool takes(std::size_t row, std::size_t column) const;
    [[nodiscard]] bool has_another_use(std::size_t column) const;
    [[nodiscard]] CellStyle style_of(const Use& use, const Conventions& conventions) const;
    void warn_of_lookalikes(Diagnostics& diagnostics) const;

    const Table* table_;
    const Market* market_;
    const BookOptions* options_;
    RowContracts contracts_;
    std::optional<std::size_t> underlyings_;
    std::optional<std::size_t> dates_;
    std::vector<std::size_t> exercises_;  // the columns that may give a row's exercise
    std::vector<Use> field_uses_;
    std::vector<std::vector<Use>> term_uses_;  // by contract
    std::map<std::size_t, Use> taken_;         // the columns that some row reads
    std::map<std::size_t, CellStyle> styles_;
    bool empty_ = true;
};

}  // namespace optmc::io
