// The threads and GPUs that an Engine keeps, and the choice among them for a job.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/devices/device_group.hpp"
#include "engine/devices/node.hpp"
#include "engine/problems/job.hpp"
#include "optmc/machine.hpp"

namespace optmc {

// The hardware chosen for one job on this rank.
struct Placement {
    DeviceSetup devices;
    Isa isa = Isa::scalar;
    std::vector<int> gpus;
    double startup_seconds = 0;
    std::vector<Diagnostic> warnings;
};

class Hardware {
public:
    explicit Hardware(Ranks& ranks);  // collective

    // Collective. Throws InputError for hardware that does not exist, and RunError for hardware
    // that fails.
    Placement place(const Job& job);

    [[nodiscard]] cpu::Threads threads(const Settings& settings);
    [[nodiscard]] Workspace& workspace() { return workspace_; }
    [[nodiscard]] Isa isa(const Settings& settings) const;

private:
    [[nodiscard]] double compile_seconds(const Job& job) const;
    [[nodiscard]] bool gpu_would_pay(const Job& job, double cpu_seconds) const;
    DeviceSetup cpu_setup(const Settings& settings, Isa chosen);
    std::vector<int> offered_gpus(const Settings& settings);
    Simulator* simulator_on(const GpuInfo& gpu, std::size_t index);
    void open_pipeline(Placement& placement);
    void open_gpus(const Settings& settings, const std::vector<int>& offered, Placement& placement);
    void warn_of_waste(const Settings& settings, Placement& placement) const;

    Ranks& ranks_;
    NodeShare node_;
    std::vector<Isa> isas_;
    cpu::ThreadPool pool_;
    GpuList gpus_;
    bool looked_for_gpus_ = false;
    // The simulators opened on each GPU. A pipeline has several, and so has a GPU listed twice.
    std::map<int, std::vector<std::unique_ptr<Simulator>>> opened_;
    Workspace workspace_;
};

}  // namespace optmc
