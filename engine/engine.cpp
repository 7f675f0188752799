// Implements Engine: validates a job, chooses its hardware, and hands it to the driver.
#include "optmc/engine.hpp"

#include <algorithm>
#include <mutex>

#include "engine/cpu/chunk.hpp"
#include "engine/devices/hardware.hpp"
#include "engine/problems/positions_problem.hpp"
#include "engine/results/warnings.hpp"
#include "engine/risk/run_risk.hpp"
#include "engine/run/driver.hpp"
#include "engine/run/exchange.hpp"
#include "engine/run/prepared_wave.hpp"
#include "engine/serial/records.hpp"
#include "pricing/float_mode.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

// In single precision the CPU and the GPU give different bits, which must not be mixed by chance.
void require_one_kind_of_backend(Ranks& ranks, Backend own) {
    const std::vector<Backend> backends = gather(ranks, own);
    all_or_none(ranks, [&] {
        if (std::ranges::count(backends, own) == std::ssize(backends)) return;
        throw RunError(
            "some ranks have a GPU and some do not, which in single precision would mix their "
            "roundings: use the cpu backend, or double precision");
    });
}

}  // namespace

class Engine::Implementation {
public:
    explicit Implementation(std::shared_ptr<Ranks> ranks)
        : ranks_(std::move(ranks)), hardware_(*ranks_) {}

    BatchResult price(std::span<const Position> positions, const Settings& settings) {
        std::optional<PositionsProblem> problem;
        const auto make = [&](Arithmetic arithmetic) -> const Problem& {
            return problem.emplace(positions, settings, arithmetic, hardware_.threads(settings));
        };
        return run<BatchResult>(settings, make, run_job);
    }

    RiskResult risk(std::span<const BookEntry> book, const RiskRequest& request,
                    const Settings& settings) {
        std::optional<RiskProblem> problem;
        const auto make = [&](Arithmetic arithmetic) -> const Problem& {
            return problem.emplace(book, request, settings, arithmetic);
        };
        return run<RiskResult>(settings, make,
                               [&](auto&... parts) { return run_risk(problem.value(), parts...); });
    }

    std::vector<double> payoffs(const Position& position, const Settings& settings,
                                std::size_t count) {
        const std::lock_guard lock(mutex_);
        const DefaultFloatMode mode;
        validate(settings);
        const PositionsProblem problem({&position, 1}, settings);
        Job job(problem, settings);
        job.paths = std::min<std::uint64_t>(job.paths, count);
        std::vector<double> values;
        if (problem.is_certain(0)) {
            values.assign(job.paths, problem.certain_result(job, 0, 1).price);
            return values;
        }
        PreparedWave wave(job, hardware_.threads(settings), hardware_.workspace().prepared_wave);
        wave.load({0});
        const Task task = wave.task();
        for (std::uint64_t chunk = 0; chunk < task.layout.chunks(); ++chunk) {
            cpu::append_payoffs(cpu::stages_for(hardware_.isa(settings)), task, chunk, values);
        }
        for (double& value : values) value *= wave.prepared(0).unit;
        return values;
    }

private:
    // Opens the checkpoint, makes the problem under its arithmetic, and runs the job on devices.
    template <class Outcome, class MakeProblem, class Drive>
    Outcome run(const Settings& settings, MakeProblem make_problem, Drive drive) {
        const std::lock_guard lock(mutex_);
        const DefaultFloatMode mode;
        all_or_none(*ranks_, [&] { validate(settings); });
        Checkpoint checkpoint(settings, *ranks_);
        std::optional<Job> job;
        Placement placement;
        all_or_none(*ranks_, [&] {
            placement =
                hardware_.place(job.emplace(make_problem(checkpoint.arithmetic()), settings));
        });
        const Backend backend = placement.gpus.empty() ? Backend::cpu : Backend::cuda;
        if (settings.precision == Precision::float32) require_one_kind_of_backend(*ranks_, backend);

        DeviceGroup devices(placement.devices);
        Outcome result = drive(job.value(), checkpoint, *ranks_, devices);
        RunInfo& info = result.run;
        info.backend = backend;
        info.isa = placement.isa;
        info.threads = placement.devices.threads.count;
        info.gpus = std::move(placement.gpus);
        info.startup_seconds = placement.startup_seconds;
        broadcast(*ranks_, info.backend, info.isa, info.threads, info.gpus, placement.warnings);
        add_warnings(result, placement.warnings);
        return result;
    }

    std::mutex mutex_;
    std::shared_ptr<Ranks> ranks_;
    Hardware hardware_;
};

Engine::Engine() : Engine(nullptr) {}

Engine::Engine(std::shared_ptr<Ranks> ranks)
    : implementation_(std::make_unique<Implementation>(ranks ? std::move(ranks)
                                                             : std::make_shared<SingleRank>())) {}

Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

Result Engine::price(const Position& position, const Settings& settings) {
    BatchResult batch = implementation_->price({&position, 1}, settings);
    Result result{std::move(batch.positions[0]), std::move(batch.run)};
    add_warnings(result, batch.diagnostics);
    return result;
}

BatchResult Engine::batch(std::span<const Position> positions, const Settings& settings) {
    require(settings.generator != Generator::curand_mt19937, "generator",
            "curand-mt19937 for a book",
            "mt19937 or philox, whose streams every position can share");
    return implementation_->price(positions, settings);
}

RiskResult Engine::risk(std::span<const BookEntry> book, const RiskRequest& request,
                        const Settings& settings) {
    return implementation_->risk(book, request, settings);
}

std::vector<double> Engine::payoffs(const Position& position, const Settings& settings,
                                    std::size_t count) {
    return implementation_->payoffs(position, settings, count);
}

}  // namespace optmc
