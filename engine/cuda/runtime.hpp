// Checked calls and owning handles for the CUDA runtime.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <type_traits>

#include "optmc/errors.hpp"

#define OPTMC_CUDA(call) ::optmc::cuda::check(call, #call)

namespace optmc::cuda {

// Throws RunError, naming the call.
void check(cudaError_t status, const char* call);

// Makes a device current for a scope, then restores the calling thread's earlier context, or its
// lack of one. Throws RunError on failure, and in a child forked after CUDA had started.
class DeviceScope {
public:
    explicit DeviceScope(int device);
    DeviceScope(const DeviceScope&) = delete;
    DeviceScope& operator=(const DeviceScope&) = delete;
    ~DeviceScope();

private:
    CUcontext callers_context_ = nullptr;
};

// Throws RunError if the current GPU, of this compute capability, cannot run this build's kernels.
void require_code_for(const std::string& capability);

inline int current_device() {
    int device = 0;
    OPTMC_CUDA(cudaGetDevice(&device));
    return device;
}

// Frees a resource inside a DeviceScope, as otherwise even freeing would create a context on GPU 0.
// A destructor cannot report errors, so these are the only unchecked CUDA calls.
template <class Step>
void release_on(int device, Step step) noexcept {
    try {
        const DeviceScope scope(device);
        step();
    } catch (const RunError&) {
        return;  // the context is gone, and the resource with it
    }
}

template <auto release>
struct Release {
    int device = 0;

    template <class Resource>
    void operator()(Resource* resource) const {
        release_on(device, [resource] { release(resource); });
    }
};

using Stream = std::unique_ptr<std::remove_pointer_t<cudaStream_t>, Release<cudaStreamDestroy>>;
using Event = std::unique_ptr<std::remove_pointer_t<cudaEvent_t>, Release<cudaEventDestroy>>;

inline Stream make_stream() {
    cudaStream_t stream = nullptr;
    OPTMC_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    return {stream, {current_device()}};
}

inline Event make_event() {
    cudaEvent_t event = nullptr;
    OPTMC_CUDA(cudaEventCreate(&event));
    return {event, {current_device()}};
}

// A buffer that grows on demand. Growing discards its contents.
template <cudaError_t (*allocate_memory)(void**, std::size_t), cudaError_t (*release)(void*)>
class Buffer {
public:
    std::byte* reserve(std::size_t bytes) {
        if (bytes > size_) {
            memory_.reset();
            size_ = 0;
            void* memory = nullptr;
            OPTMC_CUDA(allocate_memory(&memory, bytes + bytes / 4));
            memory_ = Memory(static_cast<std::byte*>(memory), {current_device()});
            size_ = bytes + bytes / 4;
        }
        return memory_.get();
    }

    [[nodiscard]] std::byte* get() const { return memory_.get(); }
    [[nodiscard]] std::size_t size() const { return size_; }

private:
    using Memory = std::unique_ptr<std::byte, Release<release>>;

    Memory memory_;
    std::size_t size_ = 0;
};

using DeviceBuffer = Buffer<cudaMalloc, cudaFree>;
using PinnedBuffer = Buffer<cudaMallocHost, cudaFreeHost>;

// Copies the values to the GPU and returns their address there, or null if there are none.
template <class T>
const T* upload(DeviceBuffer& buffer, std::span<const T> values, cudaStream_t stream) {
    if (values.empty()) return nullptr;
    std::byte* place = buffer.reserve(values.size_bytes());
    OPTMC_CUDA(
        cudaMemcpyAsync(place, values.data(), values.size_bytes(), cudaMemcpyHostToDevice, stream));
    return reinterpret_cast<const T*>(place);
}

}  // namespace optmc::cuda
