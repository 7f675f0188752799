// Writes the draws of a dual bound's inner paths, and adds up their outcomes.
#include "engine/cuda/lane_memory.cuh"
#include "engine/cuda/warp_tally.cuh"

namespace optmc::cuda {
namespace {

constexpr unsigned inner_warps = 4;  // in a block

// A warp for each pair of groups.
__global__ __launch_bounds__(inner_warps* lanes) void write_inner_normals(
    const __grid_constant__ InnerBatch batch, Normals<double>* normals) {
    const unsigned pair = blockIdx.x * inner_warps + threadIdx.x / lanes;
    const unsigned pairs = batch.groups / 2;
    if (pair >= batch.count * pairs) return;
    const Branching branching = batch.branchings[pair / pairs];
    const double* outer =
        batch.outer_normals + std::size_t{1} * branching.outer * (batch.draws - 1);
    Normals<double>* even = normals + std::size_t{2} * pair * batch.draws * lanes + lane();
    Normals<double>* odd = even + std::size_t{1} * batch.draws * lanes;
    for (int turn = 0; turn <= branching.draws; ++turn) {
        const double shared = turn == 0 ? branching.decision : outer[turn - 1];
        even[turn * lanes] = odd[turn * lanes] = {{shared, shared, shared, shared}};
    }
    PhiloxWords::Shared none;
    PhiloxWords words(none, batch.seed, branching.first_chunk + pair % pairs);
    for (int turn = branching.draws + 1; turn < batch.draws; ++turn) {
        const Normals<double> z = normals_of<double>(words.next());
        even[turn * lanes] = z;
        odd[turn * lanes] = {{-z[0], -z[1], -z[2], -z[3]}};
    }
}

// A warp for each branching.
__global__ __launch_bounds__(inner_warps* lanes) void sum_inner_outcomes(
    const __grid_constant__ InnerBatch batch, const double* kept, int memory, double* sums) {
    const unsigned branching = blockIdx.x * inner_warps + threadIdx.x / lanes;
    if (branching >= batch.count) return;
    double sum = 0;
    for (int group = 0; group < batch.groups; ++group) {
        const std::size_t item = std::size_t{branching} * batch.groups + group;
        for (int path = lane(); path < group_paths; path += lanes)
            sum += kept[item * memory * group_paths + slot_of(path)];
    }
    sum = warp_sum(sum);
    if (lane() == 0) sums[branching] = sum;
}

unsigned blocks_for_warps(unsigned warps) {
    return (warps + inner_warps - 1) / inner_warps;
}

}  // namespace

void launch_inner_normals(const InnerBatch& batch, void* normals, cudaStream_t stream) {
    write_inner_normals<<<blocks_for_warps(batch.count * batch.groups / 2), inner_warps * lanes, 0,
                          stream>>>(batch, static_cast<Normals<double>*>(normals));
    check(cudaGetLastError(), "the launch of write_inner_normals");
}

void launch_inner_sums(const InnerBatch& batch, const double* kept, int memory, double* sums,
                       cudaStream_t stream) {
    sum_inner_outcomes<<<blocks_for_warps(batch.count), inner_warps * lanes, 0, stream>>>(
        batch, kept, memory, sums);
    check(cudaGetLastError(), "the launch of sum_inner_outcomes");
}

}  // namespace optmc::cuda
