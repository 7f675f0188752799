// The bytes of a checkpoint, as docs/checkpoints.md describes them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/checkpoint/identity.hpp"
#include "engine/run/schedule.hpp"

namespace optmc {

inline constexpr std::string_view checkpoint_magic = "OPTMCCKP";
inline constexpr std::uint32_t checkpoint_format = 5;

struct Versions {
    std::uint32_t format = 0;
    Arithmetic arithmetic = 0;
};

// Reads the versions of a file in any format, even a later one. Returns nullopt if it is damaged.
std::optional<Versions> versions_of(std::string_view bytes);

// The bytes with which every checkpoint of a job begins.
std::string header_of(Arithmetic arithmetic, const Identity& identity);

std::string encode(Arithmetic arithmetic, const Identity& identity, const RunState& state);

// Throws MalformedBytes for a damaged file, and InputError for a sound one from another job.
RunState decode(std::string_view bytes, const Job& job, const Identity& identity);

}  // namespace optmc
