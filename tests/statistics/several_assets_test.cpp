// Trades on several assets, and on uneven dates, against formulas.
#include <array>
#include <numbers>

#include "tests/support/reference.hpp"
#include "tests/support/trades.hpp"

namespace optmc::test {
namespace {

double normal_below(double z) {
    return std::erfc(-z / std::numbers::sqrt2) / 2;
}

// The mean of max(X - strike, 0), where ln X is normal.
double lognormal_call(double forward, double strike, double variance) {
    const double d = std::log(forward / strike) / std::sqrt(variance) + std::sqrt(variance) / 2;
    return forward * normal_below(d) - strike * normal_below(d - std::sqrt(variance));
}

Within within(double errors, double expected, const std::optional<double>& std_error) {
    return within_errors(errors, {.value = expected, .std_error = std_error.value()});
}

const std::array<Settings, 4> each_method{
    {{.paths = 100'000},
     {.paths = 100'000, .generator = Generator::philox, .antithetic = true},
     {.paths = 100'000, .control_variate = true},
     {.paths = 65'536, .generator = Generator::sobol}}};

TEST_CASE("a call on a geometric mean over assets and uneven dates is Black's, by every method") {
    const std::vector<double> dates{0.02, 0.1, 0.55, 0.6, 0.9};
    for (const int assets : {3, 11}) {
        const MarketData market = market_of(assets, 0.4);
        Trade trade = trade_on(market,
                               "state total = 0\non dates:\n  total = total + mean(log(spot))\n"
                               "on expiry:\n  pay max(exp(total / 5) - 105, 0)");
        trade.dates = dates;
        double mean = 0;
        double variance = 0;
        for (const Underlying& one : market.underlyings) {
            for (const double time : dates) {
                mean +=
                    (std::log(one.spot) + (0.05 - one.dividend - one.vol * one.vol / 2) * time) /
                    (5 * assets);
                for (const Underlying& other : market.underlyings) {
                    for (const double other_time : dates) {
                        variance += (&one == &other ? 1 : 0.4) * one.vol * other.vol *
                                    std::min(time, other_time) / (25 * assets * assets);
                    }
                }
            }
        }
        const double exact =
            std::exp(-0.05) * lognormal_call(std::exp(mean + variance / 2), 105, variance);
        std::vector<double> errors;
        for (const Settings& settings : each_method) {
            const Result result = price(trade, market, settings);
            CHECK(result.price == within(4.5, exact, result.std_error));
            errors.push_back(result.std_error.value());
        }
        CHECK(errors[3] < errors[0] / 4);
    }
}

TEST_CASE(
    "the controls of a basket and of an Asian on uneven dates leave the price, and cut its error") {
    const MarketData market = market_of(5, 0.5);
    const Trade basket{
        .position = {.strike = 110, .maturity = 1, .rate = 0.05, .payoff = Payoff::basket},
        .underlyings = {"1", "2", "3", "4", "5"},
        .weights = {0.1, 0.4, 0.2, 0.2, 0.1}};
    const Trade asian{.position = {.type = OptionType::put,
                                   .strike = 110,
                                   .maturity = 1,
                                   .rate = 0.05,
                                   .payoff = Payoff::asian},
                      .underlyings = {"3"},
                      .dates = {0.1, 0.15, 0.6, 0.8}};
    for (const Trade& trade : {basket, asian}) {
        const Result fine = price(trade, market, {.paths = 1 << 19, .generator = Generator::sobol});
        const Result plain = price(trade, market, {.paths = 100'000});
        const Result controlled = price(trade, market, {.paths = 100'000, .control_variate = true});
        CHECK(controlled.price ==
              within(4.5, fine.price,
                     std::hypot(controlled.std_error.value(), fine.std_error.value())));
        CHECK(controlled.std_error.value() < plain.std_error.value() / 8);
    }
}

TEST_CASE("each of several assets keeps its own law, under Heston and under Merton") {
    const MarketData market = market_of(3, 0.7);
    for (const Model model : {Model::heston, Model::merton}) {
        const Result among =
            price(trade_on(market, "on expiry:\n  pay max(spot[3] - 115, 0)", model), market,
                  {.paths = 200'000});
        const Trade alone{.position = {.strike = 115, .maturity = 1, .rate = 0.05, .model = model},
                          .underlyings = {"3"}};
        CHECK(among.price ==
              within(4.5, price(alone, market, {.paths = 2}).closed_form.value(), among.std_error));
    }
}

TEST_CASE("a singular matrix, given in another order, is the correlation of the paths") {
    MarketData market = market_of(10, 0);
    market.correlation.reset();
    const auto correlation = [](int i, int j) { return std::cos(0.7 * (i - j)); };  // of rank 2
    for (int i = 9; i >= 0; --i) {
        market.correlations.underlyings.push_back(std::to_string(i + 1));
        for (int j = 9; j >= 0; --j) market.correlations.values.push_back(correlation(i, j));
    }
    for (const std::size_t assets : {3, 10}) {
        Trade trade = trade_on(market, "on expiry:\n  pay sum(spot)");
        trade.underlyings.resize(assets);
        constexpr std::size_t count = 20'000;
        const Paths paths = engine().paths(trade, market, {}, count);
        const auto normal = [&](std::size_t path, std::size_t i) {
            const Underlying& asset = market.underlyings[i];
            return (std::log(paths.prices[path * assets + i] / asset.spot) - 0.05 +
                    asset.dividend) /
                       asset.vol +
                   asset.vol / 2;
        };
        for (std::size_t i = 0; i < assets; ++i) {
            double product = 0;
            for (std::size_t path = 0; path < count; ++path)
                product += normal(path, i) * normal(path, 1) / count;
            CHECK(product ==
                  within(4.5, correlation(static_cast<int>(i), 1), std::sqrt(2.0 / count)));
        }
    }
}

TEST_CASE("an exchange option's Greeks by underlying are the derivatives of Margrabe's formula") {
    for (const double correlation : {0.3, 0.99}) {
        const MarketData market = market_of(2, correlation);
        // The inputs are the two spots, the two vols, the time and the rate.
        using Inputs = std::array<double, 6>;
        const auto exact = [&](const Inputs& x) {
            const double variance =
                (x[2] * x[2] + x[3] * x[3] - 2 * correlation * x[2] * x[3]) * x[4];
            return lognormal_call(x[0], x[1] * std::exp(-0.01 * x[4]), variance);
        };
        const Inputs today{100, 105, 0.2, 0.23, 1, 0.05};
        const auto slope = [](const auto& of, int i) {
            return [=](const Inputs& x) {
                Inputs up = x;
                Inputs down = x;
                return (of((up.at(i) *= 1.0001, up)) - of((down.at(i) *= 0.9999, down))) /
                       (0.0002 * x.at(i));
            };
        };
        const auto check = [&](const Greek& greek, double expected) {
            CHECK(greek.value == within(4.5, expected, greek.std_error));
            CHECK(greek.std_error.value() < 0.1 * std::abs(expected));
        };
        const Result result = price(trade_on(market, "on expiry:\n  pay max(spot[1] - spot[2], 0)"),
                                    market, {.paths = 1'000'000, .greeks = true});
        const Greeks& greeks = result.greeks.value();
        double gammas = 0;
        for (const int i : {0, 1}) {
            check(greeks.by_underlying.at(i).delta, slope(exact, i)(today));
            check(greeks.by_underlying.at(i).vega, slope(exact, 2 + i)(today));
            for (const int j : {0, 1}) {
                check(greeks.by_underlying.at(i).gamma.at(j), slope(slope(exact, i), j)(today));
                gammas += slope(slope(exact, i), j)(today);
            }
        }
        check(greeks.delta, slope(exact, 0)(today) + slope(exact, 1)(today));
        check(greeks.vega, slope(exact, 2)(today) + slope(exact, 3)(today));
        CHECK(greeks.gamma.value == within(4.5, gammas, greeks.gamma.std_error));  // they cancel
        check(greeks.theta, -slope(exact, 4)(today));
        CHECK(greeks.rho.value == near(0, 1e-9));  // on every path
        CHECK(result.warnings.empty());
    }
}

TEST_CASE("a payoff with a cliff, written as a contract, has the Greeks of its formula") {
    const Position digital{.spot = 100,
                           .strike = 104,
                           .maturity = 1,
                           .rate = 0.05,
                           .vol = 0.2,
                           .payoff = Payoff::digital};
    Position barrier = with(digital, &Position::payoff, Payoff::barrier);
    barrier.barrier = 99.5;
    barrier.barrier_type = BarrierType::down_out;
    barrier.monitoring = Monitoring::continuous;
    for (const Position& position : {digital, barrier}) {
        const Greeks exact = price(position, {.paths = 2, .greeks = true}).greeks.value();
        const Greeks found =
            price({.position = position, .substeps = 2}, {}, {.paths = 1'000'000, .greeks = true})
                .greeks.value();
        for (const auto greek :
             {&Greeks::delta, &Greeks::gamma, &Greeks::vega, &Greeks::theta, &Greeks::rho}) {
            CHECK((found.*greek).value ==
                  within(4.5, (exact.*greek).closed_form.value(), (found.*greek).std_error));
        }
    }
}

TEST_CASE("a bump does not carry today's price over a level, however the level is written") {
    const Settings settings{.paths = 400'000, .greeks = true};
    const auto check_delta = [](const Result& found, const Greek& expected) {
        const Greek& delta = found.greeks.value().delta;
        CHECK(delta.value ==
              within(4.5, expected.value,
                     std::hypot(delta.std_error.value(), expected.std_error.value_or(0))));
        CHECK(delta.std_error.value() < 0.03);
    };
    Position barrier{.spot = 100,
                     .strike = 100,
                     .maturity = 1,
                     .rate = 0.05,
                     .vol = 0.2,
                     .payoff = Payoff::barrier,
                     .steps = 4,
                     .barrier_type = BarrierType::down_out,
                     .monitoring = Monitoring::discrete};
    for (const BarrierType type : {BarrierType::down_out, BarrierType::down_in}) {
        for (const double level : {99.5, 100.0, 100.5}) {
            CAPTURE(level);
            barrier.barrier = level;
            barrier.barrier_type = type;
            check_delta(price({.position = barrier, .substeps = 1}, {}, settings),
                        price(barrier, settings).greeks.value().delta);
        }
    }

    // A no-touch, by the reflection principle.
    const auto survives = [](double spot) {
        const double distance = std::log(spot / 99.8) / 0.2;
        return std::exp(-0.05) * (normal_below(distance + 0.15) -
                                  std::exp(-0.3 * distance) * normal_below(0.15 - distance));
    };
    const MarketData market = market_of(1, 0);
    Trade no_touch =
        trade_on(market, "on expiry:\n  pay 1 if 100 * low / initial > 100 - 20 else 0");
    no_touch.initial = {124.75};
    check_delta(price(no_touch, market, settings),
                {.value = (survives(100.01) - survives(99.99)) / 0.02});
}

TEST_CASE("a fixed lookback at the money has its delta, and says that its gamma jumps there") {
    const MarketData market = market_of(1, 0);
    const Trade trade{.position = {.strike = 100,
                                   .maturity = 1,
                                   .rate = 0.05,
                                   .payoff = Payoff::lookback_fixed,
                                   .monitoring = Monitoring::continuous},
                      .underlyings = {"1"}};
    const Result result = price(trade, market, {.paths = 1'000'000, .greeks = true});
    // In the money it is worth the expected high, which goes with the spot, less the strike.
    const Greek& delta = result.greeks.value().delta;
    CHECK(delta.value ==
          within(4.5, (result.price + 100 * std::exp(-0.05)) / 100, delta.std_error));
    CHECK(mentions(result.warnings, "gamma may be off"));
}

TEST_CASE("bridges for a low and a high together give the chance of staying in a corridor") {
    const MarketData market = market_of(1, 0);
    const Result result =
        price(trade_on(market, "on expiry:\n  pay 1 if low > 85 and high < 120 else 0"), market,
              {.paths = 400'000});
    // The sine series of a drifting Brownian motion that is absorbed at both ends.
    const double width = std::log(120 / 85.0);
    const double start = std::log(100 / 85.0);
    const double tilt = (0.05 - 0.02) / 0.04;
    double stays = 0;
    for (int n = 1; n < 20; ++n) {
        const double k = n * std::numbers::pi / width;
        stays += 2 / width * std::sin(k * start) *
                 std::exp(-tilt * start - 0.02 * (tilt * tilt + k * k)) * k *
                 (1 - std::cos(k * width) * std::exp(tilt * width)) / (tilt * tilt + k * k);
    }
    CHECK(result.price == within(4.5, std::exp(-0.05) * stays, result.std_error));
}

}  // namespace
}  // namespace optmc::test
