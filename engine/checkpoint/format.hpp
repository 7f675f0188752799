// The bytes of a checkpoint, as docs/checkpoints.md describes them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "engine/checkpoint/identity.hpp"
#include "engine/run/schedule.hpp"

namespace optmc {

inline constexpr std::uint32_t checkpoint_format = 1;

std::string encode(const Identity& identity, const RunState& state);

// Throws MalformedBytes for a damaged file, and InputError for a sound one that is from a later
// version or another job.
RunState decode(std::string_view bytes, const Job& job, const Identity& identity);

}  // namespace optmc
