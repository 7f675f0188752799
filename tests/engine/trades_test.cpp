// A contract gets all that a position does: the same bits anywhere, exact tails, and a run that can
// stop and go on.
#include "tests/support/trades.hpp"

#include <numeric>

#include "engine/problems/trades_problem.hpp"
#include "optmc/machine.hpp"
#include "tests/support/exotics.hpp"
#include "tests/support/random_contracts.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

Settings method_number(std::uint64_t number) {
    const std::array<Settings, 5> methods{
        {{.paths = 1501},
         {.paths = 390,
          .generator = Generator::philox,
          .greeks = true,
          .antithetic = true,
          .control_variate = true},
         {.paths = 700, .generator = Generator::sobol, .control_variate = true},
         {.paths = 1300, .antithetic = true},
         {.paths = 200,
          .generator = number % 2 == 0 ? Generator::sobol : Generator::mt19937,
          .greeks = true}}};
    return methods.at(number % methods.size());
}

TEST_CASE("a random contract has the same bits on each instruction set and GPU") {
    const std::uint64_t count = backend_under_test() == Backend::cuda ? 20 : 10;
    for (std::uint64_t seed = 0; seed < count; ++seed) {
        const auto [trade, market] = random_trade(seed);
        CAPTURE(seed);
        Settings settings = method_number(seed);
        const Result found = price(trade, market, settings);
        CHECK(found.run.retries == 0);
        settings.backend = Backend::cpu;
        for (const Isa isa : cpu_info().isas) {
            if (isa == Isa::scalar && settings.greeks) continue;  // for its time
            const Result expected = price(trade, market, with(settings, &Settings::isa, isa));
            CHECK(found.full_digest == expected.full_digest);
            CHECK(identical(found, expected));
        }
    }
}

TEST_CASE("a random contract in single precision passes every check") {
    for (std::uint64_t seed = 100; seed < 106; ++seed) {
        const auto [trade, market] = random_trade(seed);
        CAPTURE(seed);
        Settings settings = method_number(seed % 4);
        const Result exact = price(trade, market, settings);
        settings.precision = Precision::float32;
        const Result rounded = price(trade, market, settings);
        CHECK(rounded.run.retries == 0);
        CHECK(rounded.price ==
              near(exact.price, 1e-5 * std::abs(exact.price) + exact.std_error.value() / 2));
    }
}

TEST_CASE(
    "each trade in a book gets its own numbers, and one that is only a position gets that's") {
    const MarketData market = market_of(6, 0.4);
    std::vector<Trade> book;
    for (int i = 0; i < 20; ++i) {
        Trade trade =
            i % 2 == 0 ? autocallable_on(market)
                       : trade_on(market, i % 4 == 1 ? "terms k\non expiry:\n  pay max(spot) - k"
                                                     : "terms k\non expiry:\n  pay min(spot) - k");
        trade.terms[i % 2 == 0 ? "coupon" : "k"] = {0.01 * i};
        book.push_back(trade);
    }
    const Position asian = exotic(Model::black_scholes, Payoff::asian);
    book.push_back(
        {.position = with(with(asian, &Position::spot, required), &Position::vol, required),
         .underlyings = {"1"}});
    for (const std::uint64_t method : {0, 2, 3}) {
        const BatchResult together =
            engine().batch_trades(book, market, tested(method_number(method)));
        for (std::size_t i = 0; i < book.size(); ++i) {
            CHECK(identical(together.positions[i], price(book[i], market, method_number(method))));
        }
        CHECK(identical(together.positions.back(), price(asian, method_number(method))));
    }
}

TEST_CASE("a thousand trades of one kind are one program, which a GPU compiles once") {
    const MarketData market = market_of(2, 0.4);
    std::vector<Trade> book(1000, autocallable_on(market));
    for (int i = 0; i < 1000; ++i) {
        book[i].terms["coupon"] = {1e-4 * i};
        book[i].position.maturity = 1 + 0.001 * i;
        book[i].dates = {0.1 + 0.0001 * i, 0.5, book[i].position.maturity};
        if (i % 3 == 0) book[i].dates.erase(book[i].dates.begin());
    }
    const TradesProblem problem(book, market, {}, cpu::stages_for(cpu_info().isas.back()));
    for (const std::size_t i : {1, 2, 3, 999})
        CHECK(problem.prepare(i).path.program == problem.prepare(0).path.program);
    if (backend_under_test() != Backend::cuda) return;
    Engine fresh;
    CHECK(fresh.batch_trades(book, market, tested({.paths = 1000})).run.kernels_compiled == 1);
    CHECK(fresh.batch_trades(book, market, tested({.paths = 1000})).run.kernels_compiled == 0);
}

