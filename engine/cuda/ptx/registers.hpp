// How generated PTX (generator.hpp) and the library (library.cu) fit together.
//
// The driver does not inline calls, and they would stop it from interleaving a lane's paths. So the
// program's text is pasted into the library's kernel, and the body of each function that it uses is
// pasted into that. They pass values in two sets of named registers: %x holds numbers in the job's
// precision, and %word holds anything else, 32 bits at a time.
//
// For each precision P (f64 or f32) and each source S of draws (stored, philox or twister):
//
//   optmc_run_P_S         the kernel. It gives the table in `first`, and its memory in `second`
//   optmc_draw_P_S        leaves a turn's normals in the arguments
//   optmc_rewind_P_S
//   optmc_accumulate_P_S  adds the arguments to the channel `whole`
//   optmc_correlate_P     takes `whole` normals at `first`, and their factor at `second`
//   optmc_divide_f64      replaces the first four arguments; the divisors are the next four
//   optmc_sqrt_f64        replaces the first four arguments
//   optmc_exp2_P, ...     replaces the first argument. poisson's cells are `first` and `second`
//
// A reverse pass has these too. The last three take their cell's `note`, and W is the way to add
// up over a warp (redux or shuffles).
//
//   optmc_reverse_f64_S   its kernel, which also gives in `whole` how far a note is from its cell
//   optmc_seed            leaves the seeds in the arguments
//   optmc_add_held        adds what the lanes hold to the sums
//   optmc_tally_W         takes the first four arguments, and has the lane `whole` hold their total
//   optmc_scatter         takes all eight, and `whole` nodes
//   optmc_outer_W         takes `whole` values at `first`, and as many at `second`
#pragma once

#include "engine/cuda/work.hpp"

// Comments that the kernel's text has, where the generated text goes.
#define OPTMC_PTX_DECLARATIONS "// optmc: declarations"
#define OPTMC_PTX_PROGRAM "// optmc: program"

namespace optmc::cuda {

namespace x_register {
inline constexpr int arguments = 0;                 // up to two for each of the lane's paths
inline constexpr int outputs = 2 * paths_per_lane;  // one for each path of each channel
inline constexpr int count = outputs + max_channels * paths_per_lane;
}  // namespace x_register

namespace word_register {
inline constexpr int first = 0;  // these two have 64 bits
inline constexpr int second = 2;
inline constexpr int whole = 4;
inline constexpr int output_count = 5;  // these two are constants, which prune the kernel
inline constexpr int is_mirrored = 6;
inline constexpr int cursor = 7;             // the state of the draws, which only the library reads
inline constexpr int by_lane = cursor + 24;  // a constant too
inline constexpr int note = by_lane + 1;
inline constexpr int sink = note + 2;  // only the library reads it
inline constexpr int count = sink + 10;
}  // namespace word_register

}  // namespace optmc::cuda
