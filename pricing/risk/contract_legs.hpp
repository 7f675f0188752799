// The legs of one contract whose value at the horizon is a formula of its moves.
#pragma once

#include <vector>

#include "pricing/arithmetic.hpp"
#include "pricing/risk/exposure.hpp"
#include "pricing/risk/leg.hpp"

namespace optmc {

double power_of_two_above(double amount);

// They are at the horizon or at its expiry, in multiples of `unit`. The first also holds today's
// value.
struct ContractLegs {
    std::vector<Leg> legs;
    double unit;
};

// Its spot and its vol hardly ever grow by more than `growth`.
ContractLegs contract_legs(const BookEntry& entry, const Exposure& exposure, double horizon,
                           double growth, Arithmetic arithmetic);

}  // namespace optmc
