#include "pricing/exercise/policy.hpp"

#include <algorithm>
#include <bit>
#include <span>

#include "optmc/settings.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

constexpr std::uint64_t default_paths_a_column = 512;
constexpr int least_columns = 48;  // that few paths cut a basis down to

// A trade far out of the money takes so many times the paths, in steps of 4, until some decision
// has enough candidates.
constexpr std::uint64_t most_growth = 16;
constexpr double enough_candidates = 1024;

constexpr double least_significance = 2.5;  // in standard errors

double most_candidates_of(const Policy& policy) {
    double most = 0;
    for (int d = 0; d < std::ssize(policy.decisions); ++d) {
        if (policy.of(d).is_exact() == 0) most = std::max(most, policy.of(d).paths(candidates));
    }
    return most;
}

Mean mean_of(std::span<const double> values) {
    const auto count = static_cast<double>(values.size());
    double sum = 0;
    double squares = 0;
    for (const double value : values) {
        sum += value - values[0];
        squares += (value - values[0]) * (value - values[0]);
    }
    return {.value = values[0] + sum / count,
            .error = sqrt(std::max(squares - sum * sum / count, 0.0)) / count};
}

// `memory` is the program's values for each path.
std::uint64_t most_training_paths(const Basis& basis, int decisions, int memory) {
    const auto room = [&](int groups) {
        return Regression{.basis = basis, .decisions = decisions, .groups = groups}.room_size();
    };
    const std::uint64_t numbers = most_training_memory / sizeof(double);
    const std::uint64_t a_group = room(1) - room(0) + std::uint64_t{Regression::group} * memory;
    return (numbers - std::min<std::uint64_t>(room(0), numbers)) / a_group * Regression::group;
}

// Its hedges stay.
void wait_always(Policy& policy) {
    for (int d = 0; d < std::ssize(policy.decisions); ++d) {
        const DecisionFit fit(policy.fit.data(), policy.basis, d);
        for (int j = 0; fit.is_exact() == 0 && j < policy.basis.column_count; ++j) {
            if (!policy.basis.is_hedge(j)) fit.coefficients(candidates)[j] = 0;
        }
    }
}

}  // namespace

double Policy::gain_today() const {
    const bool has_offer =
        !decisions.empty() && decisions[0].draws == 0 && of(0).paths(candidates) > 0;
    return has_offer ? -of(0).coefficients(candidates)[0] : 0;
}

std::uint64_t usual_training_paths(int columns) {
    return std::bit_ceil(default_paths_a_column * columns);
}

int columns_for(const Basis& basis, int decisions, const Training& training) {
    const std::uint64_t paths =
        std::min(training.paths.value_or(usual_training_paths(basis.column_count)),
                 most_training_paths(basis, decisions, (decisions + 1) * basis.kept()));
    return static_cast<int>(std::clamp<std::uint64_t>(paths / default_paths_a_column, least_columns,
                                                      Basis::most_columns));
}

void train(Policy& policy, const TrainingProgram& program, const Training& training) {
    const int decisions = static_cast<int>(policy.decisions.size());
    const int memory = program.path.program->memory;
    const std::uint64_t most = most_training_paths(policy.basis, decisions, memory);
    require(most >= least_training_paths, "exercise", fmt::format("a right on {} dates", decisions),
            "fewer dates or underlyings, as even 1024 training paths would take over 2 GiB");
    policy.fit.assign(DecisionFit<double>::size(policy.basis) * std::max(decisions, 1), 0);
    if (!training.run || decisions == 0) return;

    std::vector<double> sides;
    for (const Decision& decision : policy.decisions) sides.push_back(decision.side);
    Regression job{.basis = policy.basis,
                   .decisions = decisions,
                   .memory = memory,
                   .has_floors = std::ranges::count(sides, sides[0]) == decisions,
                   .sides = sides.data()};
    const std::uint64_t usual = usual_training_paths(policy.basis.column_count);
    for (std::uint64_t wanted = training.paths.value_or(usual);; wanted *= 4) {
        job.groups = static_cast<int>((std::min(wanted, most) - 1) / Regression::group + 1);
        policy.paths = job.paths();
        policy.fit = training.run(program, job);
        const double found = most_candidates_of(policy);
        if (training.paths || found == 0 || found >= enough_candidates || wanted >= most ||
            wanted >= most_growth * usual) {
            break;
        }
    }
    const auto results = std::span(policy.fit).subspan(job.fit_size());
    const Mean gain = mean_of(results.first(job.paths()));
    const Mean value = mean_of(results.last(job.paths()));
    policy.fit.resize(job.fit_size());
    policy.fit.shrink_to_fit();
    // A policy that only fits noise would lose to never ending early.
    if (gain.value > least_significance * gain.error || !job.has_floors || policy.ends_today()) {
        policy.value = value;
    } else {
        wait_always(policy);
    }
}

}  // namespace optmc
