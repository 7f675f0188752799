// Implements gpu.hpp for a build without CUDA.
#include "engine/cuda/gpu.hpp"
#include "optmc/errors.hpp"

namespace optmc::cuda {

std::string toolkit_version() {
    return {};
}

GpuList find() {
    return {.gpus = {}, .why_none = "this build has no CUDA support"};
}

bool lost_to_fork() {
    return false;
}

std::unique_ptr<Simulator> open(const GpuInfo& /*gpu*/) {
    throw RunError(find().why_none);
}

Marker::Marker(const char* /*name*/) {}
Marker::~Marker() = default;

}  // namespace optmc::cuda
