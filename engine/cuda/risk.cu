// The kernels that revalue a book's plan. Its factors do not fit a warp, so each stage goes through
// memory: normals, then moves, then losses, which simulate.cu tallies. A block takes one group of
// scenarios, each thread keeping the slot that its normals were stored in.
#include <algorithm>

#include "engine/cuda/draws.cuh"
#include "engine/cuda/kernels.hpp"
#include "engine/cuda/runtime.hpp"

namespace optmc::cuda {
namespace {

constexpr unsigned threads_that_fill_a_gpu = 1 << 18;
constexpr unsigned most_stripes = 4096;  // each ends by adding to the same sums

// Reads one scenario's normals or moves.
template <class Scalar>
struct Rows {
    const Scalar* first;

    __device__ Rows(const void* groups, int rows, std::size_t group, unsigned slot)
        : first(static_cast<const Scalar*>(groups) + group * rows * group_paths + slot) {}

    OPTMC_KERNEL Scalar operator()(std::int64_t row) const { return first[row * group_paths]; }
};

__device__ unsigned own_thread() {
    return blockIdx.x * group_paths + threadIdx.x;
}

// Counted from the batch's first.
__device__ unsigned scenario_in(unsigned slot) {
    return slot / group_paths * group_paths + slot % paths_per_lane * lanes +
           slot % group_paths / paths_per_lane;
}

// Whether a thread has a scenario to revalue, and that scenario's slot.
__device__ bool has_scenario(const ScenarioBatch& batch) {
    return !batch.screen.is_on() || own_thread() < *batch.screen.count;
}

__device__ unsigned own_slot(const ScenarioBatch& batch) {
    return batch.screen.is_on() ? batch.screen.slots[own_thread()] : own_thread();
}

// A row of blocks for each band of simulated moves, or for each band_size rows of a history.
template <class Scalar>
__global__ void move_underlyings(const __grid_constant__ ScenarioBatch batch) {
    const RiskView& view = batch.view;
    Scalar* moves = static_cast<Scalar*>(batch.moves) +
                    std::size_t{blockIdx.x} * view.rows * group_paths + threadIdx.x;
    const auto put = [&](int row, Scalar move) OPTMC_LAMBDA { moves[row * group_paths] = move; };
    if (view.history == nullptr) {
        return view.move_band<Scalar>(
            blockIdx.y, Rows<Scalar>(batch.normals, batch.draws, blockIdx.x, threadIdx.x), put);
    }
    const int first = blockIdx.y * band_size;
    const std::uint64_t scenario = batch.first_scenario + scenario_in(own_thread());
    for (int row = first; row < first + band_size && row < view.rows; ++row) {
        put(row, static_cast<Scalar>(view.past_move(row, scenario)));
    }
}

__global__ void screen_scenarios(const __grid_constant__ ScenarioBatch batch) {
    const Screen& screen = batch.screen;
    const unsigned scenario = scenario_in(own_thread());
    if (scenario >= batch.scenarios) return;
    const Rows<double> moves(batch.moves, batch.view.rows, blockIdx.x, threadIdx.x);
    double bound = 0;
    for (int row = 0; row < batch.view.rows; ++row) bound += screen.loss_bounds[row].at(moves(row));
    screen.losses[scenario] = -infinity;
    if (bound >= screen.least) screen.slots[atomicAdd(screen.count, 1)] = own_thread();
}

template <class Scalar>
__global__ void screen_by_known_losses(const __grid_constant__ ScenarioBatch batch) {
    const Screen& screen = batch.screen;
    const unsigned scenario = scenario_in(own_thread());
    if (scenario >= batch.scenarios) return;
    const double loss = static_cast<const Scalar*>(screen.known_losses)[own_thread()];
    screen.losses[scenario] = loss;
    if (!(loss < screen.least)) screen.slots[atomicAdd(screen.count, 1)] = own_thread();
}

// A row of blocks for each slice.
template <class Scalar, bool IsPlain>
__global__ void revalue_slices(const __grid_constant__ ScenarioBatch batch) {
    if (!has_scenario(batch)) return;
    const unsigned slot = own_slot(batch);
    const RiskView& view = batch.view;
    const Rows<Scalar> moves(batch.moves, view.rows, slot / group_paths, slot % group_paths);
    static_cast<Scalar*>(batch.losses)[blockIdx.y * gridDim.x * group_paths + own_thread()] =
        IsPlain ? view.slice_loss<Scalar>(blockIdx.y, moves)
                : view.legs_loss<Scalar>(view.slice_start(blockIdx.y),
                                         view.slice_start(blockIdx.y + 1), true, moves);
}

template <class Scalar>
__global__ void add_slices(const __grid_constant__ ScenarioBatch batch) {
    if (!has_scenario(batch)) return;
    Scalar* losses = static_cast<Scalar*>(batch.losses) + own_thread();
    Scalar loss = 0;
    for (int slice = 0; slice < batch.view.slices; ++slice)
        loss += losses[slice * gridDim.x * group_paths];
    *losses = loss;
}

__device__ unsigned long long* as_counter(std::int64_t* sum) {
    return reinterpret_cast<unsigned long long*>(sum);
}

// Lists the slots of the scenarios in each zone, and puts every loss in its scenario's place.
template <class Scalar>
__global__ void list_tails(const __grid_constant__ ScenarioBatch batch,
                           const __grid_constant__ Cuts cuts, TailLists lists) {
    if (!has_scenario(batch)) return;
    const unsigned slot = own_slot(batch);
    if (scenario_in(slot) >= batch.scenarios) return;
    const double loss = static_cast<const Scalar*>(batch.losses)[own_thread()];
    lists.losses[scenario_in(slot)] = loss;
    const int zone = cuts.zone_of(loss);
    if (zone < 0) return;
    lists.slots[zone * batch.scenarios + atomicAdd(as_counter(lists.lengths + zone), 1)] = slot;
    atomicAdd(as_counter(lists.counts + zone), 1);
}

// A thread for each contract and stripe of the listed scenarios; a row of blocks for each zone.
template <class Scalar, bool IsPlain>
__global__ void add_shares(const __grid_constant__ ScenarioBatch batch, TailLists lists,
                           unsigned stripes) {
    const RiskView& view = batch.view;
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned contract = thread % view.contract_count;
    const unsigned stripe = thread / view.contract_count;
    const unsigned zone = blockIdx.y;
    std::int64_t sum = 0;
    for (std::int64_t i = stripe; stripe < stripes && i < lists.lengths[zone]; i += stripes) {
        const unsigned slot = lists.slots[zone * batch.scenarios + i];
        const Rows<Scalar> moves(batch.moves, view.rows, slot / group_paths, slot % group_paths);
        sum += in_share_steps(IsPlain ? view.contract_loss<Scalar>(contract, moves)
                                      : view.legs_loss<Scalar>(view.contracts[contract],
                                                               view.contracts[contract + 1], false,
                                                               moves));
    }
    if (sum != 0) atomicAdd(as_counter(lists.sums + std::size_t{contract} * gridDim.y + zone), sum);
}

template <class Scalar>
void revalue(const ScenarioBatch& batch, cudaStream_t stream) {
    const unsigned groups = batch.groups();
    const unsigned bands = batch.view.history == nullptr
                               ? batch.view.band_count
                               : (batch.view.rows + band_size - 1) / band_size;
    move_underlyings<Scalar><<<dim3(groups, bands), group_paths, 0, stream>>>(batch);
    if (batch.screen.is_on()) {
        OPTMC_CUDA(cudaMemsetAsync(batch.screen.count, 0, sizeof(unsigned), stream));
        const auto screen =
            batch.screen.loss_bounds != nullptr ? screen_scenarios : screen_by_known_losses<Scalar>;
        screen<<<groups, group_paths, 0, stream>>>(batch);
    }
    const auto kernel =
        batch.view.is_plain ? revalue_slices<Scalar, true> : revalue_slices<Scalar, false>;
    kernel<<<dim3(groups, batch.view.slices), group_paths, 0, stream>>>(batch);
    if (batch.view.slices > 1) add_slices<Scalar><<<groups, group_paths, 0, stream>>>(batch);
    check(cudaGetLastError(), "the launch of a book's revaluation");
}

template <class Scalar>
void share(const ScenarioBatch& batch, const Cuts& cuts, const TailLists& lists,
           cudaStream_t stream) {
    OPTMC_CUDA(cudaMemsetAsync(lists.lengths, 0, Cuts::most_zones * sizeof *lists.lengths, stream));
    list_tails<Scalar><<<batch.groups(), group_paths, 0, stream>>>(batch, cuts, lists);
    if (cuts.count > 0) {
        const unsigned contracts = batch.view.contract_count;
        const unsigned stripes =
            std::clamp(2 * threads_that_fill_a_gpu / contracts, 1U, most_stripes);
        const dim3 grid((contracts * stripes + group_paths - 1) / group_paths, cuts.zones());
        const auto kernel =
            batch.view.is_plain ? add_shares<Scalar, true> : add_shares<Scalar, false>;
        kernel<<<grid, group_paths, 0, stream>>>(batch, lists, stripes);
    }
    check(cudaGetLastError(), "the launch of a book's shares");
}

}  // namespace

void launch_revaluation(const ScenarioBatch& batch, Precision precision, cudaStream_t stream) {
    (precision == Precision::float64 ? revalue<double> : revalue<float>)(batch, stream);
}

void launch_shares(const ScenarioBatch& batch, Precision precision, const Cuts& cuts,
                   const TailLists& lists, cudaStream_t stream) {
    (precision == Precision::float64 ? share<double> : share<float>)(batch, cuts, lists, stream);
}

}  // namespace optmc::cuda
