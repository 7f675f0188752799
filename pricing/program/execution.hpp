// What the interpreter (interpreter.hpp) works on: a part of a program, its memory and its draws.
#pragma once

#include <cstddef>

#include "pricing/program/program.hpp"

namespace optmc {

// Where a reverse pass leaves the values `a` and `b` of each `tally`, `scatter` and `outer`.
template <class Scalar>
class TallySink {
public:
    virtual void tally(const Instruction& one, const double* cell, const Scalar* a,
                       const Scalar* b) = 0;

protected:
    ~TallySink() = default;
};

// Where a running program gets its normals, and leaves what it accumulates.
template <class Scalar>
class PathPort {
public:
    PathPort() = default;
    PathPort(const PathPort&) = delete;
    PathPort& operator=(const PathPort&) = delete;
    virtual ~PathPort() = default;

    // The draws at hand, each with one normal for every path. `refill` is called when none is left.
    const Scalar* next = nullptr;
    const Scalar* end = nullptr;

    virtual void refill() = 0;
    virtual void rewind() = 0;
    virtual void accumulate(int channel, const Scalar* values) = 0;

    // These serve a reverse pass.
    std::uint32_t* tape = nullptr;  // its end
    const Scalar* seeds = nullptr;
    TallySink<Scalar>* sink = nullptr;
};

// The instructions from `first` up to `last` of a program's compact code, and what they work on.
template <class Scalar>
struct Execution {
    const Instruction* code;
    int first;
    int last;
    const double* table;
    const double* lists;
    Scalar* registers;
    Scalar* memory;
    Scalar* outputs;
    int output_stride;  // from one channel to the next
    PathPort<Scalar>* port;
};

// The two parts of a run. The prologue fills the registers that are the same on every path.
template <class Scalar>
Execution<Scalar> prologue_of(const PathProgram& path, Scalar* registers, int paths,
                              PathPort<Scalar>& port) {
    const Program& program = *path.program;
    return {.code = program.compact.data(),
            .first = 0,
            .last = program.first_pass,
            .table = path.table.data(),
            .lists = path.table.data() + program.own_cells,
            .registers = registers,
            .memory = registers + std::ptrdiff_t{program.registers} * paths,
            .outputs = nullptr,
            .output_stride = 0,
            .port = &port};
}

template <class Scalar>
Execution<Scalar> body_after(Execution<Scalar> prologue, const Program& program, Scalar* outputs,
                             int output_stride) {
    prologue.first = program.first_pass + 1;
    prologue.last = static_cast<int>(program.compact.size());
    prologue.outputs = outputs;
    prologue.output_stride = output_stride;
    return prologue;
}

}  // namespace optmc
