// From a book's two passes to the figures that users see.
#pragma once

#include <optional>

#include "engine/cpu/stages.hpp"
#include "engine/risk/attribution.hpp"
#include "optmc/risk.hpp"

namespace optmc {

// `task` is for the book, and `findings` are absent if the run was stopped. Throws RunError if the
// two passes disagree.
RiskResult risk_result(const Job& job, const cpu::Stages& stages, const Task& task,
                       BatchResult first_pass, const std::optional<Attribution>& attribution);

}  // namespace optmc
