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

// Every combination of the lists, on the headline job with any other field changed as given.
// Where the lists name both backends, each gets only the settings that apply to it. Throws
// InputError, and adds warnings about units to `diagnostics`.
std::vector<BenchJob> read_sweep(const io::Inputs& inputs, io::Diagnostics& diagnostics);

}  // namespace optmc::apps
