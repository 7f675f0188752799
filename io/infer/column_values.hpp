// Headers mislead. This weighs what one column's header says against the values under it.
#pragma once

#include <cstddef>
#include <optional>

#include "io/infer/columns.hpp"

namespace optmc::io {

bool has_values(const Table& table, std::size_t column);
bool holds_occ_symbols(const Table& table, std::size_t column);

// Some cell says, in full, that its option is not European.
bool holds_early_exercise(const Table& table, std::size_t column);

// Some cell names a payoff other than the vanilla.
bool mentions_an_exotic(const Table& table, std::size_t column);

// A column is headed delta, gamma or vega: theta and rho are then Greeks too, and not Heston's.
bool has_greeks(const Table& table);

// Some cell has a word such as "short" or "sold".
bool mentions_a_sale(const Table& table, std::size_t column);

// Nothing but buys and sales, and some sales.
bool holds_sides(const Table& table, std::size_t column);

// "maturity" may hold dates, and "Expiry (days)" does not.
Role by_kind_of_time(Role role, const Table& table, std::size_t column);

// The role that the column claims, if any.
std::optional<Meaning> meaning_of_column(const Table& table, std::size_t column,
                                         const ColumnContext& context);

// Whether most of the column's values are of the kind that the role takes.
bool values_fit(Role role, const Table& table, std::size_t column);

// Whole numbers under "Vol".
bool may_be_volume(const Table& table, std::size_t column);

// Whether the header's unit, if any, is one that the role can be read in.
bool unit_fits(Role role, HeaderUnit unit);

}  // namespace optmc::io
