// What the benchmarks of path programs share: the autocallable, its market and their clock.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "optmc/engine.hpp"
#include "profiles/peers/index_surface.hpp"

namespace optmc {

inline constexpr std::uint64_t long_paths = 1 << 20;

struct TimedJob {
    std::string name;
    std::vector<Trade> trades;
    Settings settings{.paths = long_paths};
    MarketData market{};
};

inline TimedJob autocallable(std::string name, int assets, std::uint64_t paths,
                             std::size_t copies = 1) {
    TimedJob job{.name = std::move(name),
                 .trades = {},
                 .settings = {.paths = paths},
                 .market = {.correlation = 0.6}};
    Trade trade{
        .position = {.maturity = 3, .rate = 0.05, .payoff = Payoff::autocallable, .steps = 12},
        .terms = {{"coupon_level", {0.7}}, {"knock_in", {0.6}}}};
    for (int i = 0; i < assets; ++i) {
        trade.underlyings.push_back(fmt::to_string(i));
        job.market.underlyings.push_back({.name = fmt::to_string(i), .spot = 100, .vol = 0.2});
    }
    for (std::size_t i = 0; i < copies; ++i) {
        trade.terms["coupon"] = {0.02 + 1e-5 * static_cast<double>(i)};
        job.trades.push_back(trade);
    }
    return job;
}

// The strikes of each expiry run from 4 standard deviations below the forward to 3 above.
inline VolSurface index_quotes(int strikes) {
    std::vector<VolQuote> quotes;
    for (const double days : index_surface::expiry_days) {
        const double years = days / 365;
        const double growth = (index_surface::rate - index_surface::yield) * years;
        for (int i = 0; i < strikes; ++i) {
            const double k =
                (7.0 / (strikes - 1) * i - 4) * std::sqrt(index_surface::smile(years, 0));
            quotes.push_back({.time = years,
                              .strike = index_surface::spot * std::exp(growth + k),
                              .vol = std::sqrt(index_surface::smile(years, k) / years)});
        }
    }
    return VolSurface(quotes);
}

// Each asset has a surface of its own, and each trade takes 156 steps.
inline TimedJob under_local_vol(TimedJob job, int strikes = 21) {
    for (Underlying& one : job.market.underlyings) {
        one.dividend = index_surface::yield;
        one.vols = index_quotes(strikes);
    }
    for (Trade& trade : job.trades) {
        trade.position.model = Model::local_vol;
        trade.position.rate = index_surface::rate;
        trade.substeps = 156 / trade.position.steps.value_or(1);
    }
    return job;
}

inline double median_of(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

struct Timing {
    BatchResult first;
    double first_seconds = 0;
    double seconds = 0;  // these two are the medians of the warm calls
    double on_gpu = 0;
};

inline Timing timing_of(Engine& engine, const TimedJob& job) {
    Timing timing;
    std::vector<double> seconds;
    std::vector<double> on_gpu;
    for (double total = 0; seconds.size() < 3 || (total < 0.5 && seconds.size() < 51);) {
        const auto start = std::chrono::steady_clock::now();
        BatchResult result = engine.batch_trades(job.trades, job.market, job.settings);
        const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        if (timing.first.positions.empty()) {
            timing = {std::move(result), taken.count()};
            continue;
        }
        on_gpu.push_back(result.run.phases.gpu_events.value_or(0));
        total += seconds.emplace_back(taken.count());
    }
    timing.seconds = median_of(seconds);
    timing.on_gpu = median_of(on_gpu);
    return timing;
}

}  // namespace optmc
