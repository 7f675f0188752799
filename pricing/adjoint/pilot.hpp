// Chooses each comparison's EdgeBand (jumps.hpp), from how its two sides differ on a few fixed
// paths.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "pricing/program/simplify.hpp"

namespace optmc::adjoint {

// Runs a program on a few fixed paths, whose normals are multiplied by `stretch`. Each `tally`
// calls see(its instruction, its cell's place in the table, the paths' values).
using SeeTally = std::function<void(const Instruction&, std::size_t, std::span<const double>)>;
using Pilot = std::function<void(const PathProgram& path, double stretch, const SeeTally& see)>;

struct BandSetup {
    Pilot pilot;
    std::uint64_t paths = 0;  // of the reverse pass
    double clear = 1;         // as in clearance_of (pricing/trades/bumps.hpp)
};

struct Bands {
    bool has_any = false;
    bool is_too_narrow = false;   // whether one had to be so narrow that few paths will lie in it
    bool lacks_one = false;       // whether an edge has none, as it may be on today's spot
    bool has_many_forms = false;  // whether an edge is written in three ways, which twins miscount
};

// Fills in the bands of the table. The program is that of pilot_of (jumps.hpp).
Bands choose_bands(PathProgram& path, const BandSetup& setup);

}  // namespace optmc::adjoint
