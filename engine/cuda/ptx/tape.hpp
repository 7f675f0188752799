// Writes a reverse pass's tape as PTX. A lane has 16 bytes of each value on it.
#pragma once

#include "engine/cuda/ptx/values.hpp"
#include "engine/cuda/reverse_work.hpp"

namespace optmc::cuda {

class PtxTape : protected PtxValues {
protected:
    PtxTape(const Program& program, const KernelKind& kind) : PtxValues(program, kind) {}

    // The tape follows so many bytes of values in %memory.
    void begin_tape(std::int64_t offset) {
        line(".reg .b64 %tape;\n.reg .b32 %taped<4>");
        line("add.s64 %tape, %memory, {}", offset);
    }

    void write_pop(const std::vector<std::string>& paths) {
        line("sub.s64 %tape, %tape, {}", taped_bytes);
        line("ld.global.cs.v4.b32 {}, [%tape]", words);
        line("prefetch.global.L2 [%tape+-{}]", tape_read_ahead);
        for (int path = 0; path < paths_per_lane; ++path)
            line("mov.b64 {}, {{0, %taped{}}}", paths[path], path);
    }

    // Each value is read once, so it need not stay in a cache.
    void write_push(const std::vector<std::string>& paths) {
        for (int path = 0; path < paths_per_lane; ++path) {
            line("mov.f64 %cell, {};\nmov.b64 %place, %cell;\nadd.s64 %place, %place, {}",
                 paths[path], 1U << 31);
            line("mov.b64 {{_, %taped{}}}, %place", path);
        }
        line("st.global.cs.v4.b32 [%tape], {};\nadd.s64 %tape, %tape, {}", words, taped_bytes);
    }

private:
    static constexpr int taped_bytes = 4 * group_paths;  // of a value
    static constexpr std::string_view words = "{%taped0, %taped1, %taped2, %taped3}";
};

}  // namespace optmc::cuda
