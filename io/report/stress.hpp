// The figures of `stress` for people, and its report.
#pragma once

#include <string>
#include <vector>

#include "io/output/stress_outcome.hpp"
#include "io/report/reports.hpp"

namespace optmc::io {

struct TitledTable {
    std::string title;
    TextTable table;
};

// "1,234.56", or "1,235 +/- 12" if it is simulated.
std::string stress_figure(const StressFigure& figure);

// A map by spot and vol for each shock of the rate, or else a list of the scenarios.
std::vector<TitledTable> loss_tables(const StressOutcome& outcome, std::size_t most_columns);

// Each group's loss in the book's worst scenario, and in its own worst.
TextTable stress_by_group(const StressOutcome& outcome);

// The largest losses and gains in the worst scenario.
TextTable stress_by_position(const StressOutcome& outcome, std::size_t most_rows, bool with_terms);

// "9 by formula, and 2 by simulation on 1,000,000 paths".
std::string describe_revaluations(const StressResult& result);

std::string stress_report(const ReportContext& context, const StressOutcome& outcome);

}  // namespace optmc::io
