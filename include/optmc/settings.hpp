// How a job is run.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "optmc/export.h"

namespace optmc {

enum class Generator { mt19937, philox, curand_mt19937, sobol };
enum class Precision { float64, float32 };  // "double" and "single"
enum class Backend { automatic, cpu, cuda };
enum class Isa { automatic, scalar, avx2, avx512, neon };

enum class PricingMethod {
    monte_carlo,
    formula,  // takes `closed_form` wherever there is one, and simulates the rest
};

inline constexpr std::uint64_t default_paths = 1'000'000;
inline constexpr std::uint64_t max_paths = 1'000'000'000'000'000;
inline constexpr std::uint64_t least_training_paths = 1024;
inline constexpr std::size_t max_confidence_levels = 8;
inline constexpr std::size_t max_positions = 10'000'000;
inline constexpr unsigned max_threads = 4096;

// Where a run stands, over all ranks.
struct Progress {
    double share_done = 0;    // 0 to 1; an estimate under a target error
    std::uint64_t paths = 0;  // over all positions, with those of a resumed checkpoint
    double seconds = 0;       // since this call began
    double paths_per_second = 0;
    double seconds_left = 0;
    std::optional<double> price{};  // the running figures, when there is one position
    std::optional<double> std_error{};
    // What a target error waits for while the error cannot be trusted, such as "enough jumps". The
    // share and the time left then count down to where the run gives up.
    std::string awaited{};
};

struct Settings {
    // These change the numbers.

    // Over all ranks. Unset means default_paths or, under a target error, no cap but max_paths.
    std::optional<std::uint64_t> paths{};
    std::uint64_t seed = 1;
    Generator generator = Generator::mt19937;
    Precision precision = Precision::float64;
    std::vector<double> confidence{0.95};  // each read as its shortest decimal; empty: no tails
    bool greeks = false;
    bool antithetic = false;       // each odd path mirrors the one before; needs an even `paths`
    bool control_variate = false;  // adjusts the price, and leaves the payoff's statistics alone
    std::optional<double> target_error{};

    // These do not, in double precision.

    Backend backend = Backend::automatic;
    std::optional<unsigned> threads{};  // per rank; unset: this rank's share of the cores granted
    Isa isa = Isa::automatic;
    std::vector<int> gpus{};  // device numbers, which may repeat; empty: shared out among ranks
    std::optional<unsigned> block_size{};
    std::optional<unsigned> grid_size{};
    bool verify = false;                 // recompute every path on the CPU and compare
    std::filesystem::path checkpoint{};  // resumed when it exists; only rank 0 touches it
    double checkpoint_every = 60;        // seconds
    std::optional<double> time_limit{};  // seconds, with the preparation; then a graceful stop

    // Called on every rank, on the calling thread, after each round (about 0.2 s) but the last.
    // With one rank it is also called within a later round that takes much longer.
    // Returning false on any rank stops the run gracefully: the result is then not `complete`.
    std::function<bool(const Progress&)> on_progress{};

    // These change the numbers too. docs/exercise.md has the rules.

    PricingMethod method = PricingMethod::monte_carlo;
    std::optional<std::uint64_t> training_paths{};  // those that fit a policy of early exercise
    bool upper_bound = false;                       // adds that policy's dual bound

    bool sensitivities = false;  // adds those of docs/sensitivities.md, and changes no other number

    // For a book that is priced in pieces: the calls of this size that are left, this one included.
    // The automatic backend weighs a GPU's start-up against them all.
    unsigned pieces_left = 1;
};

// Throws InputError for the first setting that is out of range or contradicts another.
// What depends on the hardware (a GPU's limits, an instruction set) is checked by the Engine.
OPTMC_API void validate(const Settings& settings);

}  // namespace optmc
