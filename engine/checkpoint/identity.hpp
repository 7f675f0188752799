// Which job a checkpoint belongs to: everything that changes the numbers, by name.
#pragma once

#include <string>
#include <vector>

#include "engine/problems/job.hpp"

namespace optmc {

struct Trait {
    std::string name;
    std::string value;
};

// A trait at its default is left out, so a release that adds a field still knows older files.
using Identity = std::vector<Trait>;

Identity identity_of(const Job& job, Backend backend);

// Names the first trait that differs, with both values; empty where none does.
std::string difference(const Identity& saved, const Identity& asked);

}  // namespace optmc
