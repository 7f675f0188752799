// Validates the settings, as far as that does not depend on the hardware.
#include "optmc/settings.hpp"

#include <algorithm>
#include <cmath>

#include "engine/devices/layout.hpp"
#include "pricing/require.hpp"
#include "rng/sobol.hpp"

namespace optmc {
namespace {

void validate_confidence(const std::vector<double>& levels) {
    if (levels.size() > max_confidence_levels) {
        refuse("confidence", fmt::format("a list of {} levels", levels.size()),
               fmt::format("at most {}", max_confidence_levels));
    }
    for (const double level : levels) {
        require(level >= 1e-9 && level < 1, "confidence", level,
                "a level above 0 and below 1, such as 0.95 or 95%");
        if (std::ranges::count(levels, level) > 1) {
            refuse("confidence", fmt::format("{} twice", level), "each level once");
        }
    }
}

void validate_launch(const Settings& settings) {
    const unsigned block = settings.block_size.value_or(lanes);
    require(block >= lanes && block <= 1024 && block % lanes == 0, "block_size", block,
            "a multiple of 32 from 32 to 1024");
    const unsigned grid = settings.grid_size.value_or(1);
    require(grid >= 1 && grid <= 0x7fffffffU, "grid_size", grid, "1 to 2147483647");
    for (const int gpu : settings.gpus) require(gpu >= 0, "gpus", gpu, "device numbers from 0");
    require(settings.gpus.size() <= 64, "gpus", fmt::format("a list of {}", settings.gpus.size()),
            "at most 64 device numbers");
}

void validate_curand(const Settings& settings) {
    const auto refuse_with = [](bool asked, std::string_view other) {
        require(!asked, "generator", fmt::format("curand-mt19937 with {}", other),
                "mt19937 or philox, whose streams can be entered anywhere and on any hardware");
    };
    refuse_with(settings.backend == Backend::cpu, "the cpu backend");
    refuse_with(!settings.checkpoint.empty(), "a checkpoint");
    refuse_with(settings.target_error.has_value(), "a target error");
    refuse_with(settings.sensitivities, "sensitivities");
    refuse_with(settings.verify, "verify");
}

void validate_sampling(const Settings& settings) {
    const std::uint64_t paths = settings.paths.value_or(default_paths);
    require(!settings.antithetic || paths % 2 == 0, "paths",
            fmt::format("{} with antithetic", paths), "an even number, as the paths come in pairs");
    if (settings.generator != Generator::sobol) return;
    require(!settings.antithetic, "generator", "sobol with antithetic",
            "one of the two, as Sobol points are balanced already");
    require(paths <= sobol_max_paths, "paths", fmt::format("{} with sobol", paths),
            fmt::format("at most {}", sobol_max_paths));
}

}  // namespace

void validate(const Settings& settings) {
    const std::uint64_t paths = settings.paths.value_or(1);
    require(paths >= 1 && paths <= max_paths, "paths", paths, "a whole number from 1 to 1e15");
    if (settings.antithetic || settings.generator == Generator::sobol) validate_sampling(settings);
    const std::uint64_t training = settings.training_paths.value_or(least_training_paths);
    require(training >= least_training_paths && training <= max_paths, "training_paths", training,
            "a whole number from 1024 to 1e15");
    validate_confidence(settings.confidence);
    const double target = settings.target_error.value_or(1);
    require(target > 0 && std::isfinite(target), "target_error", target, "a number above 0");
    const unsigned threads = settings.threads.value_or(1);
    require(threads >= 1 && threads <= max_threads, "threads", threads, "1 to 4096");
    validate_launch(settings);
    require(settings.checkpoint_every >= 0, "checkpoint_every", settings.checkpoint_every,
            "0 or more seconds");
    const double time_limit = settings.time_limit.value_or(1);
    require(time_limit > 0, "time_limit", time_limit, "a number of seconds above 0");
    if (settings.generator == Generator::curand_mt19937) validate_curand(settings);
}

}  // namespace optmc
