// What the reports of all the commands have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/books/book.hpp"
#include "io/fields/inputs.hpp"
#include "io/report/charts.hpp"
#include "io/report/page.hpp"
#include "optmc/result.hpp"

namespace optmc::io {

// "call 100", "barrier put 95", "lookback call".
std::string contract_name(const Position& position);

// A figure to the digits that its error supports, with the error as its remark.
NamedText key_figure(std::string name, double value, std::optional<double> std_error);

void add_tail_figures(std::span<const Tail> tails, std::vector<NamedText>& figures);

// "all 1,000 paths", "the first 65,536 paths".
std::string share_of_run(std::size_t shown, std::uint64_t all, std::string_view noun);

// Even counts from about `least` to `most`, evenly spaced on a logarithmic axis.
std::vector<std::size_t> growing_counts(std::size_t least, std::size_t most);

// The mean of independent values, and its standard error. There are two or more.
Estimate mean_of(std::span<const double> values);

void add_warnings(Page& page, std::span<const std::string> warnings);
void add_bad_rows(Page& page, const Book& book);

// Each field that was given and can change a number, as it was typed, and the default of each of
// `in_force` that was not.
void add_inputs(Page& page, const Inputs& inputs, std::span<const Field> in_force);

// The settings of a simulation, for add_inputs.
std::vector<Field> simulation_fields(const Inputs& inputs);

void add_run(Page& page, const RunInfo& run, std::optional<std::uint64_t> digest);

}  // namespace optmc::io
