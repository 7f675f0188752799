// The GPU's words against cuRAND's own, and its shortened arithmetic against IEEE's.
#include <curand_kernel.h>
#include <doctest/doctest.h>

#include <vector>

#include "engine/cpu/words.hpp"
#include "engine/cuda/draws.cuh"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {
namespace {

constexpr int turns = 16;
constexpr std::uint64_t seed = 0x1234'5678'9abc'def0;
constexpr std::uint64_t chunk = 0x3'0000'0007;

__global__ void curand_words(std::uint32_t* words) {
    curandStatePhilox4_32_10_t state;
    curand_init(seed, chunk, 0, &state);
    for (int i = 0; i < turns * group_paths; ++i) words[i] = curand(&state);
}

template <class Words>
__global__ void warp_words(std::uint32_t* words) {
    __shared__ typename Words::Shared shared;
    Words source(shared, seed, chunk);
    for (int turn = 0; turn < turns; ++turn) {
        reinterpret_cast<uint4*>(words)[turn * lanes + lane()] = source.next();
    }
}

__global__ void count_misroundings(std::uint32_t* count) {
#ifdef __CUDA_ARCH__
    for (std::uint64_t k = blockIdx.x * blockDim.x + threadIdx.x; k < 1ULL << 40;
         k += gridDim.x * blockDim.x) {
        const double u = radius_uniform<double>(k);
        const double m = split_power(u).first;
        const double square = minus_two_log(u);
        if (gpu::divide(2 - 2 * m, m + 1) != __ddiv_rn(2 - 2 * m, m + 1) ||
            gpu::root(square) != __dsqrt_rn(square)) {
            atomicAdd(count, 1);
        }
    }
#endif
}

// Random operands of every moderate size. In half of the pairs, b's significand is nearly all ones.
__global__ void count_misroundings_of_any(std::uint32_t* count) {
#ifdef __CUDA_ARCH__
    const auto moderate = [](unsigned high, unsigned low) {
        return __hiloint2double(0x2ff0'0000 + high % 0x2000'0000, low);
    };
    for (unsigned block = 0; block < 4096; ++block) {
        const uint4 words = philox_block(seed, blockIdx.x * blockDim.x + threadIdx.x, block);
        const double a = moderate(words.x, words.y);
        const double b = block % 2 == 0 ? moderate(words.z, words.w)
                                        : moderate(words.z | 0xfffff, words.w | ~7U);
        if (!gpu::is_moderate(a) || gpu::divide_any(-a, b) != __ddiv_rn(-a, b) ||
            gpu::root(b) != __dsqrt_rn(b))
            atomicAdd(count, 1);
    }
#endif
}

std::vector<std::uint32_t> from_gpu(void (*kernel)(std::uint32_t*), int blocks, int threads) {
    std::vector<std::uint32_t> words(turns * group_paths);
    const std::size_t bytes = words.size() * sizeof words[0];
    DeviceBuffer buffer;
    OPTMC_CUDA(cudaMemset(buffer.reserve(bytes), 0, bytes));
    kernel<<<blocks, threads>>>(reinterpret_cast<std::uint32_t*>(buffer.get()));
    OPTMC_CUDA(cudaGetLastError());
    OPTMC_CUDA(cudaMemcpy(words.data(), buffer.get(), bytes, cudaMemcpyDeviceToHost));
    return words;
}

std::vector<std::uint32_t> from_cpu(Generator generator) {
    cpu::Words source(cpu::stages_for(cpu::usable_isas().back()), {generator, seed}, chunk);
    std::vector<std::uint32_t> words;
    for (int turn = 0; turn < turns; turn += cpu::tile_turns) {
        const std::uint32_t* tile = source.next(cpu::tile_turns);
        words.insert(words.end(), tile, tile + cpu::tile_size);
    }
    return words;
}

}  // namespace

TEST_CASE("philox gives the words of curand_init and curand, on the CPU and on the GPU" *
          doctest::test_suite("gpu")) {
    const std::vector<std::uint32_t> expected = from_gpu(curand_words, 1, 1);
    CHECK(from_cpu(Generator::philox) == expected);
    CHECK(from_gpu(warp_words<PhiloxWords>, 1, lanes) == expected);
}

TEST_CASE("a warp's twister gives the CPU's words" * doctest::test_suite("gpu")) {
    CHECK(from_gpu(warp_words<TwisterWords>, 1, lanes) == from_cpu(Generator::mt19937));
}

TEST_CASE("exhaustive: the division and the root of all 2^40 radii are correctly rounded" *
          doctest::test_suite("gpu")) {
    CHECK(from_gpu(count_misroundings, 8192, 256)[0] == 0);
}

TEST_CASE("the division and the root of moderate operands are correctly rounded" *
          doctest::test_suite("gpu")) {
    CHECK(from_gpu(count_misroundings_of_any, 8192, 256)[0] == 0);
}

}  // namespace optmc::cuda
