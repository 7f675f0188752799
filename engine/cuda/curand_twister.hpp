// cuRAND's own MT19937, which exists only in its host API.
#pragma once

#include <cuda_runtime_api.h>
#include <curand.h>

#include <cstddef>
#include <cstdint>

namespace optmc::cuda {

// The constructor loads libcurand, which is not linked because it is large and absent from CPU
// nodes. The generator uses the legacy ordering, the only one that NVIDIA keeps between releases.
class CurandTwister {
public:
    CurandTwister(std::uint64_t seed, cudaStream_t stream);
    CurandTwister(const CurandTwister&) = delete;
    CurandTwister& operator=(const CurandTwister&) = delete;
    ~CurandTwister();

    // Writes the next words of the sequence to device memory.
    void generate(std::uint32_t* words, std::size_t count);

private:
    int device_;
    void* library_;
    decltype(&curandDestroyGenerator) destroy_;
    curandGenerator_t generator_ = nullptr;
};

}  // namespace optmc::cuda
