// Writes instructions, for the steps that turn one trace into another.
#pragma once

#include <utility>
#include <vector>

#include "pricing/program/simplify.hpp"

namespace optmc::adjoint {

using Code = std::vector<Instruction>;
using Name = std::int32_t;  // of a register

inline constexpr Name none = Instruction::none;

// One more than the highest register, so that new ones can follow.
Name names_in(const Code& code);

// Each instruction that gives a value takes a new register, and the old code keeps its own.
class CodeWriter {
public:
    explicit CodeWriter(Name first_free) : next_(first_free) {}

    Name value(Instruction one) {
        one.result = next_++;
        code.push_back(one);
        return one.result;
    }
    Name operator()(Op op, Name a = none, Name b = none, Name c = none) {
        return value({.op = op, .operands = {a, b, c, none}});
    }
    Name literal(double number) {
        return value({.op = Op::literal, .immediate = reinterpret<std::uint64_t>(number)});
    }
    Name constant(std::int32_t cell) { return value({.op = Op::constant, .cell = cell}); }

    // A variable is a register that is set again. Only `get` may read it.
    Name variable(Name first) { return (*this)(Op::copy, first); }
    Name get(Name variable) { return (*this)(Op::copy, variable); }
    void set(Name variable, Name to) { write(variable, Op::copy, to); }

    void write(Name result, Op op, Name a = none, Name b = none, Name c = none) {
        code.push_back({.op = op, .result = result, .operands = {a, b, c, none}});
    }

    // An instruction with no value, on the cell of another.
    void effect(Op op, const Instruction& on, Name a, Name b = none) {
        code.push_back({.op = op, .operands = {a, b, none, none}, .cell = on.cell});
    }

    // These two use a copy, `offset` values further on, of what `on` loads or stores.
    Name load(const Instruction& on, int offset) {
        return value(
            {.op = Op::load, .cell = on.cell, .array = on.array + offset, .offset = offset});
    }
    void store(const Instruction& on, int offset, Name a) {
        code.push_back({.op = Op::store,
                        .operands = {a, none, none, none},
                        .cell = on.cell,
                        .array = on.array + offset,
                        .offset = offset});
    }

    // The code so far as a trace, with its registers numbered anew and nothing dead in it.
    Trace finish(int memory, int own_cells);

    Code code;

private:
    Name next_;
};

}  // namespace optmc::adjoint
