// Code outside the stages is built for any x86-64, so each of its fused multiply-adds is a call to
// the C library. A large book would make millions.
#pragma once

namespace optmc {

// Works out a formula with the CPU's own instruction, if it has one. The bits are the same.
template <class Formula>
double with_fma(Formula formula) {
#ifdef __x86_64__
    const auto fused = [&]() __attribute__((target("fma"), flatten)) {
        return formula();
    };
    if (__builtin_cpu_supports("fma")) return fused();
#endif
    return formula();
}

}  // namespace optmc
