// Chooses the stages for an instruction set at run time.
#include <array>

#include "engine/cpu/stages.hpp"
#include "optmc/settings.hpp"

namespace optmc::cpu {

extern const Stages portable_stages, fma_stages, avx2_stages, avx512_stages, neon_stages;

namespace {

struct Build {
    Isa isa;
    const Stages* stages;
    bool usable;
};

// The builds of the stages, from the slowest to the fastest.
auto builds() {
#if defined(__x86_64__)
    const bool fma = __builtin_cpu_supports("fma");
    const bool avx2 = fma && __builtin_cpu_supports("avx2");
    const bool avx512 =
        avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq");
    // Without FMA hardware, each fma is a call into libm: very slow, but with the same bits.
    return std::array{Build{Isa::scalar, fma ? &fma_stages : &portable_stages, true},
                      Build{Isa::avx2, &avx2_stages, avx2},
                      Build{Isa::avx512, &avx512_stages, avx512}};
#elif defined(__aarch64__)
    return std::array{Build{Isa::scalar, &portable_stages, true},
                      Build{Isa::neon, &neon_stages, true}};
#else
    return std::array{Build{Isa::scalar, &portable_stages, true}};
#endif
}

}  // namespace

std::vector<Isa> built_isas() {
    std::vector<Isa> isas;
    for (const Build& build : builds()) isas.push_back(build.isa);
    return isas;
}

std::vector<Isa> usable_isas() {
    std::vector<Isa> isas;
    for (const Build& build : builds()) {
        if (build.usable) isas.push_back(build.isa);
    }
    return isas;
}

const Stages& stages_for(Isa isa) {
    for (const Build& build : builds()) {
        if (build.isa == isa && build.usable) return *build.stages;
    }
    return portable_stages;
}

}  // namespace optmc::cpu
