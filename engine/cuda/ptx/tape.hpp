// Writes a reverse pass's tape as PTX. A lane has 16 bytes of each value on it.
#pragma once

#include <span>

#include "engine/cuda/ptx/values.hpp"
#include "engine/cuda/reverse_work.hpp"

namespace optmc::cuda {

class PtxTape : protected PtxValues {
protected:
    PtxTape(const Program& program, const KernelKind& kind) : PtxValues(program, kind) {}

    // The tape follows so many bytes of values in %memory.
    void begin_tape(std::int64_t offset) {
        line(".reg .b64 %tape;\n.reg .b32 %taped<4>, %early<{}>", 4 * most_early_pops);
        line("add.s64 %tape, %memory, {}", offset);
    }

    // A loop with no region in it reads its part of the tape a pass early, into %early.
    void begin_early_pops(std::span<const Instruction> body) {
        const auto pops = std::ranges::count(body, Op::pop, &Instruction::op);
        if (pops > most_early_pops || std::ranges::any_of(body, opens_region, &Instruction::op))
            return;
        early_pops_ = static_cast<int>(pops);
        next_pop_ = 0;
        for (int pop = 0; pop < early_pops_; ++pop) read_tape(pop, pop + 1);
    }

    void end_early_pops() { early_pops_ = 0; }

    void write_pop(const std::vector<std::string>& paths) {
        const int buffer = early_pops_ > 0 ? next_pop_++ : 0;
        if (early_pops_ == 0) read_tape(buffer, 1);
        for (int path = 0; path < paths_per_lane; ++path)
            line("mov.b64 {}, {{0, %early{}}}", paths[path], 4 * buffer + path);
        line("sub.s64 %tape, %tape, {}", taped_bytes);
        if (early_pops_ > 0) read_tape(buffer, early_pops_);
        line("prefetch.global.L2 [%tape+-{}]", tape_read_ahead);
    }

    // Each value is read once, so it need not stay in a cache.
    void write_push(const std::vector<std::string>& paths) {
        constexpr std::string_view words = "{%taped0, %taped1, %taped2, %taped3}";
        for (int path = 0; path < paths_per_lane; ++path) {
            line("mov.f64 %cell, {};\nmov.b64 %place, %cell;\nadd.s64 %place, %place, {}",
                 paths[path], 1U << 31);
            line("mov.b64 {{_, %taped{}}}, %place", path);
        }
        line("st.global.cs.v4.b32 [%tape], {};\nadd.s64 %tape, %tape, {}", words, taped_bytes);
    }

private:
    static constexpr int taped_bytes = 4 * group_paths;  // of a value
    static constexpr int most_early_pops = 8;
    static_assert(std::size_t{most_early_pops} * taped_bytes <= tape_read_ahead);

    void read_tape(int buffer, int values_back) {
        line("ld.global.cs.v4.b32 {{%early{}, %early{}, %early{}, %early{}}}, [%tape+-{}]",
             4 * buffer, 4 * buffer + 1, 4 * buffer + 2, 4 * buffer + 3, values_back * taped_bytes);
    }

    int early_pops_ = 0;  // in a pass of the open loop, if it reads them early
    int next_pop_ = 0;
};

}  // namespace optmc::cuda
