// What a CUDA programmer would write for the mean of an arithmetic Asian, of a call under Heston,
// or of an autocallable under local vol: cuRAND's Philox fused with the walk, in double. Usage:
// path_gpu_peers asian|heston|autocallable PATHS. Prints one JSON line: the median of 11 warm runs
// at the fastest block size. Allocating, and making the table of local vols, are left out.
#include <curand_kernel.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "index_surface.hpp"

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

constexpr int note_dates = 12, note_substeps = 13, note_steps = note_dates * note_substeps,
              nodes = 64;
constexpr double note_step = 3.0 / note_steps;

// One step's local vols, times the root of its length, by ln(price / forward).
struct Row {
    double first, nodes_a_unit, vols[nodes];
};

__device__ double stepped(const Row& row, double x, double z) {
    const double node = fmin(fmax((x - row.first) * row.nodes_a_unit, 0.0), nodes - 1.000001);
    const int below = static_cast<int>(node);
    const double deviation =
        row.vols[below] + (node - below) * (row.vols[below + 1] - row.vols[below]);
    return x + deviation * (z - deviation / 2);
}

// Three assets with correlation 0.6. Two steps take three of Philox's blocks.
__global__ void autocallable(size_t paths, const Row* __restrict__ rows, double* total) {
    constexpr double carry = index_surface::rate - index_surface::yield;
    const size_t path = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    curandStatePhilox4_32_10_t state;
    curand_init(42, path, 0, &state);
    double x[3] = {}, value = 0, missed = 0;
    bool is_alive = path < paths;
    const auto advance = [&](int done, double a, double b, double c) {
        x[0] = stepped(rows[done - 1], x[0], a);
        x[1] = stepped(rows[done - 1], x[1], 0.6 * a + 0.8 * b);
        x[2] = stepped(rows[done - 1], x[2], 0.6 * a + 0.3 * b + 0.7416198487095663 * c);
        if (done % note_substeps != 0 || !is_alive) return;
        const double worst = exp(fmin(fmin(x[0], x[1]), x[2]) + carry * done * note_step);
        double paid = worst >= 0.7 ? 0.02 * (1 + missed) : 0;
        missed = worst >= 0.7 ? 0 : missed + 1;
        is_alive = worst < 1;
        if (!is_alive || done == note_steps) paid += worst >= 0.6 ? 1 : worst;
        value += paid * exp(-index_surface::rate * done * note_step);
    };
    for (int done = 0; done < note_steps; done += 2) {
        const double2 a = curand_normal2_double(&state), b = curand_normal2_double(&state);
        const double2 c = curand_normal2_double(&state);
        advance(done + 1, a.x, a.y, b.x);
        advance(done + 2, b.y, c.x, c.y);
    }
    add_to_total(value, total);
}

const Row* local_vols_on_gpu() {
    std::vector<Row> rows(note_steps);
    for (int i = 0; i < note_steps; ++i) {
        const double deviation = std::sqrt(index_surface::total_variance((i + 1) * note_step, 0));
        rows[i] = {
            .first = -7 * deviation, .nodes_a_unit = (nodes - 1) / (10.5 * deviation), .vols = {}};
        for (int node = 0; node < nodes; ++node) {
            rows[i].vols[node] =
                std::sqrt(note_step) *
                index_surface::local_vol(i * note_step, (i + 1) * note_step,
                                         rows[i].first + node / rows[i].nodes_a_unit);
        }
    }
    Row* on_gpu;
    CHECK(cudaMalloc(&on_gpu, sizeof(Row) * note_steps));
    CHECK(cudaMemcpy(on_gpu, rows.data(), sizeof(Row) * note_steps, cudaMemcpyHostToDevice));
    return on_gpu;
}

double median_seconds(const std::string& job, size_t paths, unsigned threads, double* total,
                      double& sum) {
    static const Row* const rows = local_vols_on_gpu();
    std::vector<double> seconds;
    for (int run = 0; run < 12; ++run) {
        const auto start = std::chrono::steady_clock::now();
        CHECK(cudaMemsetAsync(total, 0, sizeof sum));
        const auto blocks = static_cast<unsigned>((paths + threads - 1) / threads);
        if (job == "autocallable") {
            autocallable<<<blocks, threads>>>(paths, rows, total);
        } else if (job == "asian") {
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
    const std::string job = argc > 1 ? argv[1] : "asian";
    double* total;
    CHECK(cudaMalloc(&total, sizeof(double)));
    double sum = 0, seconds = HUGE_VAL;
    for (const unsigned threads : {64, 128, 256, 512}) {
        seconds = std::min(seconds, median_seconds(job, paths, threads, total, sum));
    }
    std::printf(R"({"paths": %zu, "seconds": %.7f, "price": %.6f})"
                "\n",
                paths, seconds, (job == "autocallable" ? 1 : std::exp(-rate)) * sum / paths);
}
