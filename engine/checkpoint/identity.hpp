// Which job a checkpoint belongs to: its problem's identity, and each setting that changes a
// result.
#pragma once

#include <string>

#include "engine/problems/job.hpp"

namespace optmc {

Identity identity_of(const Job& job, Backend backend);

// Names the first trait that differs, with both values. It is empty if none does.
std::string difference(const Identity& saved, const Identity& asked);

}  // namespace optmc
