// The CUDA backend: one GPU, with streams and buffers that last from call to call.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>

#include "engine/cuda/curand_twister.hpp"
#include "engine/cuda/gpu.hpp"
#include "engine/cuda/gpu_exercise.hpp"
#include "engine/cuda/gpu_reverse.hpp"
#include "engine/cuda/gpu_risk.hpp"
#include "engine/cuda/kernels.hpp"
#include "engine/cuda/program_kernels.hpp"
#include "engine/cuda/runtime.hpp"
#include "engine/run/stopwatch.hpp"

namespace optmc::cuda {
namespace {

constexpr std::uint64_t most_items = 1 << 26;           // chunks times positions, in one launch
constexpr std::size_t most_shared_normals = 256 << 20;  // in bytes
constexpr std::size_t most_stored_normals = 1 << 30;  // where there is no choice but to store them
constexpr std::size_t fewest_sharers = 8;  // positions that make storing normals worthwhile
constexpr std::uint64_t items_that_fill_a_gpu = 4096;

void unpack(const TransferBlock& transfer, std::size_t row, Tallies& tallies) {
    const auto copy_row = [row](const auto* from, std::size_t width, auto& to) {
        std::copy_n(from + row * width, width, to.data() + row * width);
    };
    tallies.paths[row] = static_cast<std::int64_t>(transfer.positions[row].paths);
    tallies.min[row] = transfer.positions[row].min();
    tallies.max[row] = transfer.positions[row].max();
    copy_row(transfer.moments, tallies.channels, tallies.moments);
    copy_row(transfer.tails, tallies.levels, tallies.tails);
    copy_row(transfer.picks, tallies.levels, tallies.picks);
}

class GpuSimulator final : public Simulator {
public:
    explicit GpuSimulator(GpuInfo gpu) : gpu_(std::move(gpu)) {
        on_device([&] {
            require_code_for(gpu_.compute_capability);
            stream_ = make_stream();
            for (Event& event : events_) event = make_event();
        });
    }

    [[nodiscard]] std::string name() const override {
        return fmt::format("GPU {} ({})", gpu_.number, gpu_.name);
    }

    [[nodiscard]] bool has_compiled(const Program& program) const override {
        return programs_.has(program);
    }

    void start(const Task& task) override {
        on_device([&] { enqueue(task); });
    }

    void finish(const Task& task, Delivery& delivery) override {
        on_device([&] { collect(task, delivery); });
    }

    void start_attribution(const AttributionTask& task) override {
        on_device([&] {
            begin_task();
            mark(began);
            risk_.attribute(task, stream_.get());
            mark(downloaded);
        });
    }

    void finish_attribution(const AttributionTask& task, Delivery& delivery) override {
        on_device([&] {
            const double waited = await_task();
            risk_.collect(task, delivery.shares);
            delivery.phases = {.simulation = waited,
                               .copies = stopwatch_.seconds() - waited,
                               .gpu_events = seconds_between(began, downloaded)};
        });
    }

    void start_reverse(const ReverseTask& task) override {
        on_device([&] {
            GpuReverse& reverse = reverses_.at(task.pass);
            reverse.await();  // an error elsewhere may have left its buffers in use
            reverse.enqueue(task);
        });
    }

    void finish_reverse(const ReverseTask& task, std::span<std::int64_t> sums) override {
        const GpuReverse& reverse = reverses_.at(task.pass);
        on_device([&] { reverse.await(); });
        reverse.collect(task, sums);
    }

    std::vector<double> train(const TrainingTask& task) override {
        return run_now([&] { return exercise_.train(task, stream_.get()); });
    }

    std::vector<double> walk_inner(const InnerTask& task) override {
        return run_now([&] { return exercise_.walk_inner(task, stream_.get()); });
    }

    Compiling take_compiling() override { return programs_.take_compiling(); }

private:
    enum Mark { began, uploaded, simulated, selected, downloaded, marks };

    template <class Step>
    void on_device(Step step) {
        try {
            const DeviceScope scope(gpu_.number);
            step();
        } catch (const RunError& error) {
            throw RunError(fmt::format("{}: {}", name(), error.what()));
        }
    }

    template <class Step>
    std::vector<double> run_now(Step step) {
        std::vector<double> results;
        on_device([&] {
            begin_task();
            results = step();
            in_flight_ = false;
        });
        return results;
    }

    void mark(Mark which) { OPTMC_CUDA(cudaEventRecord(events_[which].get(), stream_.get())); }

    [[nodiscard]] double seconds_between(Mark from, Mark to) const {
        float milliseconds = 0;
        OPTMC_CUDA(cudaEventElapsedTime(&milliseconds, events_[from].get(), events_[to].get()));
        return milliseconds / 1e3;
    }

