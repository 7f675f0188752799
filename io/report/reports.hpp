// The result of each command as one self-contained HTML page.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "io/fields/inputs.hpp"
#include "io/fields/terms.hpp"
#include "io/output/priced_book.hpp"
#include "io/output/risk_outcome.hpp"
#include "optmc/result.hpp"
#include "optmc/settings.hpp"

namespace optmc::io {

// Charts are drawn from no more than the first so many paths, and say so.
inline constexpr std::size_t charted_paths = 65'536;

// `first_payoffs` are from Engine::payoffs, and the warnings are those of `result`.
std::string price_report(const Inputs& inputs, const Holding& holding, const Settings& settings,
                         const Result& result, std::span<const double> first_payoffs);

std::string batch_report(const Inputs& inputs, const PricedBook& priced,
                         std::span<const std::string> warnings);

// `first_losses` are from RiskRequest::on_scenarios.
std::string risk_report(const Inputs& inputs, const RiskOutcome& outcome,
                        std::span<const double> first_losses,
                        std::span<const std::string> warnings);

}  // namespace optmc::io
