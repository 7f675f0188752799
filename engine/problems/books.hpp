// What the problems of positions and of trades share: checks, costs and the traits of a book.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "engine/cpu/thread_pool.hpp"
#include "engine/problems/problem.hpp"
#include "optmc/position.hpp"

namespace optmc {

// Calls check(item) for each, and rethrows the InputError of the first bad one, with its index.
void check_each(std::size_t items, cpu::Threads threads,
                const std::function<void(std::size_t)>& check);

void require_sobol_dimensions(const Shape& shape);

// As Problem::path_cost.
double book_path_cost(const Shape& shape, std::uint64_t count, double drawing);

// Adds a trait unless every item's text is `usual`. It is a lone item's text, if that is short, or
// else a checksum of the whole column.
void add_trait(Identity& identity, std::string_view name, std::size_t items,
               const std::string& usual, const std::function<std::string(std::size_t)>& text_of);

// The identity of the positions' number and fields.
Identity identity_of(std::size_t items,
                     const std::function<const Position&(std::size_t)>& position);

}  // namespace optmc
