// The hash behind digests and checkpoints.
#pragma once

#include <cstdint>
#include <string_view>

namespace optmc {

// CRC-64/XZ.
std::uint64_t checksum(std::string_view bytes);

}  // namespace optmc
