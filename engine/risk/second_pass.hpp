// Shares out risk's second pass (attribution.hpp) among the ranks, round by round.
#pragma once

#include "engine/problems/risk_problem.hpp"
#include "engine/run/driver.hpp"

namespace optmc {

class SecondPass final : public Pass {
public:
    // Collective. Only rank 0 has a state; the pass carries on from the attribution saved there, if
    // that was begun for the same request.
    SecondPass(const RiskProblem& problem, const Job& job, Ranks& ranks, DeviceGroup& devices,
               const Task& task, RunState* state);

    [[nodiscard]] bool finished() const override { return done_ == task_.layout.chunks(); }
    double play_round(LoadBalance* balance, double seconds) override;

private:
    [[nodiscard]] std::vector<std::uint64_t> share_out(const LoadBalance& balance,
                                                       double seconds) const;
    [[nodiscard]] bool bounds_would_pay() const;
    [[nodiscard]] double chunk_cost() const;

    const RiskProblem& problem_;
    const Job& job_;
    Ranks& ranks_;
    DeviceGroup& devices_;
    AttributionTask task_;
    std::vector<LossBound> loss_bounds_;
    Attribution* attribution_ = nullptr;
    std::uint64_t done_ = 0;  // the number of chunks done
    bool streams_ = false;    // whether rank 0 wants every scenario's loss
};

}  // namespace optmc
