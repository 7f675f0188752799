// The pass that finds the sensitivities, and the Greeks that come from them, once the prices are
// known. It takes one item after another, and the ranks share out each one's chunks.
#pragma once

#include <memory>
#include <vector>

#include "engine/run/driver.hpp"
#include "engine/sensitivities/reverse_item.hpp"

namespace optmc {

inline constexpr int most_coarseness = 2;

class ReversePass final : public Pass {
public:
    // It is collective. The job's problem must be of trades, and the arguments must outlive it.
    ReversePass(const Job& job, Driver& driver, Ranks& ranks, DeviceGroup& devices,
                std::unique_ptr<ReverseItem> guess);

    [[nodiscard]] bool finished() const override;
    [[nodiscard]] double share_done() const override;
    double play_round(LoadBalance* balance, double seconds) override;

private:
    void take_formulas();
    void begin_item();
    double run_some_chunks(LoadBalance* balance, double seconds);
    void end_item();

    const Job& job_;
    Driver& driver_;
    Ranks& ranks_;
    DeviceGroup& devices_;
    std::unique_ptr<ReverseItem> guess_;
    std::vector<PendingItem> pending_;  // those with no paths are priced by formula
    std::size_t next_ = 0;
    std::unique_ptr<ReverseItem> current_;
    ReverseState own_;  // of a rank that has no RunState; its sums are only a round's
    ReverseState& state_;
};

// Prepares a lone trade's pass while a GPU prices it, on a guess at what that will find. A wrong
// guess is not used. Returns null for any other job.
std::unique_ptr<ReverseItem> guess_reverse_item(const Job& job, Driver& driver,
                                                const DeviceSetup& setup);

// Whether the item's Greeks are to come from this pass, and have not yet.
bool lacks_greeks(const Job& job, std::size_t item, const Valuation& result);

// The same for those or its sensitivities, unless a warning has said why it has none.
bool awaits_reverse_pass(const Job& job, std::size_t item, const Valuation& result);

}  // namespace optmc
