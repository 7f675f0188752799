// cuRAND's own MT19937, which exists only in its host API.
#pragma once

#include <cuda_runtime_api.h>
#include <curand.h>

#include <cstddef>
#include <cstdint>

namespace optmc::cuda {

// Loads libcurand when made: it is large, and absent from CPU nodes. It uses the legacy ordering,
// the only one that NVIDIA keeps from release to release.
class CurandTwister {
public:
    CurandTwister(std::uint64_t seed, cudaStream_t stream);
    CurandTwister(const CurandTwister&) = delete;
    CurandTwister& operator=(const CurandTwister&) = delete;
    ~CurandTwister();

    // The next words of its sequence, into device memory.
    void generate(std::uint32_t* words, std::size_t count);

private:
    int device_;
    void* library_;
    decltype(&curandDestroyGenerator) destroy_;
    curandGenerator_t generator_ = nullptr;
};

}  // namespace optmc::cuda
