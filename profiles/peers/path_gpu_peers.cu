// What a CUDA programmer would write for the mean of an arithmetic Asian, or of a call under
// Heston: cuRAND's Philox fused with the walk, in double. Usage: path_gpu_peers asian|heston PATHS.
// Prints one JSON line: the median of 11 warm runs at the fastest block size, allocation left out.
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

constexpr double v0 = 0.04, kappa = 1.5, theta = 0.04, xi = 0.3, rho = -0.7;

__device__ void add_to_total(double payoff, double* total) {
    for (int lanes = 16; lanes > 0; lanes /= 2) payoff += __shfl_down_sync(~0U, payoff, lanes);
    if (threadIdx.x % 32 == 0) atomicAdd(total, payoff);
}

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
    add_to_total(path < paths ? fmax(sum / fixings - strike, 0.0) : 0, total);
}

// Andersen's quadratic-exponential scheme with its martingale correction. `decay` is exp(-kappa
// dt).
__global__ void heston(size_t paths, double decay, double* total) {
    constexpr double k2 = step / 2 * (kappa * rho / xi - 0.5) + rho / xi;
    constexpr double k3 = step / 2 * (1 - rho * rho), a = k2 + k3 / 2;
    const double noise_slope = xi * xi / kappa * decay * (1 - decay);
    const double noise_base = theta * xi * xi / (2 * kappa) * (1 - decay) * (1 - decay);
    const size_t path = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    curandStatePhilox4_32_10_t state;
    curand_init(42, path, 0, &state);
    double growth = 0, v = v0;
    for (int fixing = 0; fixing < fixings; ++fixing) {
        const double2 z = curand_normal2_double(&state);
        const double m = theta + (v - theta) * decay;
        const double psi = (v * noise_slope + noise_base) / (m * m);
        double next, correction;
        if (psi <= 1.5) {
            const double r = sqrt(1 - psi / 2), q = 1 - r, rest = 1 - 2 * a * m * q;
            next = m * (r + q * z.x * z.x + 2 * sqrt(r * q) * z.x);
            correction = a * m * r / rest - log(rest) / 2;
        } else {
            const double odds = (psi + 1) / 2;
            next = m * odds * fmax(-log(normcdf(-z.x) * odds), 0.0);
            correction = log(1 + a * m / (1 - a * m * odds));
        }
        growth += rate * step - correction - k3 / 2 * v + k2 * next + sqrt(k3 * (v + next)) * z.y;
        v = next;
    }
    add_to_total(path < paths ? fmax(spot * exp(growth) - strike, 0.0) : 0, total);
}

double median_seconds(bool is_asian, size_t paths, unsigned threads, double* total, double& sum) {
    std::vector<double> seconds;
    for (int run = 0; run < 12; ++run) {
        const auto start = std::chrono::steady_clock::now();
        CHECK(cudaMemsetAsync(total, 0, sizeof sum));
        const auto blocks = static_cast<unsigned>((paths + threads - 1) / threads);
        if (is_asian) {
            asian<<<blocks, threads>>>(paths, (rate - vol * vol / 2) * step, vol * std::sqrt(step),
                                       total);
        } else {
            heston<<<blocks, threads>>>(paths, std::exp(-kappa * step), total);
        }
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
    const auto paths = static_cast<size_t>(argc > 2 ? std::stod(argv[2]) : 1e6);
    const bool is_asian = argc < 2 || std::string(argv[1]) == "asian";
    double* total;
    CHECK(cudaMalloc(&total, sizeof(double)));
    double sum = 0, seconds = HUGE_VAL;
    for (const unsigned threads : {64, 128, 256, 512}) {
        seconds = std::min(seconds, median_seconds(is_asian, paths, threads, total, sum));
    }
    std::printf(R"({"paths": %zu, "seconds": %.7f, "price": %.6f})"
                "\n",
                paths, seconds, std::exp(-rate) * sum / paths);
}
