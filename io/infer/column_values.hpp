// Tests of a column's values, which confirm or correct what its header suggests.
#pragma once

#include <cstddef>
#include <optional>

#include "io/infer/columns.hpp"

namespace optmc::io {

bool has_values(const Table& table, std::size_t column);
bool holds_occ_symbols(const Table& table, std::size_t column);

// True if some cell spells out "American" or "Bermudan".
bool holds_early_exercise(const Table& table, std::size_t column);

// True if some cell gives both, as "American Call" does.
bool holds_styles_and_types(const Table& table, std::size_t column);

// True if a column is headed delta, gamma or vega. Columns headed theta and rho are then Greeks
// too, and not Heston's parameters.
bool has_greeks(const Table& table);

// True if some cell has a word such as "short", "sold" or "STO".
bool mentions_a_sale(const Table& table, std::size_t column);

// Chooses among maturity, days and expiry: "maturity" may hold dates, and "Expiry (days)" does not.
// Any other role is returned unchanged.
Role by_kind_of_time(Role role, const Table& table, std::size_t column);

// Returns the role for which the column is a candidate, if any.
std::optional<Meaning> meaning_of_column(const Table& table, std::size_t column,
                                         const ColumnContext& context);

// Whether most of the column's values are of the kind that the role takes.
bool values_fit(Role role, const Table& table, std::size_t column);

// True for whole numbers under the header "Vol", which may be the traded volume.
bool may_be_volume(const Table& table, std::size_t column);

// Whether the header's unit, if any, is one that the role can be read in.
bool unit_fits(Role role, HeaderUnit unit);

}  // namespace optmc::io
