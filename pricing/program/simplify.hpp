// Turns a trace into a program. No operation is changed or reordered, so no bit of a result is.
#pragma once

#include "pricing/program/recorder.hpp"

namespace optmc {

// Turns a trace into another, such as its reverse pass.
using Derivation = Trace (*)(const Trace&);

// Traces that are equal give equal programs. Any derivation is applied first.
std::shared_ptr<const Program> new_program(const Trace& recorded, Derivation derive = nullptr);

// Leaves out what no effect needs, and links the regions. The registers are below the code's size.
std::vector<Instruction> without_dead_code(std::vector<Instruction> code);

// A hash of the instructions.
std::uint64_t hash_of(std::span<const Instruction> code);

// Returns the program of a trace. The engine passes one that remembers those it has made.
using ProgramSource = std::function<std::shared_ptr<const Program>(const Trace&, Derivation)>;

inline PathProgram path_program(Recording recording, const ProgramSource& source = new_program) {
    return {source(recording.trace, nullptr), std::move(recording.table)};
}

}  // namespace optmc
