#include "optmc/engine.hpp"

#include <algorithm>
#include <mutex>

#include "engine/cpu/chunk.hpp"
#include "engine/devices/hardware.hpp"
#include "engine/results/valuation.hpp"
#include "engine/run/driver.hpp"
#include "engine/run/exchange.hpp"
#include "engine/run/prepared_wave.hpp"
#include "optmc/names.hpp"
#include "pricing/float_mode.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

void validate_under(const Settings& settings, const Position& position) {
    validate(position);
    if (settings.generator != Generator::sobol) return;
    const Shape shape = shape_of(position, {});
    if (shape.draws() <= sobol_max_dimensions) return;
    refuse("generator",
           fmt::format("sobol for {} steps of {} normal(s)", shape.steps, shape.normals),
           fmt::format("at most {} normals a path, or another generator", sobol_max_dimensions));
}

void validate_risk_settings(const RiskRequest& request, const Settings& settings) {
    const auto refuse_if = [](bool asked, const char* field) {
        if (asked)
            throw InputError(field, "risk has no use for it, as it serves a price: leave it out");
    };
    refuse_if(settings.greeks, "greeks");
    refuse_if(settings.antithetic, "antithetic");
    refuse_if(settings.control_variate, "control_variate");
    refuse_if(settings.target_error.has_value(), "target_error");
    require(settings.generator == Generator::mt19937 || settings.generator == Generator::philox,
            "generator", fmt::format("{} for risk", name_of(settings.generator)),
            "mt19937 or philox");
    require(request.worst <= 1000, "worst", request.worst, "at most 1000 scenarios");
}

// Reports the first bad position, whichever thread meets one.
void validate_all(std::span<const Position> positions, const Settings& settings,
                  cpu::Threads threads) {
    require(positions.size() <= max_positions, "positions", positions.size(), "at most 10000000");
    try {
        threads.for_each(positions.size(),
                         [&](std::size_t i) { validate_under(settings, positions[i]); });
    } catch (const InputError&) {
        for (std::size_t i = 0; i < positions.size() && positions.size() > 1; ++i) {
            try {
                validate_under(settings, positions[i]);
            } catch (const InputError& error) {
                throw InputError(error.field(),
                                 fmt::format("{} (at index {})", error.problem(), i));
            }
        }
        throw;
    }
}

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
        return run(settings, run_job, [&] {
            validate_all(positions, settings, hardware_.threads(settings));
            return Job(positions, settings);
        });
    }

    RiskResult risk(std::span<const BookEntry> book, const RiskRequest& request,
                    const Settings& settings) {
        std::optional<RiskPlan> plan;
        return run(settings, run_risk, [&] {
            validate_risk_settings(request, settings);
            return Job(plan.emplace(book, request), request, settings);
        });
    }

    std::vector<double> payoffs(const Position& position, const Settings& settings,
                                std::size_t count) {
        const std::lock_guard lock(mutex_);
        const DefaultFloatMode mode;
        validate(settings);
        validate_under(settings, position);
        Job job({&position, 1}, settings);
        job.paths = std::min<std::uint64_t>(job.paths, count);
        std::vector<double> values;
        if (is_certain(position)) {
            values.assign(job.paths, certain_valuation(job, position, 1).price);
            return values;
        }
        PreparedWave prepared_wave(job, hardware_.threads(settings),
                                   hardware_.workspace().prepared_wave);
        prepared_wave.load({0});
        const Task task = prepared_wave.task();
        for (std::uint64_t chunk = 0; chunk < task.layout.chunks(); ++chunk) {
            cpu::append_payoffs(cpu::stages_for(hardware_.isa(settings)), task, chunk, values);
        }
        for (double& value : values) value *= prepared_wave.prepared(0).unit;
        return values;
    }

private:
    template <class Outcome, class MakeJob>
    Outcome run(const Settings& settings, Outcome (*drive)(const Job&, Ranks&, DeviceGroup&),
                MakeJob make_job) {
        const std::lock_guard lock(mutex_);
        const DefaultFloatMode mode;
        std::optional<Job> job;
        Placement placement;
        all_or_none(*ranks_, [&] {
            validate(settings);
            placement = hardware_.place(job.emplace(make_job()));
        });
        const Backend backend = placement.gpus.empty() ? Backend::cpu : Backend::cuda;
        if (settings.precision == Precision::float32) require_one_kind_of_backend(*ranks_, backend);

        DeviceGroup devices(placement.devices);
        Outcome result = drive(job.value(), *ranks_, devices);
        RunInfo& info = result.run;
        info.backend = backend;
        info.isa = placement.isa;
        info.threads = placement.devices.threads.count;
        info.gpus = std::move(placement.gpus);
        info.startup_seconds = placement.startup_seconds;
        broadcast(*ranks_, info.backend, info.isa, info.threads, info.gpus, placement.warnings);
        result.warnings.insert(result.warnings.end(), placement.warnings.begin(),
                               placement.warnings.end());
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
    result.warnings.insert(result.warnings.end(), batch.warnings.begin(), batch.warnings.end());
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
