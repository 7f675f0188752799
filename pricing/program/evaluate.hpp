// Runs a program on one path, on the host, in double precision.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "pricing/program/program.hpp"

namespace optmc {

// Returns the program's first `channels` channels. normal(i) is the path's draw i.
std::vector<double> evaluate(const PathProgram& path, int channels,
                             const std::function<double(std::size_t draw)>& normal);

}  // namespace optmc
