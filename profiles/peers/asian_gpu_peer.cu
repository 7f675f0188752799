// What a CUDA programmer would write for the mean of an arithmetic Asian: cuRAND's Philox fused
// with the walk, in double. Usage: asian_gpu_peer PATHS. Prints one JSON line: the median of 11
// warm runs at the fastest block size, allocation left out.
#include <curand_kernel.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#define CHECK(call)                                                                 \
    if (const cudaError_t status = call; status != cudaSuccess) {                   \
        std::fprintf(stderr, "%s failed: %s\n", #call, cudaGetErrorString(status)); \
        std::exit(1);                                                               \
    }

namespace {

constexpr int fixings = 252;
constexpr double spot = 100, strike = 100, rate = 0.05, vol = 0.2, step = 1.0 / fixings;

// A thread a path. Each Philox block gives two normals, and nothing touches memory until the end.
__global__ void asian(size_t paths, double drift, double spread, double* total) {
    const size_t path = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    curandStatePhilox4_32_10_t state;
    curand_init(42, path, 0, &state);
    double price = spot, sum = 0;
#pragma unroll 2
    for (int fixing = 0; fixing < fixings; fixing += 2) {
        const double2 z = curand_normal2_double(&state);
        sum += price *= exp(drift + spread * z.x);
        sum += price *= exp(drift + spread * z.y);
    }
    double payoff = path < paths ? fmax(sum / fixings - strike, 0.0) : 0;
    for (int lanes = 16; lanes > 0; lanes /= 2) payoff += __shfl_down_sync(~0U, payoff, lanes);
    if (threadIdx.x % 32 == 0) atomicAdd(total, payoff);
}

double median_seconds(size_t paths, unsigned threads, double* total, double& sum) {
    std::vector<double> seconds;
    for (int run = 0; run < 12; ++run) {
        const auto start = std::chrono::steady_clock::now();
        CHECK(cudaMemsetAsync(total, 0, sizeof sum));
        asian<<<(paths + threads - 1) / threads, threads>>>(paths, (rate - vol * vol / 2) * step,
                                                            vol * std::sqrt(step), total);
        CHECK(cudaGetLastError());
        CHECK(cudaMemcpy(&sum, total, sizeof sum, cudaMemcpyDeviceToHost));
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        if (run > 0) seconds.push_back(taken.count());
    }
    std::sort(seconds.begin(), seconds.end());
    return seconds[seconds.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
    const auto paths = static_cast<size_t>(argc > 1 ? std::stod(argv[1]) : 1e6);
    double* total;
    CHECK(cudaMalloc(&total, sizeof(double)));
    double sum = 0, seconds = HUGE_VAL;
    for (const unsigned threads : {64, 128, 256, 512}) {
        seconds = std::min(seconds, median_seconds(paths, threads, total, sum));
    }
    std::printf(R"({"paths": %zu, "seconds": %.7f, "price": %.6f})"
                "\n",
                paths, seconds, std::exp(-rate) * sum / paths);
}
