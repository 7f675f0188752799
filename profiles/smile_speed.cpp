// Times the fit of a surface, Heston's calibration and implied vols, on one core.
// Prints one CSV row per job: the median processor time of its runs.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <functional>
#include <random>
#include <stdexcept>
#include <tuple>

#include "pricing/analytic/closed_form.hpp"
#include "pricing/analytic/implied.hpp"
#include "pricing/smile/calibration.hpp"

namespace {

using namespace optmc;

// A skewed smile at expiries from a month to five years, with uniform noise of this width.
std::vector<VolQuote> made_up_quotes(int expiries, int strikes, double noise) {
    std::mt19937 random;
    std::uniform_real_distribution<double> error(-noise / 2, noise / 2);
    std::vector<VolQuote> quotes;
    for (int i = 0; i < expiries; ++i) {
        const double time = std::pow(60.0, i / (expiries - 1.0)) / 12;
        for (int j = 0; j < strikes; ++j) {
            const double z = -4 + 7.0 * j / (strikes - 1);
            const double vol = std::sqrt(0.02 * (1 - 0.5 * z + std::hypot(0.7 * z - 0.7, 0.7)));
            quotes.push_back(
                {time, 100 * std::exp(0.2 * z * std::sqrt(time)), vol + error(random)});
        }
    }
    return quotes;
}

void time_runs(std::string_view name, const std::function<void()>& job) {
    std::array<double, 7> milliseconds{};
    for (double& taken : milliseconds) {
        const std::clock_t start = std::clock();
        job();
        taken = 1000 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
    }
    std::ranges::sort(milliseconds);
    fmt::print("{},{:.2f}\n", name, milliseconds[milliseconds.size() / 2]);
}

void time_implied_vols() {
    std::vector<std::pair<Position, double>> calls;
    for (const auto& [time, strike, vol, line] : made_up_quotes(100, 100, 0)) {
        const Position call{
            .spot = 100, .strike = strike, .maturity = time, .rate = 0.03, .vol = vol};
        calls.emplace_back(call, closed_form_price(call).value_or(0));
    }
    time_runs("a million implied vols", [&] {
        for (int round = 0; round < 100; ++round) {
            for (const auto& [call, premium] : calls) {
                if (!implied_vol(call, premium).vol) throw std::runtime_error("a vol is missing");
            }
        }
    });
}

}  // namespace

int main() try {
    const Forwards forwards{.spot = 100};
    const std::vector<VolQuote> clean = made_up_quotes(10, 21, 0);
    const std::vector<VolQuote> chain = made_up_quotes(30, 200, 0.01);
    fmt::print("job,milliseconds\n");
    time_runs("fit 210 clean quotes", [&] { fit_of(VolSurface{clean}, forwards); });
    time_runs("fit 6000 noisy quotes", [&] { fit_of(VolSurface{chain}, forwards); });
    const FittedSurface fit = fit_of(VolSurface{clean}, forwards);
    time_runs("move a fit for a Greek", [&] { std::ignore = fit.moved({.spot = 101}, 0); });
    time_runs("calibrate to 210 quotes", [&] { calibrate_heston(VolSurface{clean}, forwards); });
    time_implied_vols();
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
