#include "engine/problems/job.hpp"

#include "engine/cpu/chunk.hpp"

namespace optmc {
namespace {

constexpr Position book_as_position{.quantity = -1, .premium = 0};

std::uint64_t paths_asked(const Settings& settings) {
    const std::uint64_t most = settings.generator == Generator::sobol ? sobol_max_paths : max_paths;
    return settings.paths.value_or(settings.target_error ? most : default_paths);
}

}  // namespace

Job::Job(std::span<const Position> all_positions, const Settings& all_settings)
    : positions(all_positions),
      settings(all_settings),
      paths(paths_asked(settings)),
      levels(settings.confidence.begin(), settings.confidence.end()) {}

Job::Job(const RiskPlan& plan, const RiskRequest& asked, const Settings& all_settings)
    : Job({&book_as_position, 1}, all_settings) {
    book = &plan;
    request = &asked;
    if (plan.is_historical()) paths = plan.moves.scenarios;
}

bool Job::paths_are_independent() const {
    const bool overlap = book != nullptr && book->is_historical() && book->horizon_days > 1;
    return !is_sobol() && !settings.antithetic && !overlap;
}

bool Job::is_certain(std::size_t i) const {
    return book == nullptr && optmc::is_certain(positions[i]);
}

Shape Job::shape(std::size_t i) const {
    if (book != nullptr) return {.normals = max(book->moves.normals, 1)};
    return shape_of(positions[i], estimation());
}

Prepared Job::prepare(std::size_t i) const {
    return book != nullptr ? book->prepared : optmc::prepare(positions[i], estimation());
}

Layout Job::layout(const Shape& shape) const {
    return {.draws = shape.draws(),
            .paths = paths,
            .most_turns = book != nullptr ? risk_chunk_turns : price_chunk_turns};
}

double Job::path_cost(const Shape& shape, std::uint64_t count) const {
    const double drawing = (is_sobol() ? 1.5 : 0.6) * shape.draws();
    if (book != nullptr) {
        return 1 + drawing + 0.02 * static_cast<double>(book->moves.weights.size()) +
               static_cast<double>(book->legs.size());
    }
    const double walks = Walked{estimation()}.walks();
    const double own = shape.walked ? 0.5 + 0.5 * walks * shape.draws() * shape.normals
                                    : 0.37 + 0.03 * shape.steps;
    const std::uint64_t passes = (count + cpu::positions_per_pass - 1) / cpu::positions_per_pass;
    return drawing * static_cast<double>(passes) + own * static_cast<double>(count);
}

}  // namespace optmc