    void begin_task() {
        // An error elsewhere may have left the last task uncollected, and its buffers in use.
        if (std::exchange(in_flight_, true)) OPTMC_CUDA(cudaStreamSynchronize(stream_.get()));
        stopwatch_ = {};
    }

    // Returns the seconds since the task began.
    double await_task() {
        OPTMC_CUDA(cudaStreamSynchronize(stream_.get()));
        in_flight_ = false;
        return stopwatch_.seconds();
    }

    void enqueue(const Task& task) {
        begin_task();
        cudaStream_t stream = stream_.get();
        const std::size_t bytes = TransferBlock(nullptr, task).bytes;
        const TransferBlock host(host_block_.reserve(bytes), task);
        const TransferBlock device(device_block_.reserve(bytes), task);
        kept_.reserve(task.brackets.size() * task.capacity * sizeof(double));
        // One thread would take longer over a large book than the transfer does.
        task.threads.for_each(task.subjects.size(),
                              [&](std::size_t row) { host.subjects[row] = task.subjects[row]; });
        stage_programs(task, host);
        std::ranges::copy(task.brackets, host.brackets);

        // For one position a single copy, zeros and all, is quicker than a copy and a fill.
        const std::size_t output_bytes = bytes - host.input_bytes;
        const bool alone = task.subjects.size() == 1;
        if (alone) std::memset(static_cast<void*>(host.receipt), 0, output_bytes);
        // An event takes as long as a small copy, so those are timed with the kernel beside them.
        is_small_ = bytes <= small_block_bytes;
        mark(began);
        OPTMC_CUDA(cudaMemcpyAsync(device.tables, host.tables, alone ? bytes : host.input_bytes,
                                   cudaMemcpyHostToDevice, stream));
        if (!alone) OPTMC_CUDA(cudaMemsetAsync(device.receipt, 0, output_bytes, stream));
        if (!is_small_) mark(uploaded);
        const bool narrows = !task.sample_ranks.empty();
        const KeptScores scores = narrows ? all_scores(task) : kept_scores(task);
        simulate(task, host, narrows ? device.with_one_open_tail() : device, scores);
        mark(simulated);
        if (!task.final_ranks.empty()) {
            const Marker marker("selection");
            if (narrows) launch_narrowing(task, device, scores, kept_scores(task), stream);
            launch_selection(task, device, kept_scores(task), bins_, stream);
        }
        // The brackets lie just before the output.
        const std::size_t first = host.input_bytes - (narrows ? task.brackets.size_bytes() : 0);
        if (is_small_) {
            launch_download(host_block_.get() + first, device_block_.get() + first, bytes - first,
                            stream);
        } else {
            mark(selected);
            OPTMC_CUDA(cudaMemcpyAsync(host_block_.get() + first, device_block_.get() + first,
                                       bytes - first, cudaMemcpyDeviceToHost, stream));
        }
        mark(downloaded);
    }

    [[nodiscard]] KeptScores kept_scores(const Task& task) const {
        return {.scores = reinterpret_cast<double*>(kept_.get()), .capacity = task.capacity};
    }

    KeptScores all_scores(const Task& task) {
        std::byte* room = all_.reserve(task.subjects.size() * task.paths() * sizeof(double));
        return {.scores = reinterpret_cast<double*>(room), .capacity = task.paths()};
    }

    void simulate(const Task& task, const TransferBlock& host, const TransferBlock& device,
                  KeptScores scores) {
        const auto launch = [&](Range chunks, const void* normals) {
            const Work work(task, chunks, normals, device, scores);
            shape_ = task.programmed() != nullptr
                         ? programs_.launch(task, work, host, gpu_, stream_.get())
                         : launch_simulation(task, work, gpu_, handovers_, stream_.get());
        };
        if (task.revalues()) {
            risk_.revalue(task, stream_.get(), [&](Range chunks, const ScenarioBatch& batch) {
                launch(chunks, batch.losses);
            });
            return;
        }
        const SobolDimension* sobol = upload(sobol_, task.sobol, stream_.get());
        const std::uint64_t positions = task.subjects.size();
        const std::size_t chunk_words =
            static_cast<std::size_t>(task.layout.turns_for(task.layout.chunk_paths())) *
            group_paths;
        const std::size_t chunk_bytes =
            chunk_words * (task.precision == Precision::float64 ? 8 : 4);
        const bool curand = task.streams.generator == Generator::curand_mt19937;
        // A generator can go back to the start of a chunk, but not to that of a later group.
        const bool rewinds = task.programmed() != nullptr && task.programmed()->estimation.greeks &&
                             task.layout.chunk_paths() > group_paths;
        const bool must_store = curand || sobol != nullptr || rewinds;
        const std::size_t room = must_store && !curand
                                     ? std::min(most_stored_normals, gpu_.memory_bytes / 16)
                                     : most_shared_normals;
        const std::uint64_t storable = std::max<std::uint64_t>(1, room / chunk_bytes);
        const bool shares =
            positions >= fewest_sharers &&
            (storable >= task.chunks.size() || storable * positions >= items_that_fill_a_gpu);
        const bool stores = must_store || shares;
        const std::uint64_t stride =
            std::min(most_items / positions, stores ? storable : most_items);
        if (curand && (!task.continues || !curand_))
            curand_.emplace(task.streams.seed, stream_.get());

        for (std::uint64_t first = task.chunks.first; first < task.chunks.end; first += stride) {
            const Range chunks{first, std::min(task.chunks.end, first + stride)};
            void* normals =
                stores ? normals_.reserve(chunks.size() * chunk_bytes + read_ahead_bytes) : nullptr;
            std::uint32_t* words = nullptr;
            if (curand && curand_) {
                const std::size_t count = chunks.size() * chunk_words;
                words = reinterpret_cast<std::uint32_t*>(words_.reserve(count * sizeof *words));
                curand_->generate(words, count);
            }
            if (sobol != nullptr) {
                launch_sobol(task, chunks, sobol, normals, stream_.get());
            } else if (stores) {
                launch_normals(task, chunks, words, normals, stream_.get());
            }
            launch(chunks, normals);
        }
    }

