// Makes all that a backend needs for a reverse pass: its program, its table and its slots.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "pricing/adjoint/pilot.hpp"
#include "pricing/adjoint/slots.hpp"

namespace optmc::adjoint {

struct ReverseProgram {
    // One program, on the recording's table and then on any variants of it.
    std::vector<PathProgram> paths;
    int slots = 0;
    std::int64_t tape = 0;  // the most values that a path leaves on it
    Bands bands{};
    bool hides_jumps = false;  // perhaps; see divides_at_a_kink

    // Of one of the recording's cells. That of shared numbers is at the first of them.
    [[nodiscard]] Note note_of(std::size_t cell) const {
        const std::vector<double>& table = paths[0].table;
        return reinterpret<Note>(table[table.size() / 2 + cell]);
    }
};

// `scales` has a number for each cell: 0 if no adjoint is wanted, and else roughly the one by which
// its terms are to be multiplied before they are rounded.
ReverseProgram reverse_program_of(const Recording& recording, std::span<const double> scales,
                                  const ProgramSource& source, const BandSetup& setup);

}  // namespace optmc::adjoint
