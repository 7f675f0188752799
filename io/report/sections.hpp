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
#include "io/report/tables.hpp"
#include "optmc/result.hpp"

namespace optmc::io {

// A card at the top of the page, with the figure's error or interval below it.
NamedText key_figure(std::string name, const Figure& figure);

void add_tail_figures(const Tails& tails, std::vector<NamedText>& figures);

// " Valued on 2027-01-15. Amounts are in USD.", or as much of that as is known.
std::string date_and_currency(const Inputs& inputs, const Book& book);

// "all 1,000 paths", "the first 65,536 paths".
std::string share_of_run(std::size_t shown, std::uint64_t all, std::string_view noun);

// Even counts from about `least` to `most`, evenly spaced on a logarithmic axis.
std::vector<std::size_t> growing_counts(std::size_t least, std::size_t most);

// The mean of two or more independent values, and its standard error.
Estimate mean_of(std::span<const double> values);

void add_warnings(Page& page, std::span<const std::string> warnings);
void add_bad_rows(Page& page, const Book& book, Spelling spelling);
void add_unread_columns(Page& page, const Book& book);

// Shows the text of the trade's contract, if it has one.
void add_contract(Page& page, const Trade& trade);

// Shows each given field that can change a number, as it was typed. For the fields of `in_force`
// that were not given, it shows the default.
void add_inputs(Page& page, const Inputs& inputs, std::span<const Field> in_force);

// The settings of a simulation, for add_inputs.
std::vector<Field> simulation_fields(const Inputs& inputs);

// `digests` are shown after the hardware and the version.
void add_run(Page& page, const RunInfo& run, const std::vector<NamedText>& digests = {});

// A run that was stopped before its first path has no digests.
template <class Outcome>
std::vector<NamedText> digests_of(const Outcome& result) {
    if (result.paths == 0) return {};
    return {{"digest", format_digest(result.digest)},
            {"full digest", format_digest(result.full_digest)}};
}

}  // namespace optmc::io
