#include "engine/problems/job.hpp"

#include "optmc/errors.hpp"
#include "pricing/exercise/policy.hpp"
#include "rng/sobol.hpp"

namespace optmc {
namespace {

std::uint64_t paths_asked(const Settings& settings) {
    const std::uint64_t most = settings.generator == Generator::sobol ? sobol_max_paths : max_paths;
    return settings.paths.value_or(settings.target_error ? most : default_paths);
}

}  // namespace

Estimation estimation_of(const Settings& settings, Arithmetic arithmetic) {
    return {.greeks = settings.greeks,
            .antithetic = settings.antithetic,
            .control_variate = settings.control_variate,
            .arithmetic = arithmetic,
            .single_precision = settings.precision == Precision::float32,
            .can_draw_again = settings.generator != Generator::curand_mt19937};
}

void refuse_settings_of_prices(const Settings& settings, std::string_view command) {
    for (const auto& [is_asked, field] : {std::pair{settings.greeks, "greeks"},
                                          {settings.sensitivities, "sensitivities"},
                                          {settings.antithetic, "antithetic"},
                                          {settings.control_variate, "control_variate"},
                                          {settings.target_error.has_value(), "target_error"}}) {
        if (!is_asked) continue;
        throw InputError({.code = "unused",
                          .field = field,
                          .message = std::string{command} +
                                     " has no use for it, as it serves a price: leave it out"});
    }
}

Job::Job(const Problem& what, const Settings& how)
    : problem(what),
      settings(how),
      paths(problem.outline().paths.value_or(paths_asked(settings))),
      levels(settings.confidence.begin(), settings.confidence.end()) {}

bool Job::paths_are_independent() const {
    return problem.outline().independent_paths && !is_sobol() && !settings.antithetic;
}

std::vector<QuantileRanks> Job::final_ranks() const {
    std::vector<QuantileRanks> ranks;
    ranks.reserve(levels.size());
    for (const ConfidenceLevel& level : levels) ranks.push_back(level.ranks(paths));
    return ranks;
}

Layout Job::layout(const Shape& shape) const {
    return {.draws = shape.draws(), .paths = paths, .most_turns = problem.outline().chunk_turns};
}

double Job::path_cost(const Shape& shape, std::uint64_t count) const {
    return problem.path_cost(shape, count, (is_sobol() ? 1.5 : 0.6) * shape.draws());
}

double Job::training_cost(const Shape& shape) const {
    if (shape.decisions == 0) return 0;
    const auto count =
        static_cast<double>(settings.training_paths.value_or(usual_training_paths(shape.columns)));
    return count * shape.decisions * shape.columns * (3.3 + shape.columns / 12.0);
}

}  // namespace optmc
