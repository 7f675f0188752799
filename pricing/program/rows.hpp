// Goes through a program's instructions on the host, once for each row of the table.
#pragma once

#include <cstdlib>
#include <span>

#include "pricing/program/program.hpp"

namespace optmc {

// A program's linked code with its table.
struct ProgramRows {
    std::span<const Instruction> code;
    std::span<const double> table;
    int own_cells = 0;

    [[nodiscard]] WholeCell whole_at(std::size_t cell) const {
        return reinterpret<WholeCell>(table[cell]);
    }

    // Calls see(index, cell, times) for each instruction that may run: its index in the code, the
    // place of its cell in the table, and how often a path runs it on that row.
    template <class See>
    void visit(See&& see) const {
        visit(0, code.size(), 0, 1, see);
    }

private:
    template <class See>
    void visit(std::size_t first, std::size_t end, std::size_t row, std::int64_t times,
               See& see) const {
        for (std::size_t i = first; i < end; ++i) {
            const Instruction& one = code[i];
            if (one.op != Op::repeat && one.op != Op::when) {
                see(i, row + one.cell, times);
                continue;
            }
            const auto [place, rows] = whole_at(row + one.cell);
            for (int n = 0; one.op == Op::repeat && n < rows; ++n) {
                const std::size_t inner = own_cells + place + n * std::abs(one.row_step());
                visit(i + 1, one.end, inner, times * whole_at(inner).first, see);
            }
            if (one.op == Op::repeat || place == 0) i = one.end;
        }
    }
};

}  // namespace optmc
