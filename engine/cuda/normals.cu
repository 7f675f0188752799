// Kernels that write normals to memory: for a book, from cuRAND's own words, or Sobol's.
#include "engine/cuda/draws.cuh"
#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {
namespace {

constexpr unsigned converting_threads = 256;
constexpr unsigned bridging_threads = 64;

// A block of one warp for each chunk.
template <class Scalar, class Words>
__global__ void draw_normals(DrawSetup setup, Normals<Scalar>* normals) {
    __shared__ typename Words::Shared shared;
    FreshDraws<Scalar, Words> draws(shared, setup, setup.first_chunk + blockIdx.x);
    normals += std::size_t{blockIdx.x} * setup.chunk_turns * lanes + lane();
    for (int turn = 0; turn < setup.chunk_turns; ++turn) normals[turn * lanes] = draws.next();
}

template <class Scalar>
__global__ void convert_words(const uint4* words, std::size_t quads, Normals<Scalar>* normals) {
    const std::size_t quad = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
    if (quad < quads) normals[quad] = normals_of<Scalar>(words[quad]);
}

// A warp for each motion of each group. Its lanes are the scrambles.
template <class Scalar>
__global__ __launch_bounds__(bridging_threads) void bridge_sobol(const SobolDimension* __restrict__ dimensions, int steps, int motions,
                             std::uint64_t first_group, unsigned groups, Normals<Scalar>* __restrict__ normals) {
    const unsigned warp = __shfl_sync(whole_warp, (blockIdx.x * blockDim.x + threadIdx.x) / lanes, 0);
    const unsigned group = warp % groups;
    const unsigned motion = warp / groups;
    if (motion >= motions) return;
    dimensions += motion * steps;
    normals += (std::size_t{group} * steps * motions + motion) * lanes + lane();
    const auto first_point = static_cast<std::uint32_t>((first_group + group) * paths_per_lane);

    std::array<Normals<Scalar>, sobol_depth> stack;  // all but its top, which is `right`
    Normals<Scalar> left{};
    Normals<Scalar> right{};
    std::uint32_t first_coordinates = 0;
    for (int index = 0; index < steps; ++index) {
        // Each lane finds the first point's coordinate in one of the next dimensions. The other
        // points differ from it only in bits that it does not have.
        if (index % lanes == 0 && index + lane() < steps) {
            first_coordinates = dimensions[index + lane()].coordinate(first_point);
        }
        const std::uint32_t first = __shfl_sync(whole_warp, first_coordinates, index % lanes);
        const SobolDimension& dimension = dimensions[index];
        const int finished = dimension.finished;
        if (finished == 0) stack[dimension.depth] = right;
        Normals<Scalar> middle;
        for (int i = 0; i < paths_per_lane; ++i) {
            const auto u = sobol_uniform<double>(first ^ dimension.coordinate(i), dimension.keys[lane()]);
            middle[i] = dimension.bridge(left[i], right[i], static_cast<Scalar>(normal_quantile(u)));
        }
        const auto finish_step = [&](const Normals<Scalar>& end, double scale) {
            Normals<Scalar> step;
            for (int i = 0; i < paths_per_lane; ++i) step[i] = (end[i] - left[i]) * all<Scalar>(scale);
            *normals = step;
            normals += motions * lanes;
            left = end;
        };
        if (finished == 0) {
            right = middle;
            continue;
        }
        finish_step(middle, dimension.scales[0]);
        if (finished == 1) continue;
        finish_step(right, dimension.scales[1]);
        right = stack[dimension.depth - 1];
    }
}

template <class Scalar>
void launch_bridges(const Task& task, Range chunks, const SobolDimension* dimensions, void* normals,
                    cudaStream_t stream) {
    const std::uint64_t each = task.layout.chunk_paths() / group_paths;
    const auto groups = static_cast<unsigned>(chunks.size() * each);
    const unsigned blocks = (groups * task.step_normals * lanes - 1) / bridging_threads + 1;
    bridge_sobol<<<blocks, bridging_threads, 0, stream>>>(dimensions, task.steps(), task.step_normals, chunks.first * each, groups,
                                                          static_cast<Normals<Scalar>*>(normals));
    check(cudaGetLastError(), "the launch of bridge_sobol");
}

template <class Scalar>
void launch(const Task& task, Range chunks, const std::uint32_t* words, void* memory,
            cudaStream_t stream) {
    auto* normals = static_cast<Normals<Scalar>*>(memory);
    const DrawSetup setup{.seed = task.streams.seed,
                          .stored = nullptr,
                          .first_chunk = chunks.first,
                          .chunk_turns = task.layout.turns_for(task.layout.chunk_paths())};
    if (words != nullptr) {
        const std::size_t quads = chunks.size() * setup.chunk_turns * lanes;
        const auto blocks = static_cast<unsigned>((quads - 1) / converting_threads + 1);
        convert_words<<<blocks, converting_threads, 0, stream>>>(
            reinterpret_cast<const uint4*>(words), quads, normals);
    } else {
        const auto draw = task.streams.generator == Generator::philox
                              ? draw_normals<Scalar, PhiloxWords>
                              : draw_normals<Scalar, TwisterWords>;
        draw<<<static_cast<unsigned>(chunks.size()), lanes, 0, stream>>>(setup, normals);
    }
    check(cudaGetLastError(), "the launch of the normals' kernel");
}

}  // namespace

void launch_normals(const Task& task, Range chunks, const std::uint32_t* words, void* normals,
                    cudaStream_t stream) {
    (task.precision == Precision::float64 ? launch<double> : launch<float>)(task, chunks, words,
                                                                            normals, stream);
}

void launch_sobol(const Task& task, Range chunks, const SobolDimension* dimensions, void* normals,
                  cudaStream_t stream) {
    (task.precision == Precision::float64
         ? launch_bridges<double>
         : launch_bridges<float>)(task, chunks, dimensions, normals, stream);
}

}  // namespace optmc::cuda
