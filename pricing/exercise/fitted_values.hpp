// Records what a fitted regression says of a path: the gain from waiting, and the hedges' sizes.
#pragma once

#include <map>
#include <span>
#include <vector>

#include "pricing/exercise/policy.hpp"
#include "pricing/program/recorder.hpp"

namespace optmc {

// It serves one recording, into whose table it puts each spline once.
class FittedValues {
public:
    // The arguments must outlive it.
    FittedValues(Recorder& recorder, const Policy& policy);

    // For a candidate, over the offer.
    Traced gain_from_waiting(int decision, std::span<const Traced> features);

    [[nodiscard]] std::vector<Traced> hedge_sizes(int decision, PathKind kind,
                                                  std::span<const Traced> features) const;

private:
    [[nodiscard]] std::vector<Traced> atoms_of(int decision, PathKind kind,
                                               std::span<const Traced> features) const;
    WholeCell spline_of(int decision, int primary);

    Recorder& recorder_;
    const Policy& policy_;
    const Basis& basis_;
    std::vector<int> owners_;  // the primary whose spline has each column, or -1
    std::map<std::pair<int, int>, WholeCell> splines_;
    // The other columns, but for the hedges'. Those with the same first two atoms share that
    // product.
    std::map<std::pair<int, int>, std::vector<int>> products_;
};

}  // namespace optmc
