// Implements Engine: validates a job, chooses its hardware, and hands it to the driver.
#include "optmc/engine.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "engine/cpu/chunk.hpp"
#include "engine/devices/hardware.hpp"
#include "engine/problems/trades_problem.hpp"
#include "engine/results/warnings.hpp"
#include "engine/risk/run_risk.hpp"
#include "engine/risk/stress.hpp"
#include "engine/run/driver.hpp"
#include "engine/run/exchange.hpp"
#include "engine/run/out_of_memory.hpp"
#include "engine/run/prepared_wave.hpp"
#include "engine/run/run_job.hpp"
#include "engine/serial/records.hpp"
#include "pricing/float_mode.hpp"
#include "pricing/position/fields.hpp"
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

// Collective. Gives every rank the first warning of each kind that any rank has.
std::vector<Diagnostic> pooled_warnings(Ranks& ranks, const std::vector<Diagnostic>& own) {
    std::vector<Diagnostic> pooled;
    const std::vector<std::vector<Diagnostic>> by_rank = gather(ranks, own);
    for (std::size_t rank = 0; rank < by_rank.size(); ++rank) {
        for (Diagnostic warning : by_rank[rank]) {
            if (std::ranges::count(pooled, warning.code, &Diagnostic::code) > 0) continue;
            if (rank > 0) warning.message.text += fmt::format(" (on rank {})", rank);
            pooled.push_back(std::move(warning));
        }
    }
    broadcast(ranks, pooled);
    return pooled;
}

void require_shared_streams(const Settings& settings) {
    require(settings.generator != Generator::curand_mt19937, "generator",
            "curand-mt19937 for a book",
            "mt19937 or philox, whose streams every position can share");
}

bool are_priced_as_trades(std::span<const Position> positions, const Settings& settings,
                          cpu::Threads threads) {
    if (settings.method == PricingMethod::formula || settings.sensitivities) return true;
    std::atomic<bool> any = false;
    threads.for_each(positions.size(), [&](std::size_t i) {
        if (!any && needs_trade(positions[i])) any = true;
    });
    return any;
}

Result only_result(BatchResult batch) {
    Result result{std::move(batch.positions[0]), std::move(batch.run)};
    add_warnings(result, batch.diagnostics);
    return result;
}

std::string need_of_prices(std::size_t positions, const Settings& settings) {
    if (positions > 1) return fmt::format("a book of {} positions: split the book", positions);
    if (settings.confidence.empty()) return "the paths of one position: use fewer threads or steps";
    return fmt::format("the tails of {} confidence level(s): use fewer levels or paths",
                       settings.confidence.size());
}

std::string need_of_risk(std::size_t positions, const RiskRequest& request) {
    const auto* factors = std::get_if<Factors>(&request.moves);
    return fmt::format(
        "the risk of {} positions under the moves of {} underlyings: use fewer of either, or fewer "
        "threads",
        positions,
        factors != nullptr ? factors->factors.size()
                           : std::get<History>(request.moves).underlyings.size());
}

}  // namespace

class Engine::Implementation {
public:
    explicit Implementation(std::shared_ptr<Ranks> ranks)
        : ranks_(std::move(ranks)), hardware_(*ranks_) {}

    BatchResult price(std::span<const Position> positions, const Settings& settings) {
        std::vector<Trade> trades;
        const MarketData no_market;
        std::unique_ptr<Problem> problem;
        const auto make = [&](Arithmetic arithmetic) -> const Problem& {
            all_or_none(*ranks_, [&] {
                const cpu::Threads threads = hardware_.threads(settings);
                if (!are_priced_as_trades(positions, settings, threads)) {
                    problem = std::make_unique<PositionsProblem>(positions, settings, arithmetic,
                                                                 threads, programs_);
                    return;
                }
                for (const Position& position : positions) trades.push_back({.position = position});
                problem = std::make_unique<TradesProblem>(
                    trades, no_market, settings, stages(settings), arithmetic, threads, programs_);
            });
            return *problem;
        };
        return needing_memory([&] { return run<BatchResult>(settings, make, run_job); },
                              [&] { return need_of_prices(positions.size(), settings); });
    }

    BatchResult price(std::span<const Trade> trades, const MarketData& market,
                      const Settings& settings, std::span<const MarketIndex> own_markets = {}) {
        std::optional<TradesProblem> problem;
        const auto make = [&](Arithmetic arithmetic) -> const Problem& {
            all_or_none(*ranks_, [&] {
                problem.emplace(trades, market, settings, stages(settings), arithmetic,
                                hardware_.threads(settings), programs_, own_markets);
            });
            return problem.value();
        };
        return needing_memory([&] { return run<BatchResult>(settings, make, run_job); },
                              [&] { return need_of_prices(trades.size(), settings); });
    }

    RiskResult risk(std::span<const BookEntry> book, const RiskRequest& request,
                    const Settings& settings) {
        const std::lock_guard lock(mutex_);
        const DefaultFloatMode mode;
        const auto steps = [&] {
            Revaluer revaluer = revaluer_for(settings);
            RiskRun risk(book, request, settings, revaluer);
            auto result = run<RiskResult>(settings, std::bind_front(&RiskRun::prepare, &risk),
                                          std::bind_front(&RiskRun::play, &risk));
            risk.check_tables(result);
            return result;
        };
        return needing_memory(steps, [&] { return need_of_risk(book.size(), request); });
    }

