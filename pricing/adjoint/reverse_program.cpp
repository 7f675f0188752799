#include "pricing/adjoint/reverse_program.hpp"

#include <algorithm>

#include "pricing/adjoint/jumps.hpp"
#include "pricing/adjoint/lower.hpp"
#include "pricing/adjoint/reverse.hpp"
#include "pricing/program/rows.hpp"

namespace optmc::adjoint {
namespace {

// The cell of the numbers that an instruction reads: its own, or the first of those that it shares.
std::size_t numbers_of(Op op, std::size_t cell, const ProgramRows& rows) {
    if (op == Op::lookup || op == Op::scatter) return rows.own_cells + rows.whole_at(cell).first;
    if (op == Op::correlate || op == Op::outer) return rows.own_cells + rows.whole_at(cell).second;
    return cell;
}

Trace marked(const Recording& recording, std::span<const double> scales) {
    Trace trace = recording.trace;
    const ProgramRows rows{recording.trace.code, recording.table, trace.own_cells};
    rows.visit([&](std::size_t index, std::size_t cell, std::int64_t /*times*/) {
        const Op op = trace.code[index].op;
        const bool has_numbers =
            op == Op::constant || op == Op::poisson || op == Op::lookup || op == Op::correlate;
        if (has_numbers && scales[numbers_of(op, cell, rows)] != 0)
            trace.code[index].is_marked = true;
    });
    return trace;
}

int slots_of(const Instruction& one, WholeCell cell) {
    if (one.op == Op::outer) return static_cast<int>(one.immediate * (one.immediate + 1) / 2);
    return one.op == Op::scatter ? cell.second - 1 : 1;
}

Trace pilot_pass_of(const Trace& trace) {
    return pilot_of(with_finite_values(trace));
}

Trace reverse_pass_of(const Trace& trace) {
    return reversed(with_kinks_as_selects(with_jumps(with_finite_values(trace))));
}

}  // namespace

ReverseProgram reverse_program_of(const Recording& recording, std::span<const double> scales,
                                  const ProgramSource& source, const BandSetup& setup) {
    const std::size_t cells = recording.table.size();
    const Trace forward = marked(recording, scales);
    ReverseProgram pass{.paths = {{source(forward, pilot_pass_of), {}}},
                        .hides_jumps = divides_at_a_kink(forward)};
    PathProgram& path = pass.paths[0];
    std::vector<double>& table = path.table;
    table.reserve(2 * cells);
    table = recording.table;
    if (!path.program->code.empty()) pass.bands = choose_bands(path, setup);
    table.resize(2 * cells, reinterpret<double>(Note{}));
    const std::span notes = std::span(table).subspan(cells);

    const auto program = path.program = source(forward, reverse_pass_of);
    const ProgramRows rows{program->code, table, program->own_cells};
    rows.visit([&](std::size_t index, std::size_t cell, std::int64_t times) {
        const Instruction& one = program->code[index];
        if (one.op == Op::push) pass.tape += times;
        if (one.op != Op::tally && one.op != Op::scatter && one.op != Op::outer) return;
        const std::size_t numbers = numbers_of(one.op, cell, rows);
        if (scales[numbers] == 0) return;
        if (reinterpret<Note>(notes[numbers]).slot < 0) {
            constexpr std::uint32_t exponent = 0x7ff0'0000;
            const auto bits =
                static_cast<std::uint32_t>(reinterpret<std::uint64_t>(scales[numbers]) >> 32);
            notes[numbers] = reinterpret<double>(Note{pass.slots, bits & exponent});
            pass.slots += slots_of(one, rows.whole_at(cell));
        }
        notes[cell] = notes[numbers];
    });
    return pass;
}

}  // namespace optmc::adjoint
