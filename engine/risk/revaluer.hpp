// Values held trades on changed markets: by formula on this rank's threads, or by simulation.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/cpu/thread_pool.hpp"
#include "engine/run/stopwatch.hpp"
#include "optmc/errors.hpp"
#include "optmc/ranks.hpp"
#include "optmc/result.hpp"
#include "pricing/horizon/held_trade.hpp"
#include "pricing/risk/warning_pool.hpp"

namespace optmc {

// Collective. Prices trades as Engine::batch_trades does, but each on a market of its own.
using PriceOnMarkets = std::function<BatchResult(std::span<const Trade>,
                                                 std::span<const MarketIndex>, const Settings&)>;

struct Revalued {
    double value = 0;  // of one unit, with what it has paid on the way
    double std_error = 0;
    bool has_least_vol = false;  // as in ChangedTrade
};

class RevaluationStopped : public RunError {
public:
    RevaluationStopped()
        : RunError(
              "the run was stopped before the book's trades had been revalued, so it has no "
              "figures") {}
};

// Every function is collective, and gives each rank the same numbers.
class Revaluer {
public:
    struct Wanted {
        const HeldTrade* trade = nullptr;
        MarketChange change{};
        bool by_formula = false;  // wherever it has one
        std::uint64_t paths = 0;
        std::uint64_t training_paths = 0;
        bool keeps_warnings = false;  // for one value of each trade: today's
    };

    // It takes the hardware and `on_progress` from the settings, which must outlive it.
    Revaluer(const Settings& settings, Ranks& ranks, cpu::Threads threads, PriceOnMarkets price);

    // The simulations of one call share their random numbers. A trade with too many for Sobol's
    // points takes the Mersenne Twister. Throws InputError, or RevaluationStopped.
    std::vector<Revalued> values(std::size_t count,
                                 const std::function<Wanted(std::size_t)>& wanted,
                                 Generator generator, std::uint64_t seed);

    // The rough cost of one value, in the normals of a simulation.
    static double work_of(const HeldTrade& trade, bool by_formula, std::uint64_t paths);

    // Begins its progress again, as a share of this much work.
    void expect(double work);

    // Those of the simulations, but for what each trade has warned of itself.
    [[nodiscard]] std::vector<Diagnostic> warnings() const;

    [[nodiscard]] Ranks& ranks() const { return ranks_; }
    [[nodiscard]] const cpu::Threads& threads() const { return threads_; }
    [[nodiscard]] const std::optional<RunInfo>& runs() const { return runs_; }

private:
    struct Waiting;

    void simulate(std::vector<Waiting>& waiting, Settings settings, std::vector<Revalued>& values);
    void keep_warnings(const HeldTrade& trade, const Valuation& priced);
    bool goes_on(const Progress& of_simulation = {});

    const Settings& settings_;
    Ranks& ranks_;
    cpu::Threads threads_;
    PriceOnMarkets price_;
    double expected_work_ = 1;
    double work_done_ = 0;
    double work_in_hand_ = 0;  // of the simulation that is running
    Stopwatch clock_;
    double reported_at_ = 0;
    std::optional<RunInfo> runs_;  // all the simulations so far, as one
    std::vector<Diagnostic> of_runs_;
    WarningPool of_trades_;
};

}  // namespace optmc
