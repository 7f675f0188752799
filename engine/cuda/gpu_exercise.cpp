#include "engine/cuda/gpu_exercise.hpp"

#include <algorithm>
#include <cstring>

#include "engine/cuda/gpu.hpp"

namespace optmc::cuda {
namespace {

constexpr std::size_t most_inner_bytes = 1 << 30;  // of the normals and the memory of one batch

}  // namespace

// Uploads the task's transfer block, and some more numbers in the same copy.
void GpuExercise::stage(const Task& task, std::span<const double> more, cudaStream_t stream) {
    const std::size_t block_bytes = TransferBlock(nullptr, task).bytes;
    const std::size_t bytes = block_bytes + more.size_bytes();
    std::byte* const base = host_block_.reserve(bytes);
    const TransferBlock host(base, task);
    host.subjects[0] = task.subjects[0];
    stage_programs(task, host);
    std::memset(base + host.input_bytes, 0, block_bytes - host.input_bytes);
    std::ranges::copy(more, reinterpret_cast<double*>(base + block_bytes));
    OPTMC_CUDA(
        cudaMemcpyAsync(device_block_.reserve(bytes), base, bytes, cudaMemcpyHostToDevice, stream));
    more_ = reinterpret_cast<const double*>(device_block_.get() + block_bytes);
}

void GpuExercise::walk(const Task& task, const void* normals, cudaStream_t stream) {
    Work work(task, task.chunks, normals, TransferBlock(device_block_.get(), task), {});
    work.keeps_memory = true;
    programs_.launch(task, work, TransferBlock(host_block_.get(), task), gpu_, stream);
}

std::vector<double> GpuExercise::download(std::size_t count, cudaStream_t stream) {
    const std::size_t bytes = count * sizeof(double);
    auto* const results = reinterpret_cast<double*>(host_results_.reserve(bytes));
    OPTMC_CUDA(cudaMemcpyAsync(results, room_.get(), bytes, cudaMemcpyDeviceToHost, stream));
    OPTMC_CUDA(cudaStreamSynchronize(stream));
    return {results, results + count};
}

std::vector<double> GpuExercise::train(const TrainingTask& task, cudaStream_t stream) {
    const Marker marker("training");
    Regression job = task.regression;
    stage(task.paths.task(), {job.sides, static_cast<std::size_t>(job.decisions)}, stream);
    walk(task.paths.task(), nullptr, stream);
    job.sides = more_;
    job.kept = programs_.memory();
    job.use_room(reinterpret_cast<double*>(room_.reserve(job.room_size() * sizeof(double))));
    launch_regression(job, gpu_, scratch_, stream);
    return download(job.results_size(), stream);
}

std::vector<double> GpuExercise::walk_inner(const InnerTask& task, cudaStream_t stream) {
    const Marker marker("inner paths");
    Task walks = task.paths.task();
    const int memory = task.paths.path().program->memory;
    stage(walks, task.outer_normals, stream);
    InnerBatch batch{.branchings = upload(branchings_, task.branchings, stream),
                     .outer_normals = more_,
                     .seed = walks.streams.seed,
                     .draws = walks.layout.draws,
                     .groups = static_cast<int>(walks.chunks.end)};
    const std::size_t a_value = walks.layout.paths * sizeof(double);  // on a branching's paths
    const std::size_t count = task.branchings.size();
    const std::size_t room = std::min<std::size_t>(most_inner_bytes, gpu_.memory_bytes / 16);
    const std::size_t stride =
        std::clamp<std::size_t>(room / (a_value * (batch.draws + memory)), 1, count);
    void* const normals = scratch_.reserve(stride * a_value * batch.draws);
    auto* const sums = reinterpret_cast<double*>(room_.reserve(count * sizeof(double)));
    for (std::size_t first = 0; first < count; first += stride, batch.branchings += stride) {
        batch.count = static_cast<unsigned>(std::min(stride, count - first));
        walks.chunks = {0, std::uint64_t{batch.count} * batch.groups};
        walks.layout.paths = walks.chunks.end * group_paths;
        launch_inner_normals(batch, normals, stream);
        walk(walks, normals, stream);
        launch_inner_sums(batch, programs_.memory(), memory, sums + first, stream);
    }
    return download(count, stream);
}

}  // namespace optmc::cuda
