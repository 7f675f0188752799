// Checked calls and owning handles for the CUDA runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <type_traits>

#include "optmc/errors.hpp"

#define OPTMC_CUDA(call) ::optmc::cuda::check(call, #call)

namespace optmc::cuda {

// Throws RunError, naming the call.
void check(cudaError_t status, const char* call);

// Makes a device current for a while, and leaves the caller's as it was.
class DeviceScope {
public:
    explicit DeviceScope(int device) : device_(device) {
        OPTMC_CUDA(cudaGetDevice(&callers_));
        if (callers_ != device_) OPTMC_CUDA(cudaSetDevice(device_));
    }
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;
    ~DeviceScope() {
        if (callers_ != device_) cudaSetDevice(callers_);
    }

private:
    int device_;
    int callers_ = 0;
};

// A destructor has no one to report to, so these alone go unchecked.
template <auto release>
struct Release {
    template <class Resource>
    void operator()(Resource* resource) const {
        release(resource);
    }
};

using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Release<cudaStreamDestroy>>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Release<cudaEventDestroy>>;

inline Stream make_stream() {
    cudaStream_t stream = nullptr;
    OPTMC_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return Stream(stream);
}

inline Event make_event() {
    cudaEvent_t event = nullptr;
    OPTMC_CUDA(cudaEventCreate(&event));
    return Event(event);
}

// Memory that grows on demand, forgetting what it held.
template <cudaError_t (*allocate_memory)(void**, std::size_t), cudaError_t (*release)(void*)>
class Buffer {
public:
    std::byte* reserve(std::size_t bytes) {
        if (bytes > size_) {
            memory_.reset();
            size_ = 0;
            void* memory = nullptr;
            OPTMC_CUDA(allocate_memory(&memory, bytes + bytes / 4));
            memory_.reset(static_cast<std::byte*>(memory));
            size_ = bytes + bytes / 4;
        }
        return memory_.get();
    }

    [[nodiscard]] std::byte* get() const { return memory_.get(); }

private:
    std::unique_ptr<std::byte, Release<release>> memory_;
    std::size_t size_ = 0;
};

using DeviceBuffer = Buffer<cudaMalloc, cudaFree>;
using PinnedBuffer = Buffer<cudaMallocHost, cudaFreeHost>;

}  // namespace optmc::cuda
