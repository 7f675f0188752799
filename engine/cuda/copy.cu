// The kernel that copies a small block to the host.
#include "engine/cuda/kernels.hpp"

namespace optmc::cuda {
namespace {

__global__ void download_block(std::uint64_t* to, const std::uint64_t* from) {
    to[threadIdx.x] = from[threadIdx.x];
}

}  // namespace

void launch_download(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
    download_block<<<1, static_cast<unsigned>(bytes / sizeof(std::uint64_t)), 0, stream>>>(
        static_cast<std::uint64_t*>(to), static_cast<const std::uint64_t*>(from));
    check(cudaGetLastError(), "the launch of download_block");
}

}  // namespace optmc::cuda