    StressResult stress(std::span<const BookEntry> book, const StressRequest& request,
                        const Settings& settings) {
        const std::lock_guard lock(mutex_);
        const DefaultFloatMode mode;
        const Stopwatch clock;
        Revaluer revaluer = revaluer_for(settings);
        StressResult result = needing_memory(
            [&] { return run_stress(book, request, settings, revaluer); },
            [&] {
                return fmt::format("{} positions in {} scenarios: use fewer of either", book.size(),
                                   request.scenarios.size());
            });
        result.run = revaluer.runs().value_or(RunInfo{.isa = hardware_.isa(settings),
                                                      .threads = revaluer.threads().count,
                                                      .ranks = ranks_->size()});
        result.run.seconds = clock.seconds();
        broadcast(*ranks_, result.run.isa, result.run.threads, result.run.seconds);
        return result;
    }

    std::vector<double> payoffs(const Trade& trade, const MarketData& market,
                                const Settings& settings, std::size_t count) {
        const std::lock_guard lock(mutex_);
        const DefaultFloatMode mode;
        validate(settings);
        // A program's bumped walks would only add to the time.
        Settings plain = settings;
        plain.greeks = false;
        plain.method = PricingMethod::monte_carlo;
        const TradesProblem problem({&trade, 1}, market, plain, stages(settings));
        Job job(problem, plain);
        job.paths = std::min<std::uint64_t>(job.paths, count);
        std::vector<double> values;
        if (problem.is_certain(0)) {
            values.assign(job.paths, problem.certain_result(job, 0, 1).price);
            return values;
        }
        PreparedWave wave(job, hardware_.threads(settings), hardware_.workspace().prepared_wave);
        wave.load({0});
        values = cpu::payoffs_of(stages(settings), wave.task());
        for (double& value : values) value *= wave.prepared(0).unit;
        return values;
    }

    Paths paths(const Trade& trade, const MarketData& market, const Settings& settings,
                std::size_t count) {
        const DefaultFloatMode mode;
        validate(settings);
        const std::uint64_t paths = std::min<std::uint64_t>(settings.paths.value_or(count), count);
        return needing_memory(
            [&] { return paths_of(trade, market, settings, stages(settings), paths); },
            [&] { return fmt::format("the prices on {} paths: ask for fewer", paths); });
    }

private:
    [[nodiscard]] const cpu::Stages& stages(const Settings& settings) const {
        return cpu::stages_for(hardware_.isa(settings));
    }

    // Collective. It checks the settings.
    Revaluer revaluer_for(const Settings& settings) {
        cpu::Threads threads;
        all_or_none(*ranks_, [&] {
            validate(settings);
            threads = hardware_.threads(settings);
        });
        return {settings, *ranks_, threads,
                [this](std::span<const Trade> trades, std::span<const MarketIndex> markets,
                       const Settings& own) { return price(trades, {}, own, markets); }};
    }

    // Opens the checkpoint, makes the problem under its arithmetic, and runs the job on devices.
    // `make_problem` is collective, and may run other jobs.
    template <class Outcome, class MakeProblem, class Drive>
    Outcome run(const Settings& settings, MakeProblem make_problem, Drive drive) {
        const std::lock_guard lock(mutex_);
        const DefaultFloatMode mode;
        all_or_none(*ranks_, [&] { validate(settings); });
        const Stopwatch preparing;
        Checkpoint checkpoint(settings, *ranks_);
        const Problem& problem = make_problem(checkpoint.arithmetic());
        std::optional<Job> job;
        all_or_none(*ranks_, [&] { job.emplace(problem, settings); });
        job.value().seconds_to_prepare = preparing.seconds();
        Placement placement = hardware_.place(job.value());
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
        broadcast(*ranks_, info.backend, info.isa, info.threads, info.gpus);
        add_warnings(result, pooled_warnings(*ranks_, placement.warnings));
        return result;
    }

    std::recursive_mutex mutex_;  // risk and stress hold it while they price
    std::shared_ptr<Ranks> ranks_;
    Hardware hardware_;
    ProgramSource programs_ = cached_programs();
};

Engine::Engine() : Engine(nullptr) {}

Engine::Engine(std::shared_ptr<Ranks> ranks)
    : implementation_(std::make_unique<Implementation>(ranks ? std::move(ranks)
                                                             : std::make_shared<SingleRank>())) {}

Engine::Engine(Engine&& other) noexcept = default;
Engine& Engine::operator=(Engine&& other) noexcept = default;
Engine::~Engine() = default;

Result Engine::price(const Position& position, const Settings& settings) {
    return only_result(implementation_->price({&position, 1}, settings));
}

BatchResult Engine::batch(std::span<const Position> positions, const Settings& settings) {
    require_shared_streams(settings);
    return implementation_->price(positions, settings);
}

Result Engine::price_trade(const Trade& trade, const MarketData& market, const Settings& settings) {
    return only_result(implementation_->price({&trade, 1}, market, settings));
}

BatchResult Engine::batch_trades(std::span<const Trade> trades, const MarketData& market,
                                 const Settings& settings) {
    require_shared_streams(settings);
    return implementation_->price(trades, market, settings);
}

RiskResult Engine::risk(std::span<const BookEntry> book, const RiskRequest& request,
                        const Settings& settings) {
    return implementation_->risk(book, request, settings);
}

StressResult Engine::stress(std::span<const BookEntry> book, const StressRequest& request,
                            const Settings& settings) {
    return implementation_->stress(book, request, settings);
}

std::vector<double> Engine::payoffs(const Position& position, const Settings& settings,
                                    std::size_t count) {
    return implementation_->payoffs({.position = position}, {}, settings, count);
}

std::vector<double> Engine::trade_payoffs(const Trade& trade, const MarketData& market,
                                          const Settings& settings, std::size_t count) {
    return implementation_->payoffs(trade, market, settings, count);
}

Paths Engine::paths(const Trade& trade, const MarketData& market, const Settings& settings,
                    std::size_t count) {
    return implementation_->paths(trade, market, settings, count);
}

}  // namespace optmc
