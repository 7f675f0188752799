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

void GpuReverse::enqueue(const ReverseTask& task) {
    if (!stream_) stream_ = make_stream();
    cudaStream_t stream = stream_.get();
    const bool stores = !task.sobol.empty();
    KernelKind kind = kind_of(task, stores);
    kind.reverse = {task.by_lane, std::stoi(gpu_.compute_capability) >= 8};
    const ProgramKernels::Kernel& kernel =
        programs_.kernel_for(task.subjects[0].path->program, kind);
    const std::size_t warp_memory = (2 * std::int64_t{task.program().memory} + task.tape + 1) *
                                    group_paths * sizeof(std::uint32_t);
    const std::uint64_t warps = std::clamp<std::uint64_t>(
        gpu_.memory_bytes / tape_share / warp_memory, 1, task.chunks.size() * task.subjects.size());
    // The warps of a block keep roughly in step, and so share the instructions that they fetch.
    const bool fills_gpu =
        warps * lanes >= std::uint64_t{gpu_.multiprocessors} * kernel.most_threads;
    const unsigned threads =
        task.shape.block_size.value_or(kernel.most_threads / (fills_gpu ? 1 : 2));
    const auto block_warps = static_cast<unsigned>(
        std::min<std::uint64_t>(std::min(threads, kernel.most_threads) / lanes, warps));
    const auto shared_bytes = static_cast<unsigned>(block_warps * shared_bytes_per_reverse_warp);
    int resident = 0;
    OPTMC_DRIVER(cuOccupancyMaxActiveBlocksPerMultiprocessor, &resident, kernel.function,
                 static_cast<int>(block_warps * lanes), shared_bytes);

    const std::size_t sum_bytes = task.sum_count() * sizeof(std::int64_t);
    const int chunk_turns = task.layout.turns_for(task.layout.chunk_paths());
    ReverseWork work{
        .draws = {.seed = task.streams.seed,
                  .stored = nullptr,
                  .first_chunk = 0,
                  .chunk_turns = chunk_turns},
        .layout = task.layout,
        .chunks = {},
        .items_taken = reinterpret_cast<unsigned*>(items_taken_.reserve(sizeof(unsigned))),
        .tables = upload_tables(task, stream),
        .table_count = static_cast<unsigned>(task.subjects.size()),
        .table_size = static_cast<unsigned>(task.subjects[0].path->table.size()),
        .sums = reinterpret_cast<std::uint64_t*>(sums_.reserve(sum_bytes)),
        .slots = task.slots,
        .memory = nullptr,
        .warp_memory = warp_memory,
        .program_memory = task.program().memory};
    OPTMC_CUDA(cudaMemsetAsync(work.sums, 0, sum_bytes, stream));

    const std::uint64_t blocks =
        std::min<std::uint64_t>((warps + block_warps - 1) / block_warps,
                                task.shape.grid_size.value_or(gpu_.multiprocessors * resident));
    work.memory = memory_.reserve(tape_read_ahead + blocks * block_warps * work.warp_memory) +
                  tape_read_ahead;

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
        OPTMC_CUDA(cudaMemsetAsync(work.items_taken, 0, sizeof(unsigned), stream));
        std::array<void*, 1> arguments{&work};
        OPTMC_DRIVER(cuLaunchKernel, kernel.function, static_cast<unsigned>(blocks), 1, 1,
                     block_warps * lanes, 1, 1, shared_bytes, stream, arguments.data(), nullptr);
    }
    OPTMC_CUDA(cudaMemcpyAsync(host_sums_.reserve(sum_bytes), work.sums, sum_bytes,
                               cudaMemcpyDeviceToHost, stream));
}

void GpuReverse::await() const {
    if (stream_) OPTMC_CUDA(cudaStreamSynchronize(stream_.get()));
}

void GpuReverse::collect(const ReverseTask& task, std::span<std::int64_t> sums) const {
    const std::span found(reinterpret_cast<const std::int64_t*>(host_sums_.get()), sums.size());
    task.threads.for_each_slow((sums.size() + sums_a_task - 1) / sums_a_task, [&](std::size_t i) {
        const std::size_t first = i * sums_a_task;
        add_sums(found.subspan(first, std::min(sums_a_task, sums.size() - first)), &sums[first]);
    });
}

}  // namespace optmc::cuda
