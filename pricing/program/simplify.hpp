// Turns a trace into a program. No operation is changed or reordered, so no bit of a result is.
#pragma once

#include "pricing/program/recorder.hpp"

namespace optmc {

// Traces that are equal give equal programs.
std::shared_ptr<const Program> new_program(const Trace& trace);

// Leaves out what no effect needs, and links the regions. The registers are below the code's size.
std::vector<Instruction> without_dead_code(std::vector<Instruction> code);

// A hash of the instructions.
std::uint64_t hash_of(std::span<const Instruction> code);

// Returns the program of a trace. The engine passes one that remembers those it has made.
using ProgramSource = std::function<std::shared_ptr<const Program>(const Trace&)>;

inline PathProgram path_program(Recording recording, const ProgramSource& source = new_program) {
    return {source(recording.trace), std::move(recording.table)};
}

}  // namespace optmc
