// The numbers that a regression finds, laid out in one array so that a GPU returns them in one
// copy.
#pragma once

#include <cstddef>

#include "pricing/exercise/basis.hpp"

namespace optmc {

// At each decision the paths that go on are of two kinds, each with a regression of its own. A
// candidate is offered more than the least that waiting ever gave. The others are only hedged.
enum PathKind { others, candidates, path_kinds };

// One decision's part of the array. Amounts have the sign that makes more better for the decider.
template <class Number>
class DecisionFit {
public:
    OPTMC_KERNEL DecisionFit(Number* all, const Basis& basis, int decision)
        : first_(all + size(basis) * decision),
          features_(basis.features),
          kind_size_(kind_size(basis)) {}

    [[nodiscard]] static OPTMC_KERNEL std::size_t size(const Basis& basis) {
        return 2 + path_kinds * kind_size(basis);
    }

    // A candidate's offer is above it.
    [[nodiscard]] OPTMC_KERNEL Number& floor() const { return first_[0]; }

    // 1 if waiting gives the floor for certain, so that every candidate takes the offer.
    [[nodiscard]] OPTMC_KERNEL Number& is_exact() const { return first_[1]; }

    [[nodiscard]] OPTMC_KERNEL Number& paths(int kind) const {
        return first_[2 + kind * kind_size_];
    }

    // A factor and an offset for each feature, which give its atom.
    [[nodiscard]] OPTMC_KERNEL Number* scales(int kind) const { return &paths(kind) + 1; }

    // For the candidates, the columns that are no hedge add up to the gain from waiting.
    [[nodiscard]] OPTMC_KERNEL Number* coefficients(int kind) const {
        return scales(kind) + 2 * features_;
    }

private:
    [[nodiscard]] static OPTMC_KERNEL std::size_t kind_size(const Basis& basis) {
        return 1 + 2 * basis.features + basis.column_count;
    }

    Number* first_;
    int features_;
    std::size_t kind_size_;
};

}  // namespace optmc
