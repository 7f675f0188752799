// The CUDA runtime's small services: which GPUs there are, errors, and marks for profilers.
#include <dlfcn.h>
#include <fmt/ranges.h>
#include <nvtx3/nvToolsExt.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "engine/cuda/driver.hpp"
#include "engine/cuda/gpu.hpp"
#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"
#include "engine/devices/gpu_faults.hpp"

namespace optmc::cuda {
namespace {

constexpr int oldest_architecture = 75;
constexpr const char* forked = "this process was forked from one that had started CUDA";

// The process that first asked for the driver, or 0. CUDA's own state belongs to the process, so
// this cannot belong to an Engine.
std::atomic<pid_t> cuda_owner{0};

void refuse_forked_child() {
    if (lost_to_fork()) throw RunError(forked);
}

// The driver's is 0 if there is none. It is asked directly, as the runtime may refuse to load an old
// one.
CudaVersions installed_versions() {
    CudaVersions versions{.toolkit = CUDART_VERSION};
    const auto ask = OPTMC_DRIVER_FUNCTION(cuDriverGetVersion);
    if (ask == nullptr || ask(&versions.driver) != CUDA_SUCCESS) versions.driver = 0;
    return versions;
}

int count_devices() {
    if (const auto fault = driver_too_old(installed_versions())) throw RunError(*fault);
    cuda_owner = ::getpid();
    int count = 0;
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary) {
        cudaGetLastError();
        return 0;
    }
    check(status, status == cudaErrorInitializationError
                      ? "starting CUDA, which a process forked from one that had used it cannot do,"
                      : "cudaGetDeviceCount");
    return count;
}

std::string uuid_of(const cudaDeviceProp& device) {
    std::string digits;
    for (const char byte : device.uuid.bytes) {
        digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    }
    return digits;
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
        .shared_bytes_per_block = device.sharedMemPerBlockOptin,
        .uuid = uuid_of(device)};
}

void add_gpu(int number, GpuList& list) {
    cudaDeviceProp device{};
    if (const cudaError_t status = cudaGetDeviceProperties(&device, number);
        status != cudaSuccess) {
        cudaGetLastError();
        list.faults.push_back(fmt::format("GPU {}: {}", number, cudaGetErrorString(status)));
    } else if (10 * device.major + device.minor < oldest_architecture) {
        list.faults.push_back(
            fmt::format("GPU {} ({}) has compute capability {}.{}, and optmc needs 7.5 or later",
                        number, device.name, device.major, device.minor));
    } else {
        list.gpus.push_back(describe(number, device));
    }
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
    OPTMC_DRIVER(cuCtxGetCurrent, &callers_context_);
    const cudaError_t status = cudaSetDevice(device);
    if (status != cudaSuccess) OPTMC_DRIVER_FUNCTION(cuCtxSetCurrent)(callers_context_);
    check(status, "cudaSetDevice");
}

DeviceScope::~DeviceScope() {
    OPTMC_DRIVER_FUNCTION(cuCtxSetCurrent)(callers_context_);
}

void* find_in_driver(const char* name) {
    static void* const driver = ::dlopen("libcuda.so.1", RTLD_LAZY | RTLD_LOCAL);
    return driver == nullptr ? nullptr : ::dlsym(driver, name);
}

void check_driver(CUresult status, const char* call) {
    if (status == CUDA_SUCCESS) return;
    const char* reason = nullptr;
    OPTMC_DRIVER_FUNCTION(cuGetErrorName)(status, &reason);
    throw RunError(fmt::format("{} failed: {}", call, reason != nullptr ? reason : "an unknown error"));
}

std::string toolkit_version() {
    return cuda_version_name(CUDART_VERSION);
}

void require_code_for(const std::string& capability) {
    const cudaError_t status = load_kernels();
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction ||
        status == cudaErrorUnsupportedPtxVersion || status == cudaErrorJitCompilerNotFound) {
        cudaGetLastError();
        throw RunError(no_code_for(capability, installed_versions()));
    }
    check(status, "loading the kernels");
}

GpuList find() {
    if (lost_to_fork()) return {.gpus = {}, .why_none = forked};
    if (installed_versions().driver == 0)
        return {.gpus = {}, .why_none = "no NVIDIA driver is installed"};
    GpuList list;
    try {
        const int count = count_devices();
        for (int number = 0; number < count; ++number) add_gpu(number, list);
    } catch (const RunError& error) {
        list.faults.emplace_back(error.what());
    }
    if (list.gpus.empty()) {
        list.why_none = list.faults.empty() ? "no CUDA-capable device is detected"
                                            : fmt::to_string(fmt::join(list.faults, "; "));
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
