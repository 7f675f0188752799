// Finds the length of each list in a script, which only a trade's terms and underlyings settle.
#pragma once

#include <cstddef>
#include <vector>

#include "pricing/contracts/script.hpp"
#include "pricing/contracts/tracer.hpp"

namespace optmc::contracts {

// A single number has the length 1, and goes with a list of any length.
struct Lengths {
    std::vector<int> of_expression;
    std::vector<int> of_symbol;     // a state is a list throughout, if any line sets it to one
    std::vector<std::size_t> work;  // the operations in one run of each block, on all elements
};

// Throws InputError for a term that is missing, for lists of different lengths, for a list where
// one number is needed, and for a program beyond the limits.
Lengths lengths_of(const Script& script, const ContractInputs& inputs, const Recorder& recorder);

}  // namespace optmc::contracts
