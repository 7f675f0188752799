// The CPU backend: threads take chunks as they come free.
#pragma once

#include <vector>

#include "engine/cpu/stages.hpp"
#include "engine/cpu/thread_pool.hpp"

namespace optmc::cpu {

class CpuSimulator final : public Simulator {
public:
    CpuSimulator(const Stages& stages, Crew crew) : stages_(stages), crew_(crew) {}

    [[nodiscard]] std::string name() const override { return "the CPU"; }
    void start(const Task& /*task*/) override {}
    void finish(const Task& task, Delivery& delivery) override;

private:
    const Stages& stages_;
    Crew crew_;
};

}  // namespace optmc::cpu
