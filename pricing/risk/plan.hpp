// The plan: a book's contracts and moves, prepared for revaluation in every scenario.
//
// Entries with the same terms are netted into one contract, and contracts are put in the order of
// their terms. So the order of a book's rows changes no bit, and opposites cancel exactly.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "optmc/risk.hpp"
#include "pricing/paths/prepared.hpp"
#include "pricing/risk/moves.hpp"

namespace optmc {

struct RiskPlan {
    // Throws InputError.
    RiskPlan(std::span<const BookEntry> book, const RiskRequest& request,
             Arithmetic version = newest_arithmetic);

    struct Entry {
        std::uint32_t contract;
        std::uint32_t name;  // its underlying's index in `names`
        double size;         // turns a value of the contract's legs into this entry's money
    };

    Arithmetic arithmetic;           // the version whose rules made the plan
    std::vector<std::string> names;  // the underlyings' names, sorted
    std::uint32_t horizon_days;
    Moves moves;
    std::vector<Entry> entries;            // in the book's order
    std::vector<Leg> legs;                 // as in RiskView; a contract is worth about 1 at most
    std::vector<std::uint32_t> contracts;  // as in RiskView
    double unit = 1;                       // a simulated loss of 1, in money; a power of two
    bool has_early_expiry = false;         // whether some option expires before the horizon
    double expiry_grain = 0;               // as ExpiryRows::grain

    [[nodiscard]] RiskView view() const;
    [[nodiscard]] const Leg& first_leg(std::size_t contract) const {
        return legs[contracts[contract]];
    }
    [[nodiscard]] bool is_historical() const { return moves.scenarios > 0; }

private:
    std::vector<int> choose_rows(std::span<const BookEntry> book, const RiskRequest& request);
};

// Prepares the plan as one item whose outcome is the book's loss. The result points to the plan.
Prepared prepare(const RiskPlan& plan);

inline RiskView RiskPlan::view() const {
    constexpr std::size_t legs_per_slice = 256;
    constexpr std::size_t most_slices = 32;
    return {.legs = legs.data(),
            .contracts = contracts.data(),
            .bands = moves.bands.data(),
            .weights = moves.weights.data(),
            .bridge = moves.bridge.data(),
            .history = is_historical() ? moves.history.data() : nullptr,
            .scenarios = moves.scenarios,
            .leg_count = static_cast<std::uint32_t>(legs.size()),
            .contract_count = static_cast<std::uint32_t>(contracts.size() - 1),
            .underlyings = static_cast<int>(names.size()),
            .rows = static_cast<int>(moves.rows()),
            .band_count = static_cast<int>(moves.bands.size()),
            .slices = static_cast<int>(
                std::clamp<std::size_t>(legs.size() / legs_per_slice, 1, most_slices))};
}

}  // namespace optmc
