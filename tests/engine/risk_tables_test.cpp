// Books with moving vols and with tables: fair values at the horizon, and the same bits everywhere.
#include <numeric>

#include "optmc/machine.hpp"
#include "pricing/horizon/table_fit.hpp"
#include "pricing/risk/value_table.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/exotics.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/trades.hpp"

namespace optmc::test {
namespace {

BookEntry entry_of(Trade trade) {
    return {
        .id = "trade", .underlying = "1", .trade = std::make_shared<const Trade>(std::move(trade))};
}

// The market's three assets and the vols of two, with `correlation` between any two spots.
Factors factors_of(const MarketData& market, double vol_of_vol) {
    Factors factors;
    for (const Underlying& asset : market.underlyings)
        factors.factors.push_back({asset.name, asset.vol});
    factors.factors.insert(factors.factors.end(), {{"1.vol", vol_of_vol}, {"2.vol", vol_of_vol}});
    for (int i = 0; i < 25; ++i)
        factors.correlations.push_back(i % 6 == 0               ? 1
                                       : i / 5 < 3 && i % 5 < 3 ? market.correlation.value()
                                                                : 0);
    return factors;
}

// It has a leg of every kind but a listed one.
std::vector<BookEntry> book_of_every_kind(const MarketData& market, int options) {
    std::vector<BookEntry> book{entry_of(autocallable_on(market))};
    for (const Payoff payoff : {Payoff::asian, Payoff::barrier}) {
        Position position = exotic(Model::black_scholes, payoff);
        if (payoff == Payoff::barrier) position.monitoring = Monitoring::continuous;
        book.push_back({"exotic", "1", position});
    }
    for (int i = 0; i < options; ++i) {
        constexpr std::array models{Model::black_scholes, Model::bachelier, Model::merton};
        Position option = exotic(models[i % 3], i % 4 == 3 ? Payoff::digital : Payoff::vanilla);
        option.strike *= 0.9 + 0.2 * i / options;
        option.quantity = i % 2 == 0 ? 1 : -1.5;
        if (i % 30 == 0) option.exercise = Exercise::american;
        book.push_back({"option", "1", option});
        book.back().conversion = {1.1, i % 5 == 0 ? "3" : "", i % 10 == 0};
    }
    return book;
}

TEST_CASE("a table finds a kink and a jump, and is close everywhere else") {
    const auto value = [](double growth, double vol) {
        return vol * std::max(growth - 1.03, 0.0) + (growth < 0.95 ? 0.1 : 0) +
               std::sin(5 * growth);
    };
    TableFit fit({.moves = {-0.3, 0.3}, .vol_moves = {-0.5, 0.7}}, 1e-3);
    while (!fit.wanted().empty()) {
        std::vector<double> values;
        for (const auto [growth, vol] : fit.wanted()) values.push_back(value(growth, vol));
        fit.take(values, 0);
    }
    const std::vector<double> numbers = fit.numbers(0, 1);
    CHECK(numbers[ValueTable::cells] < 80);
    for (int i = 0; i < 400; ++i) {
        const double growth = 0.8205 + 0.001 * i;
        const double vol_move = -0.5 + 0.3 * (i % 5);
        CHECK(ValueTable{numbers.data()}.at(growth, vol_move) ==
              near(value(growth, std::exp2(vol_move)), 3e-4));
    }
}

// With no interest, and moves like the model's, a trade's value and what it has paid are a fair
// game.
TEST_CASE("a trade's mean loss is 0 if its spots move as its model says") {
    MarketData market = market_of(3, 0.5);
    for (Underlying& asset : market.underlyings) asset.dividend = 0;
    const auto on_first = [&](Payoff payoff) {
        return Trade{.position = {.strike = 100, .maturity = 0.25, .rate = 0, .payoff = payoff},
                     .underlyings = {"1"}};
    };
    const double horizon = 5 / trading_days_a_year;
    std::vector<Trade> trades{autocallable_on(market), on_first(Payoff::asian),
                              on_first(Payoff::barrier), on_first(Payoff::barrier),
                              on_first(Payoff::average_strike)};
    trades[0].position.rate = 0;
    trades[0].dates[0] = horizon;
    trades[1].dates = {horizon, 0.1, 0.25};
    for (Trade& trade : std::span{trades}.subspan(2, 2)) {
        trade.position.barrier = 97;
        trade.position.barrier_type = BarrierType::down_in;
        trade.position.monitoring = Monitoring::continuous;
    }
    trades[3].position.barrier_type = BarrierType::down_out;
    trades[3].position.monitoring = Monitoring::discrete;
    trades[3].position.steps = 63;
    trades[3].rebate = 1;
    trades[4].position.strike = required;
    trades[4].start = 0.1;
    trades[4].position.steps = 3;
    for (const Trade& trade : trades) {
        CAPTURE(&trade - trades.data());
        const RiskRequest request{.moves = factors_of(market, 0),
                                  .horizon_days = 5,
                                  .worst = 0,
                                  .market = market,
                                  .table_paths = 2048};
        const RiskResult result =
            engine().risk(std::array{entry_of(trade)}, request, tested({.paths = 10'000}));
        CHECK(result.loss.mean ==
              within_errors(4, {.value = 0, .std_error = result.loss.stdev.value() / 100}));
        const Result today = price(trade, market, {.paths = 10'000});
        CHECK(result.value ==
              within_errors(4, {.value = today.price, .std_error = today.std_error.value()}));
    }
}

TEST_CASE("a book of every kind has the same bits on any instruction set, and is close in single") {
    const MarketData market = market_of(3, 0.5);
    const std::vector<BookEntry> book = book_of_every_kind(market, 12);
    RiskRequest request{.moves = factors_of(market, 0.8),
                        .horizon_days = 2,
                        .worst = 2,
                        .market = market,
                        .table_paths = 1024};
    for (std::uint32_t i = 0; i < book.size(); ++i) request.groups.push_back(i % 2);
    const Settings settings{.paths = 3001, .confidence = {0.95, 0.99}};
    const RiskResult expected = engine().risk(book, request, tested(settings));
    const std::vector<double>& parts = expected.tails[1].contributions;
    CHECK(std::accumulate(parts.begin(), parts.end(), 0.0) == near(expected.tails[1].es, 1e-8));
    for (const Isa isa : cpu_info().isas) {
        const RiskResult found = engine().risk(
            book, request,
            with(with(settings, &Settings::isa, isa), &Settings::backend, Backend::cpu));
        CHECK(found.full_digest == expected.full_digest);
        CHECK(found.table_error == expected.table_error);
        CHECK(found.group_tails[1][0].es == expected.group_tails[1][0].es);
    }
    const RiskResult single = engine().risk(
        book, request, tested(with(settings, &Settings::precision, Precision::float32)));
    CHECK(single.tails[0].es == near(expected.tails[0].es, 1e-3 * expected.tails[0].es));
}

TEST_CASE("a stop during the check of the tables keeps the figures, and says what is unknown") {
    const MarketData market = market_of(3, 0.5);
    const std::array book{entry_of(
        {.position =
             {.strike = 100, .maturity = 0.25, .rate = 0, .payoff = Payoff::asian, .steps = 2},
         .underlyings = {"1"}})};
    bool has_losses = false;
    const RiskRequest request{
        .moves = factors_of(market, 0),
        .on_scenarios = [&](std::uint64_t /*first*/,
                            std::span<const double> /*losses*/) { has_losses = true; },
        .market = market,
        .table_paths = 1024};
    const RiskResult stopped = engine().risk(
        book, request, tested({.paths = 1000, .on_progress = [&](const Progress& /*now*/) {
                                   return !has_losses;
                               }}));
    const RiskResult whole = engine().risk(book, request, tested({.paths = 1000}));
    CHECK(stopped.full_digest == whole.full_digest);
    CHECK(whole.table_error.has_value());
    CHECK_FALSE(stopped.table_error.has_value());
    CHECK(std::ranges::count(stopped.diagnostics, "table-error", &Diagnostic::code) == 1);
}

TEST_SUITE("gpu") {
    TEST_CASE("a large book with tables has the CPU's bits on one GPU or two, job after job") {
        const MarketData market = market_of(3, 0.5);
        const std::vector<BookEntry> book = book_of_every_kind(market, 300);
        RiskRequest request{.moves = factors_of(market, 0.8),
                            .horizon_days = 10,
                            .market = market,
                            .table_paths = 4096};
        for (const std::uint64_t seed : {1, 2}) {
            Settings settings{.paths = 300'001, .seed = seed, .confidence = {0.95, 0.99}};
            std::vector<double> losses;
            request.on_scenarios = [&](std::uint64_t /*first*/, std::span<const double> some) {
                losses.insert(losses.end(), some.begin(), some.end());
            };
            const RiskResult expected =
                engine().risk(book, request, with(settings, &Settings::backend, Backend::cpu));
            const std::vector<double> expected_losses = std::exchange(losses, {});
            CHECK(engine().risk(book, request, tested(settings)).full_digest ==
                  expected.full_digest);
            CHECK(losses == expected_losses);
            request.on_scenarios = {};
            settings.gpus = {0, 0};
            CHECK(engine().risk(book, request, tested(settings)).full_digest ==
                  expected.full_digest);
        }
    }
}

}  // namespace
}  // namespace optmc::test
