// The problem behind Engine::risk: one item, whose outcome is a whole book's loss in a scenario.
#pragma once

#include "engine/problems/job.hpp"
#include "optmc/risk.hpp"
#include "pricing/risk/plan.hpp"

namespace optmc {

class RiskProblem final : public Problem {
public:
    // Throws InputError. The request must outlive the problem.
    RiskProblem(std::span<const BookEntry> book, const RiskRequest& request,
                const Settings& settings, Arithmetic arithmetic);

    [[nodiscard]] const RiskPlan& plan() const { return plan_; }
    [[nodiscard]] const RiskRequest& request() const { return request_; }

    [[nodiscard]] Identity identity() const override;
    [[nodiscard]] Shape shape(std::size_t item) const override;
    [[nodiscard]] Prepared prepare(std::size_t /*item*/) const override { return prepared_; }
    [[nodiscard]] double path_cost(const Shape& shape, std::uint64_t count,
                                   double drawing) const override;
    [[nodiscard]] double deviation(std::size_t item) const override;
    [[nodiscard]] bool needs(Correction correction, const Settings& settings) const override;
    [[nodiscard]] bool accepts(const Valuation& first_pass,
                               const Attribution& second_pass) const override;

private:
    RiskProblem(RiskPlan plan, const RiskRequest& request);

    RiskPlan plan_;
    const RiskRequest& request_;
    Prepared prepared_;
};

}  // namespace optmc
