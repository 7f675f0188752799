// One trade in the reverse pass: its tasks, and what becomes of their sums.
#pragma once

#include <vector>

#include "engine/devices/device_group.hpp"
#include "engine/devices/reverse_task.hpp"
#include "engine/problems/job.hpp"
#include "pricing/sensitivities/trade_reverse.hpp"

namespace optmc {

// What rank 0 knows of an item from its price.
struct PendingItem {
    std::uint32_t item = 0;
    std::uint64_t paths = 0;
    double size = 0;  // no outcome is larger

    friend bool operator==(const PendingItem&, const PendingItem&) = default;
};

class ReverseItem {
public:
    // `plan` is the one that it was priced by, if it has a policy.
    ReverseItem(const Job& job, const DeviceSetup& setup, const PendingItem& pending,
                const TradePlan* plan, int coarseness);

    [[nodiscard]] bool is_for(const PendingItem& pending, int coarseness) const {
        return pending == pending_ && coarseness == request_.coarseness;
    }

    [[nodiscard]] Layout layout() const { return tasks_[0].layout; }
    [[nodiscard]] double chunk_cost() const;
    [[nodiscard]] std::size_t sum_count() const;

    // Says why it cannot be run, if it cannot.
    [[nodiscard]] std::optional<Diagnostic> refusal() const;

    // Adds to the sums, or replaces them if they are stale.
    void run(DeviceGroup& devices, Range chunks, std::vector<std::int64_t>& sums, bool are_stale);
    [[nodiscard]] bool overflows(PassSums sums) const;

    // Adds the figures that the job asks for.
    void complete(PassSums sums, Valuation& result);

private:
    const Job& job_;
    PendingItem pending_;
    Shape shape_;
    ReverseRequest request_;
    TradeReverse reverse_;
    std::vector<SobolDimension> sobol_;
    std::vector<std::vector<Subject>> subjects_;  // these two are by pass
    std::vector<ReverseTask> tasks_;
};

}  // namespace optmc
