#include "engine/cuda/gpu_risk.hpp"

#include <algorithm>

namespace optmc::cuda {
namespace {

constexpr std::size_t most_batch_bytes = 256 << 20;  // for one batch's moves, or its normals
constexpr std::uint64_t most_batch_scenarios = 1 << 22;
constexpr std::uint64_t most_kept_losses = 1 << 24;

std::size_t chunk_bytes_of(const Task& task) {
    return task.layout.chunk_paths() * (task.precision == Precision::float64 ? 8 : 4);
}

// The layout of the second pass's output, which is the same in device and in host memory.
struct SharesBlock {
    SharesBlock(std::byte* base, const AttributionTask& task)
        : sum_count(std::size_t{task.plan().view().contract_count} * task.cuts.zones()),
          count_bytes((2 * Cuts::most_zones + sum_count) * sizeof(std::int64_t)),
          bytes(count_bytes + task.paths() * sizeof(double)) {
        if (base == nullptr) return;
        lists.lengths = reinterpret_cast<std::int64_t*>(base);
        lists.counts = lists.lengths + Cuts::most_zones;
        lists.sums = lists.counts + Cuts::most_zones;
        lists.losses = reinterpret_cast<double*>(base + count_bytes);
    }

    std::size_t sum_count;
    std::size_t count_bytes;
    std::size_t bytes;
    TailLists lists{};
};

}  // namespace

std::byte* GpuRisk::kept_losses(const Task& task, Range chunks, cudaStream_t stream) {
    const RiskPlan& plan = task.plan();
    const std::uint64_t room =
        std::min(task.layout.chunks(), most_kept_losses / task.layout.chunk_paths());
    if (plan.is_plain || !plan.is_whole() || chunks.end > room) return nullptr;
    if (kept_for_.lock() != plan.token()) {
        const std::size_t bytes = room * chunk_bytes_of(task);
        OPTMC_CUDA(cudaMemsetAsync(kept_losses_.reserve(bytes), 0xff, bytes, stream));  // NaN
        kept_for_ = plan.token();
    }
    return kept_losses_.get() + chunks.first * chunk_bytes_of(task);
}

void GpuRisk::revalue(const Task& task, cudaStream_t stream,
                      const std::function<void(Range, const ScenarioBatch&)>& then,
                      const Screen& screen) {
    const RiskPlan& plan = task.plan();
    RiskView view = plan.view();
    view.legs = upload<Leg>(legs_, plan.legs, stream);
    view.contracts = upload<std::uint32_t>(contracts_, plan.contracts, stream);
    view.bands = upload<Band>(bands_, plan.moves().bands, stream);
    view.weights = upload<double>(weights_, plan.moves().weights, stream);
    view.bridge = upload<BridgeStep>(bridge_, plan.moves().bridge, stream);
    view.history = upload<double>(history_, plan.moves().history, stream);
    view.tables = upload<double>(tables_, plan.tables(), stream);

    const Layout& layout = task.layout;
    const std::size_t row_bytes = chunk_bytes_of(task);
    const std::uint64_t stride = std::min(
        {task.chunks.size(), most_batch_scenarios / layout.chunk_paths(),
         std::max<std::size_t>(
             most_batch_bytes / (row_bytes * std::max({view.rows, view.slices, layout.draws})),
             1)});
    ScenarioBatch batch{
        .view = view,
        .draws = layout.draws,
        .normals = normals_.reserve(stride * row_bytes * layout.draws),
        .moves = moves_.reserve(stride * row_bytes * view.rows),
        .losses = losses_.reserve(stride * row_bytes * view.slices + read_ahead_bytes)};
    for (std::uint64_t first = task.chunks.first; first < task.chunks.end; first += stride) {
        const Range chunks{first, std::min(task.chunks.end, first + stride)};
        batch.first_scenario = layout.paths_before(first);
        batch.scenarios =
            static_cast<unsigned>(layout.paths_before(chunks.end) - batch.first_scenario);
        batch.screen = screen;
        std::byte* const kept = kept_losses(task, chunks, stream);
        const bool is_second_pass = screen.losses != nullptr;
        if (is_second_pass) {
            batch.screen.known_losses = kept;
            batch.screen.losses += batch.first_scenario - layout.paths_before(task.chunks.first);
        }
        if (!plan.is_historical()) launch_normals(task, chunks, nullptr, batch.normals, stream);
        launch_revaluation(batch, task.precision, stream);
        if (kept != nullptr && !is_second_pass) {
            const std::size_t bytes =
                row_bytes / (layout.chunk_paths() / group_paths) * batch.groups();
            OPTMC_CUDA(
                cudaMemcpyAsync(kept, batch.losses, bytes, cudaMemcpyDeviceToDevice, stream));
        }
        then(chunks, batch);
    }
}

void GpuRisk::attribute(const AttributionTask& task, cudaStream_t stream) {
    const std::size_t bytes = SharesBlock(nullptr, task).bytes;
    const SharesBlock block(shares_.reserve(bytes), task);
    auto* slots = reinterpret_cast<unsigned*>(
        slots_.reserve(task.paths() * task.cuts.zones() * sizeof(unsigned)));
    OPTMC_CUDA(cudaMemsetAsync(shares_.get(), 0, block.count_bytes, stream));
    auto* candidates =
        reinterpret_cast<unsigned*>(candidates_.reserve((1 + task.paths()) * sizeof(unsigned)));
    const Screen screen{.loss_bounds = upload(loss_bounds_, task.loss_bounds, stream),
                        .least = task.cuts.losses[0],
                        .count = candidates,
                        .slots = candidates + 1,
                        .losses = block.lists.losses};
    const auto share = [&](Range /*chunks*/, const ScenarioBatch& batch) {
        TailLists lists = block.lists;
        lists.slots = slots;
        lists.losses += batch.first_scenario - task.layout.paths_before(task.chunks.first);
        launch_shares(batch, task.precision, task.cuts, lists, stream);
    };
    revalue(task, stream, share, screen);
    OPTMC_CUDA(cudaMemcpyAsync(host_shares_.reserve(bytes), shares_.get(), bytes,
                               cudaMemcpyDeviceToHost, stream));
}

void GpuRisk::collect(const AttributionTask& task, Shares& shares) const {
    const SharesBlock block(host_shares_.get(), task);
    shares.losses.assign(block.lists.losses, block.lists.losses + task.paths());
    shares.counts.assign(block.lists.counts, block.lists.counts + task.cuts.zones());
    shares.sums.assign(block.lists.sums, block.lists.sums + block.sum_count);
}

}  // namespace optmc::cuda
