// A book's risk as JSON and as CSV, and its scenarios as CSV. Numbers read back to the same bits.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "io/output/risk_outcome.hpp"
#include "io/text/text.hpp"

namespace optmc::io {

// `warnings` are all that the result is to show: the readers', and then RiskResult::warnings.
void write_json(const RiskOutcome& outcome, std::span<const std::string> warnings,
                const Sink& sink);

// A row for the book, one for each underlying, and one for each of the book's rows.
void write_csv(const RiskOutcome& outcome, std::span<const std::string> warnings, const Sink& sink);

// For RiskRequest::on_scenarios. A row for each loss, after the header if `first` is 0.
void write_scenarios(const RiskJob& job, std::uint64_t first, std::span<const double> losses,
                     const Sink& sink);

}  // namespace optmc::io
