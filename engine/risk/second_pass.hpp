// Shares out a book's replay (replay.hpp) among the ranks, round by round.
#pragma once

#include "engine/devices/device_group.hpp"
#include "engine/run/schedule.hpp"
#include "optmc/ranks.hpp"

namespace optmc {

// Its constructor and its rounds are collective. Only rank 0 has a state, or a pace.
class SecondPass {
public:
    // Carries on from the state's findings, where they will serve.
    SecondPass(const Job& job, Ranks& ranks, DeviceGroup& devices, const Task& task,
               RunState* state);
    SecondPass(const SecondPass&) = delete;
    SecondPass& operator=(const SecondPass&) = delete;
    ~SecondPass() = default;

    [[nodiscard]] bool finished() const { return done_ == task_.layout.chunks(); }

    // Of about this many seconds. Returns how long this rank worked.
    double play_round(LoadBalance* balance, double seconds);

private:
    [[nodiscard]] std::vector<std::uint64_t> share_out(const LoadBalance& balance,
                                                       double seconds) const;
    [[nodiscard]] bool bounds_would_pay() const;
    [[nodiscard]] double chunk_cost() const;

    const Job& job_;
    Ranks& ranks_;
    DeviceGroup& devices_;
    Task task_;
    Cuts cuts_;
    std::vector<LossBound> loss_bounds_;
    Attribution* attribution_ = nullptr;
    std::uint64_t done_ = 0;  // chunks
    bool streams_ = false;    // rank 0 wants every loss
};

}  // namespace optmc
