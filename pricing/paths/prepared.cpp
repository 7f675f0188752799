#include "pricing/paths/prepared.hpp"

#include "pricing/program/evaluate.hpp"

namespace optmc {

double outcome_at(const Prepared& prepared, int draws, double sum) {
    if (std::holds_alternative<Programmed>(prepared.recipe)) {
        return evaluate(prepared.path, 1, [&](std::size_t /*draw*/) { return sum / draws; })[0];
    }
    const European* plain = std::get_if<European>(&prepared.recipe);
    return (plain != nullptr ? *plain : std::get<EuropeanGreeks>(prepared.recipe)).settle(sum)[0];
}

}  // namespace optmc
