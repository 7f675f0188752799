// Values held trades on changed markets: by formula on this rank's threads, or by simulation.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "engine/cpu/thread_pool.hpp"
#include "engine/run/stopwatch.hpp"
#include "optmc/ranks.hpp"
#include "optmc/result.hpp"
#include "pricing/horizon/held_trade.hpp"

namespace optmc {

// Collective. Prices trades as Engine::batch_trades does, but each on a market of its own.
using PriceOnMarkets = std::function<BatchResult(std::span<const Trade>,
                                                 std::span<const MarketIndex>, const Settings&)>;

struct Revalued {
    double value = 0;  // of one unit, with what it has paid on the way
    double std_error = 0;
    bool has_least_vol = false;  // as in ChangedTrade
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
    };

    // It takes the hardware and `on_progress` from the settings, which must outlive it.
    Revaluer(const Settings& settings, Ranks& ranks, cpu::Threads threads, PriceOnMarkets price);

    // The simulations of one call share their random numbers. A trade with too many for Sobol's
    // points takes the Mersenne Twister. Throws InputError, or RunError if it is told to stop.
    std::vector<Revalued> values(std::size_t count,
                                 const std::function<Wanted(std::size_t)>& wanted,
                                 Generator generator, std::uint64_t seed);

    // The rough cost of one value, in the normals of a simulation.
    static double work_of(const HeldTrade& trade, bool by_formula, std::uint64_t paths);

    // Says how much work its progress is a share of. With none, it reports nothing and cannot be
    // stopped.
    void expect(std::optional<double> work) { expected_work_ = work; }

    [[nodiscard]] Ranks& ranks() const { return ranks_; }
    [[nodiscard]] const cpu::Threads& threads() const { return threads_; }
    [[nodiscard]] const std::optional<RunInfo>& last_run() const { return last_run_; }

private:
    struct Waiting;

    void simulate(std::vector<Waiting>& waiting, Settings settings, std::vector<Revalued>& values);
    bool goes_on(const Progress& of_simulation = {});

    const Settings& settings_;
    Ranks& ranks_;
    cpu::Threads threads_;
    PriceOnMarkets price_;
    std::optional<double> expected_work_;
    double work_done_ = 0;
    double work_in_hand_ = 0;  // of the simulation that is running
    Stopwatch clock_;
    double reported_at_ = 0;
    std::optional<RunInfo> last_run_;
};

}  // namespace optmc
