// The jobs that the comma lists of `optmc bench` describe.
#pragma once

#include <string>
#include <vector>

#include "io/fields/inputs.hpp"
#include "io/fields/terms.hpp"
#include "optmc/settings.hpp"

namespace optmc::apps {

struct BenchJob {
    io::Holding holding;
    Settings settings;
};

// Returns every combination of the lists. Other fields come from `inputs`, or the headline job.
// Where the lists name both backends, each gets only the settings that apply to it. Throws
// InputError, and adds warnings about units to `diagnostics`.
std::vector<BenchJob> read_sweep(const io::Inputs& inputs, io::Diagnostics& diagnostics);

}  // namespace optmc::apps
