// The result of `optmc price` on one screen.
#pragma once

#include <span>
#include <string>

#include "io/fields/terms.hpp"
#include "optmc/result.hpp"
#include "optmc/settings.hpp"

namespace optmc::apps {

// `first_payoffs` are those of the job's first paths, for the histogram.
std::string price_table(const io::Holding& holding, const Settings& settings, const Result& result,
                        std::span<const double> first_payoffs);

}  // namespace optmc::apps
