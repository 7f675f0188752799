// The results of price, batch, risk and stress as the terminal shows them.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "io/report/stress.hpp"
#include "io/report/tables.hpp"
#include "io/text/text.hpp"

namespace optmc::apps {

// `first_payoffs` are those of the job's first paths, for the histogram. `sensitivity_file` is
// empty if none is written.
std::string price_screen(const io::PricedPosition& priced, std::span<const double> first_payoffs,
                         std::string_view sensitivity_file);

// Writes the positions, their Greeks if asked for, and the totals by underlying and for the book.
void write_batch_screen(const io::PricedBook& priced, std::string_view sensitivity_file,
                        const io::Sink& sink);

// This takes about one screen however large the book is, as only the main contributions are listed.
std::string risk_screen(const io::RiskOutcome& outcome);
std::string stress_screen(const io::StressOutcome& outcome);

}  // namespace optmc::apps
