// Contracts in the engine: its outcomes against the naive evaluator on the engine's own paths.
#include <doctest/doctest.h>

#include <cmath>

#include "tests/contracts/one_path.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/random_contracts.hpp"

namespace optmc::test {
namespace {

void check_against_naive(const Trade& trade, const MarketData& market) {
    constexpr std::size_t count = 4;
    const Contract& contract = trade.contract.value();
    INFO(contract.name(), "\n", contract.text());
    const Settings settings{.paths = count};
    const Paths paths = engine().paths(trade, market, settings, count);
    const std::vector<double> outcomes = engine().trade_payoffs(trade, market, settings, count);
    OnePath path = path_of(trade, market);
    const auto close_on = [&](double time) {
        std::vector<double> closes;
        for (const Underlying& asset : market.underlyings)
            closes.push_back(std::ranges::find(asset.fixings, time, &Fixing::time)->price);
        return closes;
    };
    if (trade.start) path.today = path.inputs.initial = close_on(*trade.start);
    std::size_t past = 0;
    for (; path.dates[past].time <= 0; ++past)
        path.dates[past].spot = close_on(path.dates[past].time);
    REQUIRE(paths.times.size() == path.dates.size() - past);
    auto prices = paths.prices.begin();
    for (const double outcome : outcomes) {
        for (PathDate& date : std::span(path.dates).subspan(past)) {
            date.spot.assign(prices, prices + std::ssize(path.today));
            prices += std::ssize(path.today);
        }
        const PathOutcome naive = naive_outcome(contract, path);
        double value = 0;
        for (std::size_t date = past; date < naive.paid.size(); ++date) {
            value += naive.paid[date] * std::exp(-trade.position.rate * path.dates[date].time);
        }
        CHECK(outcome == doctest::Approx(value).epsilon(1e-10));
    }
}

TEST_CASE(
    "a random trade's outcomes are the naive evaluator's, on the paths that the engine gives") {
    for (std::uint64_t seed = 1000; seed < 1060; ++seed) {
        auto [trade, market] = random_trade(seed);
        // Paths do not show the extremes between their dates.
        if (trade.position.monitoring) trade.position.monitoring = Monitoring::discrete;
        check_against_naive(trade, market);
    }
}

TEST_CASE("a seasoned random trade pays what the naive evaluator does after today") {
    for (std::uint64_t seed = 3000; seed < 3040; ++seed) {
        auto [trade, market] = random_trade(seed);
        Position& position = trade.position;
        if (position.monitoring) position.monitoring = Monitoring::discrete;
        if (position.steps) trade.dates = {position.maturity / 8, position.maturity * 3 / 4};
        position.steps.reset();
        // Its dates are on sixteenths of the maturity. They become ten days each, and the sixth
        // today.
        const auto time_of = [](double part) { return 10 * (std::round(part) - 6) / 365; };
        for (std::vector<double>* times : {&trade.dates, &trade.terms["extra"]}) {
            for (double& time : *times) time = time_of(16 * time / position.maturity);
        }
        position.maturity = time_of(16);
        trade.start = time_of(0);
        trade.initial.clear();
        for (Underlying& asset : market.underlyings) {
            for (int part = 0; part <= 6; ++part)
                asset.fixings.push_back(
                    {time_of(part), 100 + 15 * std::sin(asset.spot * (part + 1))});
        }
        check_against_naive(trade, market);
    }
}

TEST_CASE("a random trade has much the same price in single precision") {
    for (std::uint64_t seed = 2000; seed < 2030; ++seed) {
        const auto [trade, market] = random_trade(seed);
        CAPTURE(seed);
        const Result wide = engine().price_trade(trade, market, {.paths = 512});
        const Result narrow =
            engine().price_trade(trade, market, {.paths = 512, .precision = Precision::float32});
        const double room = wide.std_error.value() + 1e-5 * (1 + std::abs(wide.price));
        CHECK(std::abs(narrow.price - wide.price) <= room);
    }
}

Trade on_equal_steps(const std::string& text) {
    return {.position = {.maturity = 1, .rate = 0.03, .payoff = Payoff::contract, .steps = 12},
            .contract = Contract(text),
            .underlyings = {"A"}};
}

const MarketData& one_asset() {
    static const MarketData market{.underlyings = {{.name = "A", .spot = 100, .vol = 0.2}}};
    return market;
}

TEST_CASE("a count of the dates is right where equal steps share one row") {
    for (const char* counting : {"n = count", "n = n + 1", "n += 0.1", "n = n * 2", "n += time"}) {
        Trade trade = on_equal_steps(std::string("schedule half\nstate total = 0, n = 1\n"
                                                 "on expiry: pay total / n\n"
                                                 "on half: total = total / 2\n"
                                                 "on dates:\n total += spot\n ") +
                                     counting + "\non expiry: pay n");
        trade.terms["half"] = {0.5};
        check_against_naive(trade, one_asset());
    }
}

TEST_CASE("a trade is checked on its true dates, and in their order") {
    const auto refusal = [](const std::string& text) {
        return message_of<InputError>([&] { validate(on_equal_steps(text), one_asset()); });
    };
    CHECK(refusal("state n = 0\non expiry: pay 1 / n\non dates: n = count") == "no error");
    CHECK(refusal("on dates: pay 1 / (1 - time) if count == 1 else 0") == "no error");
    CHECK(mentions(refusal("on dates: pay 1 / (count - 5)"), "divides by 0"));
    CHECK(mentions(refusal("state n = 0\non dates: n += 1\non expiry: pay spot[n]"), "element 12"));
}

TEST_CASE("a trade with too much to trace is refused before any of it is traced") {
    Trade trade = on_equal_steps("terms many\non dates: pay sum(many)");
    trade.position.steps = max_steps;
    trade.terms["many"].resize(100'000);
    CHECK(mentions(message_of<InputError>([&] { validate(trade, one_asset()); }),
                   "may take 20000000 operations"));
}

}  // namespace
}  // namespace optmc::test
