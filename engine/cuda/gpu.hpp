// All that the engine knows of CUDA. A build without it links absent.cpp behind this header.
#pragma once

#include <memory>
#include <string>

#include "engine/devices/task.hpp"
#include "optmc/machine.hpp"

namespace optmc::cuda {

std::string toolkit_version();  // empty without CUDA

GpuList find();

// Whether this process is a forked child of one that called find(). It can use no GPU.
bool lost_to_fork();

// Opens a GPU for simulation, which creates its context. Throws RunError, which names the GPU, if
// it is busy or this build has no code for it.
std::unique_ptr<Simulator> open(const GpuInfo& gpu);

// A named range on a GPU profiler's timeline (NVTX).
class Marker {
public:
    explicit Marker(const char* name);
    Marker(const Marker&) = delete;
    Marker& operator=(const Marker&) = delete;
    ~Marker();  // NOLINT(performance-trivially-destructible): only in a build without CUDA
};

}  // namespace optmc::cuda
