// The CPU backend: threads take chunks as they come free.
#pragma once

#include "engine/cpu/stages.hpp"
#include "engine/devices/task.hpp"

namespace optmc::cpu {

class CpuSimulator : public Simulator {
public:
    explicit CpuSimulator(const Stages& stages) : stages_(stages) {}

    [[nodiscard]] std::string name() const override { return "the CPU"; }
    void start(const Task& /*task*/) override {}
    void finish(const Task& task, Delivery& delivery) override;
    void start_attribution(const AttributionTask& /*task*/) override {}
    void finish_attribution(const AttributionTask& task, Delivery& delivery) override;
    void start_reverse(const ReverseTask& /*task*/) override {}
    void finish_reverse(const ReverseTask& task, std::span<std::int64_t> sums) override;
    std::vector<double> train(const TrainingTask& task) override;
    std::vector<double> walk_inner(const InnerTask& task) override;

private:
    const Stages& stages_;
};

}  // namespace optmc::cpu
