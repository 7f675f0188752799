// Finds out whether the current GPU can load this build's kernels.
#include "engine/cuda/kernels.hpp"

namespace optmc::cuda {
namespace {

__global__ void probe_kernel() {}

}  // namespace

cudaError_t load_kernels() {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, probe_kernel);
}

}  // namespace optmc::cuda