TEST_CASE("a contract has the same bits when three ranks share its chunks") {
    const MarketData market = market_of(3, 0.5);
    const Trade trade = autocallable_on(market);
    const Settings settings{.paths = 5000, .greeks = true, .control_variate = true};
    const Result alone = price(trade, market, settings);
    on_ranks(3, [&](const std::shared_ptr<Ranks>& ranks) {
        CHECK(identical(Engine(ranks).price_trade(trade, market, tested(settings)), alone));
    });
}

TEST_CASE("paths with too many draws to keep are drawn again for each bump and each trade") {
    const MarketData market = market_of(1, 0);
    Trade trade = trade_on(market, "on expiry:\n  pay spot");
    trade.substeps = 8193;
    const Settings settings{.paths = 200, .greeks = true, .antithetic = true};
    const BatchResult twice =
        engine().batch_trades(std::vector(2, trade), market, tested(settings));
    CHECK(identical(twice.positions[0], twice.positions[1]));
    CHECK(twice.positions[0].greeks.value().delta.value ==
          near(twice.positions[0].price / 100, 1e-9));
    CHECK(twice.positions[0].digest ==
          price(trade, market, with(settings, &Settings::greeks, false)).digest);
}

TEST_CASE("the tails of outcomes that may be negative are those of the real losses") {
    const MarketData market = market_of(2, 0.3);
    for (const char* text : {"on expiry:\n  pay spot[1] - spot[2]", "on expiry:\n  pay -max(spot)",
                             "on expiry:\n  pay 1e7 * min(spot[1] - 90, 0)",
                             "on expiry:\n  pay -1 if spot[1] > 95 else 2"}) {
        for (const double quantity : {3, -3}) {
            CAPTURE(text);
            Trade trade = trade_on(market, text);
            trade.position.quantity = quantity;
            const Settings settings{.paths = 70'000};
            const Result result = price(trade, market, settings);
            std::vector<double> losses =
                engine().trade_payoffs(trade, market, settings, result.paths);
            for (double& loss : losses) loss = quantity * (result.price - loss);
            std::ranges::sort(losses);
            const auto tail = losses.end() - 3500;
            CHECK(result.loss.min == losses.front());
            CHECK(result.loss.max == losses.back());
            CHECK(result.tails[0].var == tail[-1]);
            CHECK(result.tails[0].es == near(std::accumulate(tail, losses.end(), 0.0) / 3500,
                                             1e-8 * result.payoff.stdev.value()));
        }
    }
}

TEST_CASE("the cash flows are those of the paths, and are worth the price") {
    const MarketData market = market_of(1, 0);
    Trade trade = trade_on(
        market, "on dates:\n  if spot > 105:\n    pay spot\n    stop\non expiry:\n  pay -2");
    trade.dates = {0.3, 0.8};
    const Settings settings{.paths = 1000, .greeks = true};
    const Result result = price(trade, market, settings);
    const Paths paths = engine().paths(trade, market, settings, 1000);
    std::vector<CashFlow> expected{{.time = 0.3}, {.time = 0.8}, {.time = 1}};
    for (std::size_t path = 0; path < 1000; ++path) {
        const double* prices = &paths.prices[3 * path];
        const int date = prices[0] > 105 ? 0 : prices[1] > 105 ? 1 : 2;
        expected[date].payment += (date < 2 ? prices[date] : -2) / 1000;
        expected[date].stopped += date < 2 ? 0.001 : 0;
    }
    REQUIRE(result.cash_flows.size() == 3);
    double value = 0;
    for (int date = 0; date < 3; ++date) {
        CHECK(result.cash_flows[date].time == expected[date].time);
        CHECK(result.cash_flows[date].payment == near(expected[date].payment, 1e-10));
        CHECK(result.cash_flows[date].stopped == near(expected[date].stopped, 1e-12));
        value += expected[date].payment * std::exp(-0.05 * expected[date].time);
    }
    CHECK(result.price == near(value, 1e-10));
}

TEST_CASE(
    "a path with no finite outcome is the contract's fault, and names its line and its trade") {
    const MarketData market = market_of(1, 0);
    Trade trade = trade_on(market, "on expiry:\n  pay 1\n  pay log(170 - spot)");
    trade.id = "T-7";
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        Diagnostic fault;
        try {
            price(trade, market, {.paths = 10'000, .precision = precision});
        } catch (const InputError& error) {
            fault = error.diagnostic();
        }
        CHECK(fault.code == "contract-fault");
        CHECK(fault.line == 3);
        CHECK(fault.id == "T-7");
    }
}

TEST_CASE("a contract resumes from its checkpoint, which knows its text, terms and market") {
    const Scratch scratch;
    const MarketData market = market_of(2, 0.5);
    const Trade trade = autocallable_on(market);
    const Settings whole{.paths = 100'000, .generator = Generator::sobol, .greeks = true};
    Settings saved = with(whole, &Settings::checkpoint, scratch / "run");
    saved.on_progress = [](const Progress& /*progress*/) { return false; };
    CHECK_FALSE(price(trade, market, saved).complete);

    saved.on_progress = {};
    const auto refusal = [&](const Trade& other, const MarketData& others) {
        return message_of<InputError>([&] { price(other, others, saved); });
    };
    Trade other = trade;
    other.terms["coupon"] = {0.03};
    CHECK(mentions(refusal(other, market), "coupon=0.03"));
    CHECK(mentions(refusal(with(trade, &Trade::contract,
                                Contract(trade.contract.value().text() + "    pay 1\n")),
                           market),
                   "contract is"));
    CHECK(mentions(refusal(trade, market_of(2, 0.6)), "the market is"));
    const Result resumed = price(trade, market, saved);
    CHECK(resumed.run.resumed_paths > 0);
    CHECK(identical(resumed, price(trade, market, whole)));
    CHECK(identical(resumed, price(trade, market, saved)));  // the finished run, as it was stored
}

TEST_CASE("a contract reaches a target error, even if it is worth nothing on average") {
    const MarketData market = market_of(1, 0);
    const Result swap = price(trade_on(market, "on expiry:\n  pay spot - 100 * exp(0.05)"), market,
                              {.target_error = 0.05});
    CHECK(swap.complete);
    CHECK(swap.warnings.empty());
    CHECK(swap.price == within_errors(4, {.value = 0, .std_error = 0.05}));

    const Result bond =
        price(trade_on(market, "on expiry:\n  pay 3"), market, {.target_error = 1e-9});
    CHECK(bond.complete);
    CHECK(bond.warnings.empty());
    CHECK(bond.price == near(3 * std::exp(-0.05), 1e-14));
}

TEST_SUITE("gpu") {
    TEST_CASE("a contract on many assets has the same bits in any launch shape, and on two GPUs") {
        for (const int assets : {9, 1000}) {
            const MarketData market = market_of(assets, 0.3);
            const Trade trade = autocallable_on(market);
            Settings settings{.paths = assets == 9 ? 300'000 : 2000};
            const Result expected =
                price(trade, market, with(settings, &Settings::backend, Backend::cpu));
            CHECK(identical(price(trade, market, settings), expected));
            settings.gpus = {0, 0};
            settings.block_size = 96;
            settings.grid_size = 5;
            CHECK(identical(price(trade, market, settings), expected));
        }
    }

    TEST_CASE(
        "auto leaves a job to the CPU if compiling would take longer, until it has been compiled") {
        const MarketData market = market_of(1, 0);
        const Trade trade = autocallable_on(market);
        Engine fresh;
        fresh.price(written_call, {.paths = 1000, .backend = Backend::cuda});
        const Settings small{.paths = 1'000'000};
        CHECK(fresh.price_trade(trade, market, small).run.backend == Backend::cpu);
        CHECK(fresh.price_trade(trade, market, tested(small)).run.kernels_compiled == 1);
        CHECK(fresh.price_trade(trade, market, small).run.backend == Backend::cuda);
    }
}

}  // namespace
}  // namespace optmc::test
