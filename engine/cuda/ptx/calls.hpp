// What generated PTX (generator.hpp) and the library that it calls (library.cu) must agree on.
//
// They pass only values, so that after the driver has inlined the calls nothing is left in memory.
// For each precision P (f64 or f32) and each source S of draws (stored, philox or twister):
//
//   the library defines                            the generated text defines
//   optmc_run_P_S, the kernel                      optmc_program_P_S, which walks one group
//   optmc_draw_P_S, optmc_rewind_P_S,              optmc_outputs and optmc_is_mirrored, whose
//   optmc_accumulate_P_S                           constant results prune the kernel
//   optmc_exp2_P and the rest of the math
#pragma once

namespace optmc::cuda {

// A cursor holds the state of a warp's draws. Generated code hands it on, and never looks inside.
inline constexpr int cursor_words = 24;

}  // namespace optmc::cuda
