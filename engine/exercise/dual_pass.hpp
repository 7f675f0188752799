// The pass that finds each policy's dual bound, once the prices are known. The ranks share out the
// outer paths, and a checkpoint keeps each bound that is finished.
#pragma once

#include <optional>
#include <vector>

#include "engine/run/driver.hpp"
#include "pricing/trades/dual.hpp"

namespace optmc {

class DualPass final : public Pass {
public:
    // It is collective. The arguments must outlive it.
    DualPass(const Job& job, Driver& driver, Ranks& ranks, DeviceGroup& devices);

    [[nodiscard]] bool finished() const override { return next_ == items_.size(); }
    [[nodiscard]] double share_done() const override;
    double play_round(LoadBalance* balance, double seconds) override;

private:
    struct Current {
        std::shared_ptr<const PreparedTrade> trade;
        DualPrograms programs;
        DualSizes sizes;
        int draws = 0;
        double outer_cost = 0;  // of one outer path, with its inner ones
    };

    void begin_item();
    [[nodiscard]] std::vector<double> gaps_on(Range outer_paths);
    void finish_item();

    const Job& job_;
    Driver& driver_;
    Ranks& ranks_;
    DeviceGroup& devices_;
    std::vector<std::uint32_t> items_;  // that lack their bound
    std::vector<std::uint64_t> paths_;  // of their prices
    std::size_t next_ = 0;
    std::optional<Current> current_;
    std::uint64_t done_ = 0;    // of its outer paths
    std::vector<double> gaps_;  // of those, on rank 0
};

// Whether the result has a policy, whose dual bound exists and has not been found.
bool lacks_dual_bound(const Valuation& result);

}  // namespace optmc
