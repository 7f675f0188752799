// The lane types of the instruction set being compiled for. Only stages.cpp and its parts use this.
#pragma once

#include <algorithm>

#include "engine/devices/layout.hpp"

#ifdef OPTMC_SIMD
#include "rng/lanes/simd.hpp"
#endif

namespace optmc::cpu {

#ifdef OPTMC_SIMD
template <class T, int Registers = 4>
using Pack = Simd<T, std::min<int>(lanes, Registers* registers::bytes / sizeof(T))>;
#else
template <class T, int Registers = 4>
using Pack = T;
#endif

// The lane type for long formulas. With a sanitizer they take minutes to compile four registers
// wide, so that build uses one register. The width changes no result.
#ifdef OPTMC_NARROW_FORMULAS
template <class T>
using FormulaPack = Pack<T, 1>;
#else
template <class T>
using FormulaPack = Pack<T>;
#endif

}  // namespace optmc::cpu
