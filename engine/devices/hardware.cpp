#include "engine/devices/hardware.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "engine/cpu/chunk.hpp"
#include "engine/cuda/gpu.hpp"
#include "engine/devices/gpu_faults.hpp"
#include "engine/run/stopwatch.hpp"
#include "optmc/names.hpp"
#include "pricing/require.hpp"
#include "pricing/trades/dual.hpp"

namespace optmc {
namespace {

// These come from the size study in docs/performance.md. Speeds are one-step paths a second.
constexpr double gpu_startup_seconds = 0.35;
constexpr double gpu_call_seconds = 1e-4;
constexpr double gpu_kernel_seconds =
    0.15;  // compiling takes this, and the next for each instruction
constexpr double gpu_instruction_seconds = 2e-3;
constexpr double long_job_seconds = 60;  // beside which compiling need not be estimated

constexpr std::uint64_t warps_at_full_speed = 8;  // on a multiprocessor
constexpr std::size_t sampled_programs = 16;
constexpr std::size_t fewest_for_pipeline = 2048;  // items

double thread_speed(Isa isa) {
    if (isa == Isa::scalar) return 5e7;
    return isa == Isa::neon ? 2e8 : 4e8;
}

// Only compute capabilities x.0 below 12 have a full set of double-precision units.
double gpu_speed(const GpuInfo& gpu) {
    const std::string& capability = gpu.compute_capability;
    const bool full = capability.ends_with(".0") && capability != "12.0";
    return gpu.multiprocessors * (full ? 1.6e9 : 1e8);
}

// Times one chunk. Under an emulator or a sanitizer a thread may be hundreds of times slower than
// thread_speed says, and a first round of the usual size would then delay a request to stop.
double timed_thread_speed(const cpu::Stages& stages) {
    const Subject subject{.recipe = European{0, 0.3, 1, 1}, .grid = {}};
    const Task task{.subjects = {&subject, 1}, .layout = {.draws = 1, .paths = max_chunk_paths}};
    const Stopwatch stopwatch;
    cpu::witness_totals(stages, task, {});
    return max_chunk_paths / stopwatch.seconds();
}

// The paths that an item will take. Under a target error, its rough deviation predicts them.
double expected_paths(const Job& job, std::size_t item) {
    const auto cap = static_cast<double>(job.paths);
    if (!job.settings.target_error) return cap;
    return std::min(cap, std::pow(job.problem.deviation(item) / *job.settings.target_error, 2));
}

// The job's cost in one-step paths. A large book's cost is estimated from a sample of its items.
double expected_cost(const Job& job) {
    const std::size_t count = job.items();
    const std::size_t stride = count / 256 + 1;
    double cost = 0;
    for (std::size_t i = 0; i < count; i += stride) {
        if (job.problem.is_certain(i)) continue;
        const Shape shape = job.problem.shape(i);
        cost += expected_paths(job, i) * job.path_cost(shape, count) + job.training_cost(shape);
        if (job.settings.sensitivities)
            cost += reverse_cost * expected_paths(job, i) * job.path_cost(shape, 1);
        if (job.settings.upper_bound && shape.decisions > 0)
            cost += inner_paths_a_path * expected_paths(job, i) * job.path_cost(shape, 1);
    }
    return cost * static_cast<double>(stride) /
           static_cast<double>(std::max<std::size_t>(count, 1));
}

const GpuInfo& gpu_numbered(int number, const GpuList& found) {
    const auto gpu = std::ranges::find(found.gpus, number, &GpuInfo::number);
    if (gpu == found.gpus.end()) {
        std::vector<int> numbers;
        for (const GpuInfo& usable : found.gpus) numbers.push_back(usable.number);
        refuse("gpus", number,
               fmt::format("the number of a usable GPU: {}", fmt::join(numbers, ", ")));
    }
    return *gpu;
}

bool needs_gpu(const Settings& settings) {
    return settings.backend == Backend::cuda || settings.generator == Generator::curand_mt19937 ||
           (settings.backend == Backend::automatic && !settings.gpus.empty());
}

Diagnostic gpu_warning(bool on_cpu, const std::vector<std::string>& faults) {
    return {.code = on_cpu ? "cpu-fallback" : "gpu-skipped",
            .field = "backend",
            .message = fmt::format("the {} did the work: {}", on_cpu ? "CPU" : "other GPUs",
                                   fmt::join(faults, "; "))};
}

}  // namespace

// The witness count starts at random, so that repeated runs of a job check different chunks.
Hardware::Hardware(Ranks& ranks)
    : ranks_(ranks), node_(survey_node(ranks)), isas_(cpu::usable_isas()) {
    workspace_.witnesses = std::random_device{}();
}

cpu::Threads Hardware::threads(const Settings& settings) {
    return {.pool = &pool_, .count = settings.threads.value_or(node_.threads)};
}

Isa Hardware::isa(const Settings& settings) const {
    if (settings.isa == Isa::automatic) return isas_.back();
    if (std::ranges::count(isas_, settings.isa) == 0) {
        std::string usable = "one that this CPU has: auto";
        for (const Isa isa : isas_) usable += fmt::format(", {}", name_of(isa));
        refuse("isa", name_of(settings.isa), usable);
    }
    return settings.isa;
}

// How long a GPU would take to compile the programs of a sample of the job's items.
double Hardware::compile_seconds(const Job& job) const {
    std::set<std::uint64_t> counted;
    double seconds = 0;
    for (std::size_t i = 0; i < job.items(); i += job.items() / sampled_programs + 1) {
        if (job.problem.is_certain(i) || !job.problem.shape(i).programmed) continue;
        const auto program = job.problem.prepare(i).path.program;
        const auto has_it = [&](const auto& gpu) {
            return !gpu.second.empty() && gpu.second[0]->has_compiled(*program);
        };
        if (std::ranges::none_of(opened_, has_it) && counted.insert(program->hash).second) {
            seconds += gpu_kernel_seconds +
                       gpu_instruction_seconds * static_cast<double>(program->code.size());
        }
    }
    return seconds;
}

bool Hardware::gpu_would_pay(const Job& job, double cpu_seconds) const {
    const Settings& settings = job.settings;
    // Single precision's bits differ by backend, so the job's size must not choose the backend.
    if (settings.precision == Precision::float32) return true;
    if (settings.block_size || settings.grid_size) return true;
    if (settings.isa != Isa::automatic || settings.verify) return false;

    const double gain = opened_.empty()
                            ? cpu_seconds * std::max(settings.pieces_left, 1U) - gpu_startup_seconds
                            : cpu_seconds - gpu_call_seconds;
    return gain > long_job_seconds || (gain > 0 && gain > compile_seconds(job));
}

DeviceSetup Hardware::cpu_setup(const Settings& settings, Isa chosen) {
    DeviceSetup devices;
    devices.stages = &cpu::stages_for(chosen);
    devices.threads = threads(settings);
    devices.rank = ranks_.rank();
    devices.width = std::min(devices.threads.count, node_.threads);
    devices.speed = thread_speed(chosen) * static_cast<double>(devices.width);
    devices.verify = settings.verify;
    devices.workspace = &workspace_;
    return devices;
}

// Returns the GPUs that this rank may use, which other ranks may also be offered.
std::vector<int> Hardware::offered_gpus(const Settings& settings) {
    if (!looked_for_gpus_ || cuda::lost_to_fork()) gpus_ = cuda::find();
    looked_for_gpus_ = true;
    if (needs_gpu(settings) && gpus_.gpus.empty()) {
        throw RunError(fmt::format("{} needs a GPU, and none is usable: {}",
                                   settings.generator == Generator::curand_mt19937
                                       ? "the generator curand-mt19937"
                                       : "the cuda backend",
                                   gpus_.why_none));
    }
    for (const int number : settings.gpus) gpu_numbered(number, gpus_);
    std::vector<int> offered = settings.gpus;
    if (offered.empty()) {
        for (const GpuInfo& gpu : gpus_.gpus) offered.push_back(gpu.number);
    }
    return offered;
}

// Opens the next if need be.
Simulator* Hardware::simulator_on(const GpuInfo& gpu, std::size_t index) {
    if (!opened_.contains(gpu.number) || opened_[gpu.number].size() == index) {
        std::unique_ptr<Simulator> simulator = cuda::open(gpu);
        opened_[gpu.number].push_back(std::move(simulator));
    }
    return opened_[gpu.number][index].get();
}

void Hardware::open_pipeline(Placement& placement) {
    const GpuInfo& gpu = gpu_numbered(placement.gpus.at(0), gpus_);
    for (std::size_t slot = 0; slot < pipeline_slots; ++slot)
        placement.devices.pipeline.push_back(simulator_on(gpu, slot));
}

// Opens this rank's share of the offered GPUs. One that fails is left out, unless it was named.
void Hardware::open_gpus(const Settings& settings, const std::vector<int>& offered,
                         Placement& placement) {
    std::map<int, std::size_t> uses;
    double speed = 0;
    std::uint64_t width = 0;
    const auto open = [&](int number) {
        const GpuInfo& gpu = gpu_numbered(number, gpus_);
        if (settings.block_size > gpu.max_block_size) {
            refuse("block_size", settings.block_size.value_or(0),
                   fmt::format("a multiple of 32 up to {} on GPU {}", gpu.max_block_size, number));
        }
        Simulator* const opened = simulator_on(gpu, uses[number]);
        if (uses[number]++ == 0) {
            speed += gpu_speed(gpu);
            width += warps_at_full_speed * gpu.multiprocessors;
        }
        placement.devices.gpus.push_back(opened);
    };
    // Taking another rank's GPU gains no speed, so it is only for a job that cannot use the CPU.
    const bool named = !settings.gpus.empty();
    const bool borrows =
        !named && (needs_gpu(settings) || settings.precision == Precision::float32);
    const std::vector<int> own = offered.empty() ? offered : node_.own_gpus(offered);
    auto [numbers, faults] = open_usable(own, borrows ? offered : std::span<const int>{}, open);
    if (!faults.empty() && (named || (numbers.empty() && needs_gpu(settings)))) {
        throw RunError(fmt::to_string(fmt::join(faults, "; ")));
    }
    if (!named) faults.insert(faults.begin(), gpus_.faults.begin(), gpus_.faults.end());
    if (!faults.empty()) placement.warnings.push_back(gpu_warning(numbers.empty(), faults));
    if (!numbers.empty() && !settings.verify) {
        const auto sharers = std::max<std::size_t>(1, node_.gpu_ranks / offered.size());
        placement.devices.speed = speed / static_cast<double>(sharers);
        placement.devices.width = std::max<std::uint64_t>(1, width / sharers);
    }
    placement.gpus = std::move(numbers);
}

Placement Hardware::place(const Job& job) {
    const Settings& settings = job.settings;
    Placement placement;
    DeviceSetup& devices = placement.devices;
    const auto start_up = [&](const auto& step) {
        const cuda::Marker marker("start-up");
        const Stopwatch stopwatch;
        step();
        placement.startup_seconds += stopwatch.seconds();
    };
    double cost = 0;
    bool wants_gpu = false;
    std::vector<int> offered;
    std::vector<std::string> uuids;
    all_or_none(ranks_, [&] {
        placement.isa = isa(settings);
        devices = cpu_setup(settings, placement.isa);
        cost = expected_cost(job);
        wants_gpu =
            needs_gpu(settings) || (settings.backend == Backend::automatic &&
                                    gpu_would_pay(job, cost / devices.speed / ranks_.size()));
        if (wants_gpu) start_up([&] { offered = offered_gpus(settings); });
        for (const int number : offered) uuids.push_back(gpu_numbered(number, gpus_).uuid);
    });
    node_.share_gpus(ranks_, uuids);
    all_or_none(ranks_, [&] {
        if (wants_gpu) start_up([&] { open_gpus(settings, offered, placement); });
        devices.has_lone_gpu = ranks_.size() == 1 && devices.gpus.size() == 1 && !settings.verify;
        if (devices.has_lone_gpu && job.items() >= fewest_for_pipeline)
            start_up([&] { open_pipeline(placement); });
        if (cost > default_paths && (devices.gpus.empty() || settings.verify)) {
            devices.speed *= std::min(
                1.0, 2 * timed_thread_speed(*devices.stages) / thread_speed(placement.isa));
        }
    });
    warn_of_waste(settings, placement);
    return placement;
}

void Hardware::warn_of_waste(const Settings& settings, Placement& placement) const {
    if (!placement.gpus.empty()) return;
    if (settings.block_size || settings.grid_size || !settings.gpus.empty()) {
        placement.warnings.push_back(
            {.code = "unused",
             .message = "gpus, block_size and grid_size have no effect: this ran on the CPU"});
    }
    if (node_.idle_cores > 0 && settings.threads != 1U) {
        placement.warnings.push_back(
            {.code = "idle-cores",
             .field = "threads",
             .message = fmt::format("mpirun bound this rank to {} core(s) and left {} idle: add "
                                    "--bind-to none, or start "
                                    "more ranks",
                                    node_.threads, node_.idle_cores)});
    }
}

}  // namespace optmc
