// The result of each command as one self-contained HTML page.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "io/fields/inputs.hpp"
#include "io/report/tables.hpp"

namespace optmc::io {

// Charts are drawn from at most this many of a run's first paths, and say so.
inline constexpr std::size_t charted_paths = 65'536;

// What every page shows besides the result.
struct ReportContext {
    const Inputs& inputs;
    std::span<const std::string> warnings;
    Spelling spelling;

    [[nodiscard]] std::string title_or(std::string usual) const {
        return inputs.text(Field::title).value_or(std::move(usual));
    }
};

// `first_payoffs` come from Engine::trade_payoffs.
std::string price_report(const ReportContext& context, const PricedPosition& priced,
                         std::span<const double> first_payoffs);

std::string batch_report(const ReportContext& context, const PricedBook& priced);

// `first_losses` come from RiskRequest::on_scenarios.
std::string risk_report(const ReportContext& context, const RiskOutcome& outcome,
                        std::span<const double> first_losses);

}  // namespace optmc::io
