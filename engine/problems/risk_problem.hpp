// The problem behind Engine::risk. Its first item's outcome is the whole book's loss in a scenario,
// and each further one's is that of a group.
#pragma once

#include <deque>

#include "engine/problems/job.hpp"
#include "optmc/risk.hpp"
#include "pricing/risk/plan.hpp"

namespace optmc {

// Throws InputError for a setting that serves only a price, and for a request that is out of range.
void validate_risk(std::size_t entries, const RiskRequest& request, const Settings& settings);

class RiskProblem final : public Problem {
public:
    // The plan must be ready, and the request must outlive the problem.
    RiskProblem(RiskPlan plan, const RiskRequest& request);

    [[nodiscard]] const RiskPlan& plan() const { return plans_[0]; }
    [[nodiscard]] const RiskRequest& request() const { return request_; }

    [[nodiscard]] Identity identity() const override;
    [[nodiscard]] Shape shape(std::size_t item) const override;
    [[nodiscard]] Prepared prepare(std::size_t item) const override { return prepared_[item]; }
    [[nodiscard]] double path_cost(const Shape& shape, std::uint64_t count,
                                   double drawing) const override;
    [[nodiscard]] double deviation(std::size_t item) const override;
    [[nodiscard]] bool needs(Correction correction, const Settings& settings) const override;
    [[nodiscard]] bool accepts(const Valuation& first_pass,
                               const Attribution& second_pass) const override;

private:
    std::deque<RiskPlan> plans_;  // by item
    const RiskRequest& request_;
    std::vector<Prepared> prepared_;
    double revaluation_cost_ = 0;
};

}  // namespace optmc
