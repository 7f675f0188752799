// The pricing engine.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "optmc/errors.hpp"
#include "optmc/export.h"
#include "optmc/position.hpp"
#include "optmc/ranks.hpp"
#include "optmc/result.hpp"
#include "optmc/risk.hpp"
#include "optmc/settings.hpp"
#include "optmc/stress.hpp"
#include "optmc/trade.hpp"

namespace optmc {

// Keeps its threads, GPU contexts and buffers from call to call. Calls from several threads take
// turns. With several ranks the constructor, price, batch, risk and stress are collective: every
// rank passes the same job, and every rank gets the same numbers or the same error.
//
// A forked child may use an Engine of one rank if no call was running at the fork. It cannot use
// a GPU if the parent had started CUDA: `automatic` then takes the CPU, and `cuda` is an error.
class Engine {
public:
    OPTMC_API Engine();
    OPTMC_API explicit Engine(std::shared_ptr<Ranks> ranks);
    OPTMC_API Engine(Engine&& other) noexcept;
    OPTMC_API Engine& operator=(Engine&& other) noexcept;
    OPTMC_API ~Engine();

    OPTMC_API Result price(const Position& position, const Settings& settings = {});

    // Each position gets exactly the numbers that `price` gives for it alone.
    OPTMC_API BatchResult batch(std::span<const Position> positions, const Settings& settings = {});

    // The same two calls for trades. A trade that is only a position gets that position's numbers.
    // A contract that has no finite outcome on some path throws InputError with the code
    // "contract-fault", the line at fault and the trade's id.
    OPTMC_API Result price_trade(const Trade& trade, const MarketData& market = {},
                                 const Settings& settings = {});
    OPTMC_API BatchResult batch_trades(std::span<const Trade> trades, const MarketData& market = {},
                                       const Settings& settings = {});

    // Revalues the whole book in every scenario. Refuses the settings that serve only a price:
    // greeks, antithetic, control_variate, target_error, and the generators sobol and
    // curand_mt19937.
    OPTMC_API RiskResult risk(std::span<const BookEntry> book, const RiskRequest& request,
                              const Settings& settings = {});

    // Revalues the book today in each scenario: by formula wherever there is one, and else on the
    // same paths in each. It throws RunError if it is stopped, as it has no partial result.
    OPTMC_API StressResult stress(std::span<const BookEntry> book, const StressRequest& request,
                                  const Settings& settings = {});

    // The discounted payoffs of the job's first `count` paths, for histograms and checks. They are
    // computed on this rank's CPU; for curand_mt19937, which no CPU has, they are mt19937's.
    OPTMC_API std::vector<double> payoffs(const Position& position, const Settings& settings,
                                          std::size_t count);
    OPTMC_API std::vector<double> trade_payoffs(const Trade& trade, const MarketData& market,
                                                const Settings& settings, std::size_t count);

    // The prices on those same paths, on each of the trade's dates and at its maturity.
    OPTMC_API Paths paths(const Trade& trade, const MarketData& market, const Settings& settings,
                          std::size_t count);

private:
    class Implementation;
    std::unique_ptr<Implementation> implementation_;
};

}  // namespace optmc
