// The reverse pass as a job: its bits, its checkpoints, its limits and its degenerate cases.
#include "optmc/machine.hpp"
#include "tests/support/bumps.hpp"
#include "tests/support/early.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

// Between them they have each kind of instruction, of memory and of market.
std::vector<Trade> reversed_book(const MarketData& market) {
    Trade local = autocallable_on(market);
    local.position.model = Model::local_vol;
    local.position.rate = required;
    local.underlyings.resize(2);
    local.substeps = 2;
    Trade jumps = autocallable_on(market);
    jumps.position.model = Model::merton;
    jumps.dates = {0.5, 1};
    Trade note = on_dates(market, callable_note, 2, Model::heston);
    note.position.maturity = 0.25;
    note.substeps = 1;
    note.underlyings.resize(3);
    return {local, jumps, note};
}

TEST_CASE("sensitivities have the same bits on any hardware and ranks") {
    const MarketData market = live_market(5);
    const std::vector<Trade> book = reversed_book(market);
    // So many paths are batched by their groups, and the others by their lanes.
    const std::array jobs{
        Settings{.paths = 16'500},
        Settings{.paths = 302, .generator = Generator::philox, .antithetic = true},
        Settings{.paths = 300, .generator = Generator::sobol}};
    for (Settings settings : jobs) {
        settings.sensitivities = true;
        settings.training_paths = 1024;
        Settings plain =
            with(with(settings, &Settings::backend, Backend::cpu), &Settings::threads, 1);
        const BatchResult expected = engine().batch_trades(book, market, plain);
        for (const Valuation& one : expected.positions)
            CHECK(one.sensitivities.value().size() > 10);

        settings = tested(with(settings, &Settings::threads, 3));
        if (backend_under_test() == Backend::cuda) settings.gpus = {0, 0};
        if (settings.antithetic)
            std::tie(settings.block_size, settings.grid_size) = std::pair{64, 1};
        settings.verify = backend_under_test() == Backend::cuda;
        on_ranks(2, [&](const std::shared_ptr<Ranks>& ranks) {
            CHECK(std::ranges::equal(Engine(ranks).batch_trades(book, market, settings).positions,
                                     expected.positions, identical));
        });
        plain.isa = cpu_info().isas.front();
        if (settings.paths < 1000U)
            CHECK(identical(engine().price_trade(book[0], market, plain), expected.positions[0]));
    }
}

TEST_CASE("asking for sensitivities changes no other figure") {
    const MarketData market = market_of(4, 0.5);
    const std::vector<Trade> book{{written_call},
                                  autocallable_on(market),
                                  bermudan_on(market, Payoff::best_of, OptionType::call, 2)};
    const Settings settings = tested({.paths = 500, .greeks = true, .training_paths = 1024});
    const BatchResult without = engine().batch_trades(book, market, settings);
    BatchResult found = engine().batch_trades(book, market, with_sensitivities(settings));
    for (std::size_t i = 0; i < book.size(); ++i) {
        Valuation& one = found.positions[i];
        CHECK(one.full_digest != without.positions[i].full_digest);
        one.full_digest = without.positions[i].full_digest;
        one.sensitivities.reset();
        CHECK(identical(one, without.positions[i]));
    }
}

TEST_CASE("a run stopped in its reverse pass resumes to the same figures") {
    const MarketData market = market_of(4, 0.5);
    const std::vector<Trade> book{trade_on(market, "on expiry: pay max(max(spot) - 100, 0)"),
                                  {written_call}};
    const Settings whole = tested(with_sensitivities({.paths = 40'000, .greeks = true}));
    const BatchResult expected = engine().batch_trades(book, market, whole);

    const Scratch scratch;
    Settings saved = with(whole, &Settings::checkpoint, scratch / "run");
    saved.time_limit = 1e-9;  // each run then has one short round
    BatchResult found = engine().batch_trades(book, market, saved);
    CHECK_FALSE(found.positions[0].complete);
    for (int run = 0; run < 1000 && found.run.ending != Ending::finished; ++run) {
        const Valuation& last = found.positions[1];
        if (last.paths == 40'000) CHECK(mentions(last.warnings, "stopped before the reverse pass"));
        found = engine().batch_trades(book, market, saved);
        CHECK(found.warnings.empty());
    }
    CHECK(std::ranges::equal(found.positions, expected.positions, identical));
    saved.sensitivities = false;
    CHECK(mentions(message_of<InputError>([&] { engine().batch_trades(book, market, saved); }),
                   "sensitivities is on there"));
}

TEST_CASE("a branch that is not taken adds nothing, even where it has no value") {
    const RandomTrade one =
        pinned({.trade = trade_on(market_of(1, 0),
                                  "on expiry:\n  x = max(spot - 100, 0)\n"
                                  "  pay spot + (spot / x + sqrt(-spot) if time > 2 else 0)"),
                .market = market_of(1, 0)});
    const Result result = price(one.trade, one.market, with_sensitivities({.paths = 256}));
    CHECK(total_of("spot", result.sensitivities.value()).value == near(result.price / 100, 1e-8));
}

TEST_CASE("sums that overflow are done again in coarser steps, and at last refused") {
    const MarketData market = market_of(1, 0);
    const auto result_for = [&](const std::string& slope) {
        Trade trade =
            trade_on(market, "on expiry: pay min(max(" + slope + " * (spot - 100), -1), 1)");
        trade.position.maturity = 0;
        return price(trade, market, with_sensitivities({.paths = 64}));
    };
    CHECK(total_of("spot", result_for("1e9").sensitivities.value()).value == near(1e9, 1e4));
    const Result refused = result_for("1e20");
    CHECK_FALSE(refused.sensitivities);
    CHECK(refused.complete);
    CHECK(mentions(refused.warnings, "too large to add up"));
}

TEST_CASE("a sensitivity that cannot be found is named") {
    const Settings few = with_sensitivities({.paths = 256});
    const auto on = [&](const MarketData& market, Model model = Model::black_scholes) {
        return price(trade_on(market, "on expiry: pay sum(spot)", model), market, few);
    };
    const Result singular = on(market_of(2, 1));
    CHECK(mentions(singular.warnings, "their matrix is singular"));
    CHECK(total_of("spot", singular.sensitivities.value()).value > 1.8);
    MarketData still = market_of(1, 0);
    still.underlyings[0].xi = 0;
    CHECK(mentions(on(still, Model::heston).warnings, "no sensitivity to an xi of 0"));
    MarketData tied = market_of(1, 0);
    tied.underlyings[0].rho = -1;
    CHECK(mentions(on(tied, Model::heston).warnings, "no sensitivity to a rho of -1"));
    CHECK(mentions(message_of<InputError>([&] { on(market_of(51, 0)); }), "at most 50"));
    CHECK(mentions(message_of<InputError>([&] {
                       validate(with(few, &Settings::generator, Generator::curand_mt19937));
                   }),
                   "with sensitivities"));
    const Position digital = with(written_call, &Position::payoff, Payoff::digital);
    CHECK(mentions(price(with(digital, &Position::strike, 150), few).warnings, "very few paths"));
}

TEST_CASE("sensitivities that may be off by more than their errors say why") {
    const MarketData market = market_of(1, 0);
    const auto warnings_of = [&](const std::string& contract) {
        return price(trade_on(market, contract), market, with_sensitivities({.paths = 4096}))
            .warnings;
    };
    CHECK(mentions(warnings_of("on expiry: pay spot + (spot - 100) / abs(spot - 100)"),
                   "x / abs(x)"));
    CHECK(mentions(warnings_of("on expiry: pay spot + (1 if 100 < spot < 100.01 else 0)"),
                   "few paths fall between"));
    CHECK(warnings_of("on expiry: pay abs(spot - 100) / spot + (1 if 100 < spot < 105 else 0)")
              .empty());

    CHECK(mentions(
        warnings_of(
            "on expiry: pay 1 if spot > 100 and spot / 100 > 1 and log(spot / 100) > 0 else 0"),
        "three or more ways"));
    const MarketData many = market_of(17, 0.5);
    CHECK(mentions(price(trade_on(many, "on expiry: pay sum(1 if spot > 100 else 0)"), many,
                         with_sensitivities({.paths = 128}))
                       .warnings,
                   "a list of over 16"));

    MarketData bent = live_market(1);
    std::vector<VolQuote> quotes = skewed_surface().quotes();
    quotes[17].vol += 0.1;
    bent.underlyings[0].vols = VolSurface(quotes);
    CHECK(mentions(
        price(under_local_vol(live_call()), bent, with_sensitivities({.paths = 128})).warnings,
        "leave out the bounds"));

    Position put{.type = OptionType::put,
                 .spot = 33.2,
                 .strike = 40,
                 .maturity = 1,
                 .rate = 0.06,
                 .vol = 0.2};
    put.exercise = Exercise::american;
    const Settings few = with_sensitivities({.paths = 1024});
    CHECK(mentions(price(put, few).warnings, "near the boundary of exercise"));
    CHECK_FALSE(mentions(price(with(put, &Position::spot, 38), few).warnings, "the sensitivities"));
}

TEST_CASE("a forward's sensitivities are those of its formula") {
    Trade forward = live_call();
    forward.position.vol = required;
    forward.linear_type = LinearType::forward;
    const auto rows = price(forward, live_market(1), with_sensitivities({})).sensitivities.value();
    // It is worth 100 - 2 exp(-0.003) - 3 exp(-0.032) - 100 exp(-0.05).
    CHECK(total_of("spot", rows).value == near(1, 1e-9));
    CHECK(total_of("cash_dividend", rows).value ==
          near(-std::exp(-0.003) - std::exp(-0.032), 1e-9));
    CHECK(figure_of({.input = "rate", .maturity = 1}, rows).value ==
          near(100 * std::exp(-0.05) + 3 * 0.6 * std::exp(-0.032), 1e-6));
    CHECK(total_of("vol", rows).value == 0);
}

}  // namespace
}  // namespace optmc::test
