// Kernels that write normals to memory: for a book, from cuRAND's own words, or Sobol's.
#include "engine/cuda/draws.cuh"
#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {
namespace {

constexpr unsigned converting_threads = 256;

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

// A block of one warp for each group, whose lanes are the scrambles.
template <class Scalar>
__global__ void bridge_sobol(const SobolDimension* dimensions, int count, int motions,
                             std::uint64_t first_group, Normals<Scalar>* normals) {
    normals += std::size_t{blockIdx.x} * count * lanes + lane();
    const auto at = [&](int place) {
        return place == SobolDimension::origin ? Normals<Scalar>{} : normals[place * lanes];
    };
    const auto first_point =
        static_cast<std::uint32_t>((first_group + blockIdx.x) * paths_per_lane);
    for (const SobolDimension* dimension = dimensions; dimension < dimensions + count;
         ++dimension) {
        const Normals<Scalar> left = at(dimension->left);
        const Normals<Scalar> right = at(dimension->right);
        // A lane takes a direction each; the points' bits do not overlap the first one's.
        std::uint32_t shared = (0U - (first_point >> lane() & 1U)) & dimension->directions[lane()];
        for (int half = lanes / 2; half > 0; half /= 2)
            shared ^= __shfl_xor_sync(whole_warp, shared, half);
        Normals<Scalar> motion;
        for (int i = 0; i < paths_per_lane; ++i) {
            const auto u =
                sobol_uniform<double>(shared ^ dimension->coordinate(i), dimension->keys[lane()]);
            motion[i] =
                dimension->bridge(left[i], right[i], static_cast<Scalar>(normal_quantile(u)));
        }
        normals[dimension->place * lanes] = motion;
    }
    for (int place = count - 1; place >= motions; --place) {
        Normals<Scalar> step = at(place);
        const Normals<Scalar> before = at(place - motions);
        for (int i = 0; i < paths_per_lane; ++i) step[i] -= before[i];
        normals[place * lanes] = step;
    }
}

template <class Scalar>
void launch_bridges(const Task& task, Range chunks, const SobolDimension* dimensions, void* normals,
                    cudaStream_t stream) {
    const std::uint64_t each = task.layout.chunk_paths() / group_paths;
    bridge_sobol<<<static_cast<unsigned>(chunks.size() * each), lanes, 0, stream>>>(
        dimensions, task.layout.draws, task.normals_a_step(), chunks.first * each,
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