    void collect(const Task& task, Delivery& delivery) {
        const double waited = await_task();
        const Marker marker("copies");
        const TransferBlock transfer(host_block_.get(), task);
        const std::size_t positions = task.subjects.size();
        Tallies& tallies = delivery.tallies;
        tallies.resize(positions, transfer.tallied_channels, task.levels);
        tallies.picks.resize(tallies.tails.size());
        task.threads.for_each(positions, [&](std::size_t row) { unpack(transfer, row, tallies); });
        if (!task.sample_ranks.empty())
            tallies.narrowed.assign(transfer.brackets, transfer.brackets + task.brackets.size());
        fetch_unpicked_scores(task, tallies);
        delivery.chunk_checksum = transfer.receipt->chunk_checksum;
        delivery.witness = transfer.receipt->witness;
        delivery.shape = shape_;

        const double selection = seconds_between(simulated, is_small_ ? downloaded : selected);
        const double transfers =
            is_small_ ? 0
                      : seconds_between(began, uploaded) + seconds_between(selected, downloaded);
        delivery.phases = {.simulation = std::max(waited - selection - transfers, 0.0),
                           .selection = selection,
                           .copies = transfers + stopwatch_.seconds() - waited,
                           .gpu_events = seconds_between(began, downloaded)};
    }

    // Downloads the kept scores of every tail that the GPU did not select from, all in one copy.
    void fetch_unpicked_scores(const Task& task, Tallies& tallies) {
        const std::size_t rows = tallies.tails.size();
        const auto count_in = [&](std::size_t row) {
            const auto inside = static_cast<std::uint64_t>(tallies.tails[row].inside);
            return tallies.picks[row].valid != 0 || inside > task.capacity ? 0 : inside;
        };
        std::size_t widest = 0;
        for (std::size_t row = 0; row < rows; ++row) widest = std::max(widest, count_in(row));
        if (widest == 0) return;

        const std::size_t width = widest * sizeof(double);
        const auto* scores = reinterpret_cast<const double*>(host_kept_.reserve(rows * width));
        OPTMC_CUDA(cudaMemcpy2DAsync(host_kept_.get(), width, kept_.get(),
                                     task.capacity * sizeof(double), width, rows,
                                     cudaMemcpyDeviceToHost, stream_.get()));
        OPTMC_CUDA(cudaStreamSynchronize(stream_.get()));
        task.threads.for_each(rows, [&](std::size_t row) {
            tallies.kept[row].assign(scores + row * widest, scores + row * widest + count_in(row));
        });
    }

    GpuInfo gpu_;
    Stream stream_;
    std::array<Event, marks> events_;
    PinnedBuffer host_block_;
    PinnedBuffer host_kept_;
    DeviceBuffer device_block_;
    DeviceBuffer kept_;
    DeviceBuffer handovers_;
    DeviceBuffer bins_;
    DeviceBuffer all_;
    DeviceBuffer normals_;
    DeviceBuffer words_;
    DeviceBuffer sobol_;
    GpuRisk risk_;
    ProgramKernels programs_;
    GpuExercise exercise_{gpu_, programs_};
    std::array<GpuReverse, 2> reverses_{{{gpu_, programs_}, {gpu_, programs_}}};  // by pass
    std::optional<CurandTwister> curand_;
    LaunchShape shape_;
    Stopwatch stopwatch_;
    bool in_flight_ = false;
    bool is_small_ = false;  // whether the task in flight has a small block
};

}  // namespace

std::unique_ptr<Simulator> open(const GpuInfo& gpu) {
    return std::make_unique<GpuSimulator>(gpu);
}

}  // namespace optmc::cuda
