// `optmc check` and `optmc bench` notice a wrong price or Greek, which `digest` does not cover.
#include <doctest/doctest.h>

#include <cmath>
#include <vector>

#include "apps/commands/bench_report.hpp"
#include "apps/commands/check_cases.hpp"
#include "engine/results/digests.hpp"
#include "tests/support/backend.hpp"

namespace optmc::apps {
namespace {

enum class Fault { none, price, vega };

// What a device would give if it were wrong in the last bit of one figure.
Result price_with(Fault fault, const Trade& trade, const MarketData& market,
                  const Settings& settings) {
    Result result = test::engine().price_trade(trade, market, test::tested(settings));
    const std::uint64_t digest = result.digest;
    if (fault == Fault::price) result.price = std::nextafter(result.price, 0);
    if (fault == Fault::vega && result.greeks) {
        result.greeks->vega.value = std::nextafter(result.greeks->vega.value, 0);
    }
    set_digests(result);
    REQUIRE(result.digest == digest);
    return result;
}

}  // namespace

TEST_CASE("check sees a price or a Greek that is wrong in its last bit") {
    for (const Fault fault : {Fault::price, Fault::vega}) {
        const auto faults = find_faults(std::bind_front(price_with, fault), {});
        CHECK(faults.size() == 8);  // each job with a known digest
        for (const std::string& text : faults) CHECK(test::mentions(text, "full digest"));
    }
}

TEST_CASE("check sees a device that ignores the correlation of two assets") {
    const auto uncorrelated = [](const Trade& trade, MarketData market, const Settings& settings) {
        if (market.correlation) market.correlation = 0;
        return price_with(Fault::none, trade, market, settings);
    };
    const auto faults = find_faults(uncorrelated, {});
    CHECK(faults.size() == 2);  // in each precision
    for (const std::string& text : faults) CHECK(test::mentions(text, "exchange option"));
}

TEST_CASE("bench sees a price or a Greek that differs between jobs or between calls") {
    const BenchJob job{{{.spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2}},
                       {.paths = 1000, .greeks = true}};
    const auto timed = [&](Fault cold, Fault warm) {
        return timing_of(job, {{1, price_with(cold, {job.holding.position}, {}, job.settings)}},
                         {{1, price_with(warm, {job.holding.position}, {}, job.settings)}});
    };
    const Timing right = timed(Fault::none, Fault::none);
    CHECK_FALSE(find_disagreement(std::vector{right, right}));
    for (const Fault fault : {Fault::price, Fault::vega}) {
        CHECK(
            test::mentions(find_disagreement(std::vector{right, timed(fault, fault)}).value_or(""),
                           "gave full digest"));
        CHECK(find_disagreement(std::vector{timed(fault, Fault::none)}));
    }
}

}  // namespace optmc::apps
