// Fits a program into few registers, so that an interpreter's tiles stay in the L1 cache.
#pragma once

#include <cstddef>
#include <vector>

#include "pricing/program/program.hpp"

namespace optmc {

// In both, the code's regions are linked and its registers are numbered below `names`.

// Reads and writes variables in place wherever that changes nothing. The regions need linking
// again.
void remove_copies(std::vector<Instruction>& code, std::size_t names);

// Gives one register to values that are never needed at the same time. Returns the number used.
int share_registers(std::vector<Instruction>& code, std::size_t names);

}  // namespace optmc
