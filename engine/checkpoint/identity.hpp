// Identifies a checkpoint's job by its problem and by each setting that changes a result.
#pragma once

#include <string>

#include "engine/problems/job.hpp"

namespace optmc {

Identity identity_of(const Job& job, Backend backend);

// Names the first trait that differs, with both values. Returns an empty string if none differs.
std::string difference(const Identity& saved, const Identity& asked);

}  // namespace optmc
