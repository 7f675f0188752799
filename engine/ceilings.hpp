// Builds a book's ceilings, from one group of evenly spaced moves.
#pragma once

#include <vector>

#include "engine/cpu/stages.hpp"
#include "pricing/book/ceiling.hpp"

namespace optmc {

// For simulated moves in double precision; underlying by underlying.
std::vector<Ceiling> ceilings_of(const BookPlan& book, const cpu::Stages& stages,
                                 cpu::Crew crew = {});

}  // namespace optmc
