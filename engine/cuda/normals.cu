// Kernels that write normals to memory: for a book to share, or from cuRAND's own words.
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

}  // namespace optmc::cuda
