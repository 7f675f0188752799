// The CUDA runtime's small services: which GPUs there are, errors, and marks for profilers.
#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>

#include <algorithm>

#include "engine/cuda/gpu.hpp"
#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {
namespace {

constexpr int oldest_architecture = 75;

GpuInfo describe(int number, const cudaDeviceProp& device) {
    const auto warps = device.sharedMemPerBlockOptin / shared_bytes_per_warp;
    return {
        .number = number,
        .name = device.name,
        .compute_capability = fmt::format("{}.{}", device.major, device.minor),
        .memory_bytes = device.totalGlobalMem,
        .multiprocessors = static_cast<unsigned>(device.multiProcessorCount),
        .warp_size = static_cast<unsigned>(device.warpSize),
        .max_block_size =
            std::min<unsigned>(device.maxThreadsPerBlock, static_cast<unsigned>(warps) * lanes),
        .max_grid_size = static_cast<unsigned>(device.maxGridSize[0]),
        .max_threads_per_multiprocessor = static_cast<unsigned>(device.maxThreadsPerMultiProcessor),
        .shared_bytes_per_block = device.sharedMemPerBlockOptin};
}

}  // namespace

void check(cudaError_t status, const char* call) {
    if (status == cudaSuccess) return;
    cudaGetLastError();  // or the next launch would be blamed for it
    throw RunError(fmt::format("{} failed: {}", call, cudaGetErrorString(status)));
}

std::string toolkit_version() {
    return fmt::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

GpuList find() {
    GpuList list;
    try {
        int driver = 0;
        OPTMC_CUDA(cudaDriverGetVersion(&driver));
        if (driver == 0) throw RunError("no NVIDIA driver is installed");
        int count = 0;
        OPTMC_CUDA(cudaGetDeviceCount(&count));
        for (int number = 0; number < count; ++number) {
            cudaDeviceProp device{};
            OPTMC_CUDA(cudaGetDeviceProperties(&device, number));
            if (10 * device.major + device.minor >= oldest_architecture) {
                list.gpus.push_back(describe(number, device));
            }
        }
        if (list.gpus.empty()) list.why_none = "no GPU has compute capability 7.5 or later";
    } catch (const RunError& error) {
        list = {.gpus = {}, .why_none = error.what()};
    }
    return list;
}

Marker::Marker(const char* name) {
    nvtxRangePushA(name);
}

Marker::~Marker() {
    nvtxRangePop();
}

}  // namespace optmc::cuda
