#include "engine/cuda/gpu_reverse.hpp"

#include <algorithm>

#include "engine/cuda/reverse_work.hpp"

namespace optmc::cuda {
namespace {

constexpr std::uint64_t tape_share = 4;  // the tapes may take a quarter of the GPU's memory
constexpr std::uint64_t most_reverse_items = 1 << 26;  // in one launch
constexpr std::size_t sums_a_task = 1 << 14;           // of a host thread

}  // namespace

const double* GpuReverse::upload_tables(const ReverseTask& task, cudaStream_t stream) {
    const std::size_t size = task.subjects[0].path->table.size();
    const std::size_t count = size * task.subjects.size();
    auto* const host = reinterpret_cast<double*>(host_tables_.reserve(count * sizeof(double)));
    task.threads.for_each_slow(task.subjects.size(), [&](std::size_t i) {
        std::ranges::copy(task.subjects[i].path->table, host + i * size);
    });
    return upload<double>(tables_, {host, count}, stream);
}

void GpuReverse::enqueue(const ReverseTask& task, cudaStream_t stream) {
    const bool stores = !task.sobol.empty();
    KernelKind kind = kind_of(task, stores);
    kind.reverse = {task.by_lane, std::stoi(gpu_.compute_capability) >= 8};
    CUfunction kernel = programs_.kernel_for(task.subjects[0].path->program, kind, stream).function;
    constexpr int threads = reverse_block_warps * lanes;
    constexpr unsigned shared_bytes = reverse_block_warps * shared_bytes_per_reverse_warp;
    int resident = 0;
    OPTMC_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident, kernel, threads,
                 shared_bytes);

    const std::size_t sum_bytes = task.sum_count() * sizeof(std::int64_t);
    const int chunk_turns = task.layout.turns_for(task.layout.chunk_paths());
    ReverseWork work{.draws = {.seed = task.streams.seed,
                               .stored = nullptr,
                               .first_chunk = 0,
                               .chunk_turns = chunk_turns},
                     .layout = task.layout,
                     .chunks = {},
                     .tables = upload_tables(task, stream),
                     .table_count = static_cast<unsigned>(task.subjects.size()),
                     .table_size = static_cast<unsigned>(task.subjects[0].path->table.size()),
                     .sums = reinterpret_cast<std::uint64_t*>(sums_.reserve(sum_bytes)),
                     .slots = task.slots,
                     .memory = nullptr,
                     .warp_memory = (2 * std::int64_t{task.program().memory} + task.tape + 1) *
                                    group_paths * sizeof(std::uint32_t),
                     .program_memory = task.program().memory};
    OPTMC_CUDA(cudaMemsetAsync(work.sums, 0, sum_bytes, stream));

    // Warps go to the blocks in turn, so that a small job spreads over all the multiprocessors.
    const std::uint64_t items = task.chunks.size() * work.table_count;
    const std::uint64_t room = gpu_.memory_bytes / tape_share / work.warp_memory;
    const std::uint64_t warps = std::clamp<std::uint64_t>(
        std::min(items, room), 1,
        std::uint64_t{gpu_.multiprocessors} * resident * reverse_block_warps);
    const std::uint64_t block_warps =
        std::clamp<std::uint64_t>(warps / gpu_.multiprocessors, 1, reverse_block_warps);
    const std::uint64_t blocks = (warps + block_warps - 1) / block_warps;
    work.memory = memory_.reserve(blocks * block_warps * work.warp_memory);

    const SobolDimension* const sobol = upload(sobol_, task.sobol, stream);
    const std::size_t chunk_bytes = sizeof(double) * group_paths * chunk_turns;
    const std::uint64_t storable = std::max<std::uint64_t>(1, gpu_.memory_bytes / 64 / chunk_bytes);
    const std::uint64_t stride = stores ? storable : most_reverse_items / work.table_count;
    for (std::uint64_t first = task.chunks.first; first < task.chunks.end; first += stride) {
        work.chunks = {first, std::min(task.chunks.end, first + stride)};
        if (stores) {
            void* const normals = normals_.reserve(work.chunks.size() * chunk_bytes);
            launch_sobol(task, work.chunks, sobol, normals, stream);
            work.draws.stored = normals;
            work.draws.first_chunk = first;
        }
        std::array<void*, 1> arguments{&work};
        OPTMC_DRIVER(cuLaunchKernel, kernel, static_cast<unsigned>(blocks), 1, 1,
                     static_cast<unsigned>(block_warps * lanes), 1, 1, shared_bytes, stream,
                     arguments.data(), nullptr);
    }
    OPTMC_CUDA(cudaMemcpyAsync(host_sums_.reserve(sum_bytes), work.sums, sum_bytes,
                               cudaMemcpyDeviceToHost, stream));
}

void GpuReverse::collect(const ReverseTask& task, std::span<std::int64_t> sums) const {
    const std::span found(reinterpret_cast<const std::int64_t*>(host_sums_.get()), sums.size());
    task.threads.for_each_slow((sums.size() + sums_a_task - 1) / sums_a_task, [&](std::size_t i) {
        const std::size_t first = i * sums_a_task;
        add_sums(found.subspan(first, std::min(sums_a_task, sums.size() - first)), &sums[first]);
    });
}

}  // namespace optmc::cuda
