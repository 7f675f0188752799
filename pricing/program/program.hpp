// The path program: the instructions that take one path from its normals to its outcomes.
//
// Numbers are data. A program holds none of a trade's numbers, which are in its *table*, so all the
// trades of one kind share a program. Each loop of the program runs over a list of rows in the
// table, and the instructions in it read the cells of the current row.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "rng/lanes/lanes.hpp"

namespace optmc {

// a, b and c are the operands, and `cell` is the instruction's cell in the current row.
enum class Op : std::uint8_t {
    // These give a number.
    literal,   // `immediate` has its bits
    constant,  // the cell
    draw,      // the path's next normal
    copy,
    load,  // the value in memory at the place in the cell
    add,
    subtract,
    multiply,
    divide,
    fma,
    sqrt,
    min,
    max,
    negate,
    magnitude,
    positive_part,
    exp2,
    ln,
    upper_tail,
    poisson,  // the count at the uniform a; two cells hold its mean and the chance of 0
    lookup,   // a line of those in the cell's list, at a. See Recorder::lookup
    slope,    // of that same line
    finite,   // a, or 0 if that is NaN or beyond `largest_finite` in size
    held,     // a, as a number that has no derivative
    seed,     // its batch's narrowing (slots.hpp), or 0 on a path that only fills up its group
    pop,      // takes the last value off the tape
    select,   // b if the condition a holds, else c

    // These give a condition.
    greater,
    at_least,
    equal,
    both,
    either,
    invert,

    // These have an effect.
    store,       // a goes to memory at the place in the cell
    correlate,   // `immediate` normals in memory; the cell has their place and their factor's
    rewind,      // the next draw is the path's first again
    output,      // a is the path's value in the channel `immediate`
    accumulate,  // a is added to the channel in the cell, unless that is negative
    push,        // a goes onto the tape, rounded to the high word of its bits

    // These add to the sums of a reverse pass, from the slot in the cell's note on (slots.hpp).
    tally,    // a
    scatter,  // b, shared between the two nodes that a lookup at a reads
    outer,  // each of `immediate` values at `array`, times each up to its own of those at `offset`

    // These open a region, which the instruction at `end` closes.
    repeat,    // for each row in the cell's list; see `row_step`
    when,      // if the cell is not 0
    where,     // unless the condition a fails on all the paths that run together
    shortcut,  // always; but the CPU has it precompiled. See Recorder::shortcut
    end,       // `end` is the instruction that opened the region

    pass,      // in a `repeat`, what follows runs as often as the row's first cell says
    allocate,  // only in a trace: an Array takes `immediate` values of memory, from `cell` on
};

constexpr bool gives_value(Op op) {
    return op <= Op::invert;
}

constexpr bool gives_condition(Op op) {
    return op >= Op::greater && op <= Op::invert;
}

constexpr bool is_comparison(Op op) {
    return op >= Op::greater && op <= Op::equal;
}

constexpr bool opens_region(Op op) {
    return op >= Op::repeat && op <= Op::shortcut;
}

// Values are in numbered registers. Only a variable's register is written more than once.
struct Instruction {
    static constexpr std::int32_t none = -1;

    Op op = Op::end;
    // Only for a reverse pass (pricing/adjoint/). On a comparison: it may make the outcome jump,
    // and has the cells of an EdgeBand. On anything else: its numbers in the table follow the
    // market.
    bool is_marked = false;
    std::int32_t result = none;
    std::array<std::int32_t, 4> operands{none, none, none, none};
    std::int32_t cell = 0;
    std::int32_t end = 0;
    std::uint64_t immediate = 0;

    // Only for those that use memory.
    std::int32_t array = 0;   // the place of the Array
    std::int32_t offset = 0;  // a load or a store adds it to the place in the cell

    // In a `repeat`: the cells of a row, and minus that if the loop begins at its last row.
    [[nodiscard]] OPTMC_KERNEL std::ptrdiff_t row_step() const {
        return static_cast<std::ptrdiff_t>(immediate);
    }

    friend bool operator==(const Instruction&, const Instruction&) = default;
};

// A cell is a number or, in the same 64 bits, two whole numbers. A list of rows is its first cell
// and its length; a count, a place in memory or a channel is `first` alone.
struct WholeCell {
    std::int32_t first = 0;
    std::int32_t second = 0;

    friend bool operator==(const WholeCell&, const WholeCell&) = default;
};

// A product of five such numbers is still finite.
inline constexpr double largest_finite = 0x1p200;

// The most loops that may lie one within another.
inline constexpr int most_nested_loops = 64;

// The table begins with the program's own row, and a list's place is counted from that row's end.
// That row and the whole table have an even size, so that a GPU can load two cells at once.
struct Program {
    std::vector<Instruction> code;     // for a compiler: each value has a register of its own
    std::vector<Instruction> compact;  // for an interpreter: the same, with registers reused
    int registers = 0;                 // of `compact`
    int first_pass = 0;      // in `compact`; what comes before it may be run once for many paths
    int memory = 0;          // the values that a path keeps in memory
    int outputs = 0;         // the channels that it outputs
    int own_cells = 0;       // in the program's own row
    std::uint64_t hash = 0;  // of `code`
};

// All that a backend needs to walk one trade's paths.
struct PathProgram {
    std::shared_ptr<const Program> program;
    std::vector<double> table;
};

}  // namespace optmc
