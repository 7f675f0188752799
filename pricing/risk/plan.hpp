// The plan: a book's contracts and moves, prepared for revaluation in every scenario.
//
// Entries with the same terms are netted into one contract, and contracts are put in the order of
// their terms. So the order of a book's rows changes no bit, and opposites cancel exactly.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "optmc/risk.hpp"
#include "pricing/paths/prepared.hpp"
#include "pricing/risk/factor_rows.hpp"
#include "pricing/risk/tabled.hpp"

namespace optmc {

struct RiskPlan {
    // Throws InputError. The book and the request must outlive it. If it has `tabled` contracts, it
    // is not ready until `store` has been given their values.
    RiskPlan(std::span<const BookEntry> book, const RiskRequest& request,
             Arithmetic version = newest_arithmetic, const ForEach& for_each = one_by_one);

    // The plan of some of a ready plan's entries, in the same scenarios. It has no `entries`.
    RiskPlan(const RiskPlan& whole, std::span<const std::uint32_t> some);

    struct Entry {
        std::uint32_t contract;
        double size;  // turns a value of the contract's legs into this entry's money
    };

    // What a plan has in common with those of its parts.
    struct Shared {
        FactorRows factors;
        std::vector<double> tables{};  // as in RiskView
    };

    Arithmetic arithmetic;  // the version whose rules made the plan
    std::uint32_t horizon_days;
    std::vector<Entry> entries;            // in the book's order
    std::vector<Leg> legs;                 // as in RiskView; a contract is worth about 1 at most
    std::vector<std::uint32_t> contracts;  // as in RiskView
    std::vector<TabledContract> tabled;    // by contract
    std::vector<Diagnostic> warnings;      // about the trades and their markets today
    double unit = 1;                       // a simulated loss of 1, in money; a power of two
    bool has_early_expiry = false;         // whether some option expires before the horizon
    double expiry_grain = 0;               // as ExpiryRows::grain
    bool is_plain = true;                  // as in RiskView

    // Takes one for each of `tabled`.
    void store(std::span<const StoredValues> values);

    [[nodiscard]] const FactorRows& factors() const { return shared_->factors; }
    [[nodiscard]] const Moves& moves() const { return shared_->factors.moves; }
    [[nodiscard]] const std::vector<double>& tables() const { return shared_->tables; }
    [[nodiscard]] RiskView view() const;
    [[nodiscard]] const Leg& first_leg(std::size_t contract) const {
        return legs[contracts[contract]];
    }
    [[nodiscard]] bool is_historical() const { return moves().scenarios > 0; }
    [[nodiscard]] bool is_whole() const { return !entries.empty(); }

    // It differs for each job's plan, and is the same for its parts.
    [[nodiscard]] std::shared_ptr<const void> token() const { return shared_; }

    // Null for a contract that has a formula.
    [[nodiscard]] const TabledContract* tabled_as(std::uint32_t contract) const;

    // The rows of the spots that a contract depends on.
    [[nodiscard]] std::span<const int> spot_rows(std::uint32_t contract) const;

    // The loss on 1 of a contract, in its own unit, from a scenario's every row.
    [[nodiscard]] double contract_loss(std::uint32_t contract, std::span<const double> moves) const;

private:
    class Builder;

    void finish();  // once every leg is known

    std::shared_ptr<Shared> shared_;
};

// Prepares the plan as one item whose outcome is the book's loss. The result points to the plan.
Prepared prepare(const RiskPlan& plan);

inline RiskView RiskPlan::view() const {
    constexpr std::size_t legs_per_slice = 256;
    constexpr std::size_t most_slices = 32;
    const Moves& all = moves();
    return {.legs = legs.data(),
            .contracts = contracts.data(),
            .bands = all.bands.data(),
            .weights = all.weights.data(),
            .bridge = all.bridge.data(),
            .history = is_historical() ? all.history.data() : nullptr,
            .scenarios = all.scenarios,
            .leg_count = static_cast<std::uint32_t>(legs.size()),
            .contract_count = static_cast<std::uint32_t>(contracts.size() - 1),
            .underlyings = static_cast<int>(all.underlyings.size()),
            .rows = static_cast<int>(all.rows()),
            .band_count = static_cast<int>(all.bands.size()),
            .slices = static_cast<int>(
                std::clamp<std::size_t>(legs.size() / legs_per_slice, 1, most_slices)),
            .tables = tables().data(),
            .is_plain = is_plain};
}

}  // namespace optmc
