// The column of a book whose cells are whole contracts.
#pragma once

#include <optional>
#include <string_view>

#include "io/books/contract_name.hpp"
#include "io/books/options.hpp"
#include "io/infer/columns.hpp"

namespace optmc::io {

class ContractColumn {
public:
    // Reads OCC symbols alone.
    ContractColumn() = default;

    // Reads brokers' names too, if the other columns do not give a whole contract or --column names
    // the symbol; so a description never overrules them. It may give a column the roles of symbol
    // and id. Throws InputError if the names' dates have two readings.
    ContractColumn(const Table& table, const BookOptions& options, Columns& columns);

    [[nodiscard]] std::optional<ContractName> read(std::string_view cell) const {
        return has_names_ ? parse_contract_name(cell) : parse_occ_contract(cell);
    }

    [[nodiscard]] bool has_names() const { return has_names_; }
    [[nodiscard]] DateOrder date_order() const { return order_; }

private:
    bool has_names_ = false;
    DateOrder order_ = DateOrder::mdy;
};

}  // namespace optmc::io
