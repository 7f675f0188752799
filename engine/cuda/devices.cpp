// The CUDA runtime's small services: which GPUs there are, errors, and marks for profilers.
#include <dlfcn.h>
#include <fmt/format.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "engine/cuda/gpu.hpp"
#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {
namespace {

constexpr int oldest_architecture = 75;

// The process that first asked for the driver, or 0. CUDA's own state belongs to the process, so
// this cannot belong to an Engine.
std::atomic<pid_t> cuda_owner{0};

void refuse_forked_child() {
    if (lost_to_fork()) throw RunError("this process was forked from one that had started CUDA");
}

// The driver's calls to save and restore the caller's context. The runtime API can only restore a
// device by creating a context on it, which takes hundreds of MB that the caller may not want.
struct ContextCalls {
    int (*get)(void**) = nullptr;
    int (*set)(void*) = nullptr;
};

const ContextCalls& context_calls() {
    static const ContextCalls calls = [] {
        ContextCalls found;
        if (void* driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL)) {
            found.get = reinterpret_cast<decltype(found.get)>(::dlsym(driver, "cuCtxGetCurrent"));
            found.set = reinterpret_cast<decltype(found.set)>(::dlsym(driver, "cuCtxSetCurrent"));
        }
        return found;
    }();
    return calls;
}

int count_devices() {
    refuse_forked_child();
    cuda_owner = ::getpid();
    int driver = 0;
    OPTMC_CUDA(cudaDriverGetVersion(&driver));
    if (driver == 0) {
        cuda_owner = 0;
        throw RunError("no NVIDIA driver is installed");
    }
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    check(status, status == cudaErrorInitializationError
                      ? "starting CUDA, which a process forked from one that had used it cannot do,"
                      : "cudaGetDeviceCount");
    return count;
}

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
    cudaGetLastError();  // clears the error, or the next launch would be blamed for it
    throw RunError(fmt::format("{} failed: {}", call, cudaGetErrorString(status)));
}

bool lost_to_fork() {
    const pid_t owner = cuda_owner;
    return owner != 0 && owner != ::getpid();
}

DeviceScope::DeviceScope(int device) {
    refuse_forked_child();
    const ContextCalls& calls = context_calls();
    if (calls.get == nullptr || calls.set == nullptr || calls.get(&callers_context_) != 0) {
        throw RunError("cuCtxGetCurrent failed");
    }
    const cudaError_t status = cudaSetDevice(device);
    if (status != cudaSuccess) calls.set(callers_context_);
    check(status, "cudaSetDevice");
}

DeviceScope::~DeviceScope() {
    context_calls().set(callers_context_);
}

std::string toolkit_version() {
    return fmt::format("{}.{}", CUDART_VERSION / 1000, CUDART_VERSION % 1000 / 10);
}

GpuList find() {
    GpuList list;
    try {
        const int count = count_devices();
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
