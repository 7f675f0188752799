// Chooses the factors that a book needs, builds their moves, and finds each one's row.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "pricing/risk/exposure.hpp"
#include "pricing/risk/moves.hpp"

namespace optmc {

// The rows of one underlying's moves to the horizon. It has -1 for what does not move.
struct UnderlyingRows {
    int spot = -1;
    int vol = -1;
    int way = -1;  // a standard normal, for BarrierTables
};

struct FactorRows {
    // Throws InputError.
    FactorRows(std::span<const BookEntry> book, std::span<const Exposure> exposures,
               const RiskRequest& request);

    std::vector<std::string> underlyings;  // sorted; they include the pairs that convert its values
    std::vector<UnderlyingRows> rows;      // by underlying
    std::vector<std::string> factors;      // sorted; Moves::Row::name is an index into these
    Moves moves;

    [[nodiscard]] std::size_t index_of(const std::string& underlying) const;

    // For the row of a spot, at the horizon or at an expiry.
    [[nodiscard]] std::size_t underlying_in(int row) const {
        return underlying_of_factor_[moves.row(row).name];
    }

private:
    std::vector<std::size_t> underlying_of_factor_;
};

}  // namespace optmc
