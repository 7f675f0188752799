// A program's kernel as PTX text, which the driver compiles. This needs no GPU and no toolkit.
#pragma once

#include <optional>
#include <string>

#include "optmc/settings.hpp"
#include "pricing/program/program.hpp"

namespace optmc::cuda {

enum class DrawSource { stored, philox, twister };

struct ReverseKind {
    bool by_lane = false;   // as in ReverseTask
    bool has_redux = true;  // as a GPU has from compute capability 8.0

    friend bool operator==(const ReverseKind&, const ReverseKind&) = default;
};

// What decides a kernel, beside its program.
struct KernelKind {
    Precision precision = Precision::float64;
    DrawSource source = DrawSource::twister;
    bool is_mirrored = false;  // for antithetic paths
    std::optional<ReverseKind> reverse{};
    bool has_few_warps = false;  // so few that each thread may have all the registers it can use

    // The endings of the names in registers.hpp.
    [[nodiscard]] std::string scalar() const {
        return precision == Precision::float64 ? "f64" : "f32";
    }
    [[nodiscard]] std::string name() const;

    friend bool operator==(const KernelKind&, const KernelKind&) = default;
};

struct PtxModule {
    std::string text;
    std::string kernel;  // its name
};

// The text holds numbers and the library's names alone, and nothing that a user wrote.
PtxModule ptx_module(const Program& program, const KernelKind& kind);

}  // namespace optmc::cuda
