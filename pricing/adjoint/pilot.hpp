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

// Half a band's width, as a share of the distance over which the density may change. It shrinks as
// the paths grow, so that the bias keeps its ratio to the standard error.
double band_share(std::uint64_t paths);

// Fills in the bands of the trace's table.
void choose_bands(const Trace& trace, std::vector<double>& table, std::uint64_t paths,
                  const ProgramSource& source, const Pilot& pilot);

}  // namespace optmc::adjoint
