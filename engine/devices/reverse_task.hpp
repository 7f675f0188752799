// A backend's work in a reverse pass (pricing/adjoint/), which is always in double precision.
#pragma once

#include "engine/devices/task.hpp"
#include "pricing/adjoint/slots.hpp"

namespace optmc {

static_assert(adjoint::batches == lanes);

// Its subjects have one program, and tables of one size.
struct ReverseTask : Task {
    int slots = 0;
    bool by_lane = false;   // whether a batch is a lane of every group, or else every 32nd group
    std::int64_t tape = 0;  // as in ReverseProgram
    int pass = 0;           // 0 or 1; a device may run a task of each at once

    [[nodiscard]] const Program& program() const { return *subjects[0].path->program; }

    // One of `count` devices' share, unless that has nothing to add up.
    [[nodiscard]] std::optional<ReverseTask> piece(std::size_t index, std::size_t count) const {
        ReverseTask part = *this;
        part.chunks = chunks.piece(index, count);
        return slots > 0 && part.chunks.size() > 0 ? std::optional{part} : std::nullopt;
    }

    // Its sums are by subject, then by batch, and then by slot. One more is not 0 if any term was
    // too large.
    [[nodiscard]] std::size_t sum_count() const {
        return subjects.size() * adjoint::batches * slots + 1;
    }
};

// A sum may wrap around, which is found out at the end.
inline void add_sums(std::span<const std::int64_t> terms, std::int64_t* sums) {
    for (const std::int64_t term : terms) {
        *sums = static_cast<std::int64_t>(static_cast<std::uint64_t>(*sums) + term);
        ++sums;
    }
}

}  // namespace optmc
