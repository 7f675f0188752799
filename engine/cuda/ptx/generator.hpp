// Writes a program's instructions as PTX, for the four paths of a lane.
#pragma once

#include <set>
#include <string>

#include "engine/cuda/ptx/module.hpp"

namespace optmc::cuda {

// The functions that calls.hpp asks of generated text.
struct GeneratedPtx {
    std::string constants;  // those that the library's functions call in their turn
    std::string program;
    std::set<std::string> callees;  // the library's functions that the program calls
};

GeneratedPtx generate_ptx(const Program& program, const KernelKind& kind);

}  // namespace optmc::cuda
