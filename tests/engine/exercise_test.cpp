// Early exercise as a job: its bits, its checkpoints, its limits and its degenerate cases.
#include <future>
#include <numeric>

#include "optmc/machine.hpp"
#include "tests/support/early.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

const Settings few_trained{.paths = 2048, .training_paths = 1024};

// Between them they have each kind of feature, of right and of market.
std::vector<Trade> early_book(const MarketData& market) {
    Trade dividends = live_call();
    dividends.position.type = OptionType::put;
    dividends.position.exercise = Exercise::american;
    dividends.position.steps = 3;
    dividends.dividend_model = DividendModel::spot;
    Trade note = on_dates(market, callable_note, 3, Model::heston);
    note.underlyings.resize(2);
    return {dividends, note, bermudan_on(market, Payoff::best_of, OptionType::put, 2)};
}

TEST_CASE("a policy and its dual bound have the same bits on any hardware and ranks") {
    const MarketData market = live_market(5);
    const std::vector<Trade> book = early_book(market);
    Settings settings = few_trained;
    settings.upper_bound = settings.control_variate = true;
    Settings plain = settings;
    plain.backend = Backend::cpu;
    plain.threads = 1;
    const BatchResult expected = engine().batch_trades(book, market, plain);
    CHECK(expected.positions[0].exercise.value().upper_bound >= expected.positions[0].price);
    CHECK(expected.positions[1].exercise.value().lower_bound <= expected.positions[1].price);

    settings = tested(settings);
    settings.threads = 3;
    settings.verify = backend_under_test() == Backend::cuda;
    CHECK(std::ranges::equal(engine().batch_trades(book, market, settings).positions,
                             expected.positions, identical));
    plain.isa = cpu_info().isas.front();
    CHECK(identical(engine().price_trade(book[0], market, plain), expected.positions[0]));
    on_ranks(2, [&](const std::shared_ptr<Ranks>& ranks) {
        CHECK(
            identical(Engine(ranks).price_trade(book[0], market, settings), expected.positions[0]));
    });
}

TEST_CASE("a policy's tails are those of its own outcomes, and Greeks change no other figure") {
    const Position put = with(with(bermudan_put, &Position::steps, 5), &Position::premium, 4);
    const Result result = price(put, few_trained);
    std::vector<double> payoffs = engine().payoffs(put, few_trained, 2048);
    std::ranges::sort(payoffs, std::greater{});
    CHECK(result.price == near(std::reduce(payoffs.begin(), payoffs.end()) / 2048, 1e-12));
    CHECK(result.tails[0].var == 4 - payoffs[1945]);  // 95% of 2048 is 1945.6

    const Result with_greeks = price(put, with(few_trained, &Settings::greeks, true));
    CHECK(with_greeks.digest == result.digest);
    CHECK(with_greeks.exercise.value().mean_time == result.exercise.value().mean_time);
}

TEST_CASE("a run stopped in its price or in its dual bound resumes to the same figures") {
    const Position put = with(bermudan_put, &Position::steps, 4);
    const Settings whole{.paths = 70'000, .training_paths = 1024, .upper_bound = true};
    const Result expected = price(put, whole);
    const Scratch scratch;
    Settings saved = with(whole, &Settings::checkpoint, scratch / "run");
    saved.on_progress = [](const Progress& /*progress*/) { return false; };
    const Result stopped = price(put, saved);
    CHECK_FALSE(stopped.complete);
    CHECK(mentions(stopped.warnings, "stopped before it had found the dual bound"));

    saved.on_progress = {};
    CHECK(mentions(
        message_of<InputError>([&] { price(put, with(saved, &Settings::training_paths, 2048)); }),
        "training_paths"));
    CHECK(identical(price(put, saved), expected));
    CHECK(identical(price(put, saved), expected));

    // The prices count as 10% of the run, and each bound as 45%. A round ends with the first bound,
    // wherever the clock has put the others, so this stops between the two.
    const std::array book{put, put};
    saved.checkpoint = scratch / "book";
    saved.on_progress = [](const Progress& progress) { return progress.share_done < 0.55; };
    const BatchResult half = engine().batch(book, tested(saved));
    CHECK(half.positions[0].complete);
    CHECK(half.positions[1].price == expected.price);
    CHECK_FALSE(half.positions[1].exercise.value().upper_bound);
    saved.on_progress = {};
    CHECK(identical(engine().batch(book, tested(saved)).positions[1], expected));
}

TEST_CASE("a book by formula simulates the rest, and resumes beside a forward") {
    Position asian = with(written_call, &Position::payoff, Payoff::asian);
    asian.steps = 2;
    const Trade forward{.position = with(written_call, &Position::vol, required),
                        .linear_type = LinearType::forward};
    const std::vector<Trade> book{{american(bermudan_put)}, {written_call}, {asian}, forward};
    const Scratch scratch;
    const Settings settings = tested({.paths = 2048,
                                      .greeks = true,
                                      .checkpoint = scratch / "run",
                                      .method = PricingMethod::formula});
    const std::vector<Valuation> found = engine().batch_trades(book, {}, settings).positions;
    CHECK(found[0].price == near(american_put_price, 2e-5 * 40));
    CHECK(found[1].price == near(call_price, 1e-9));
    for (const Valuation& exact : {found[0], found[1]}) {
        CHECK(exact.method == PricingMethod::formula);
        CHECK(exact.std_error == 0.0);
        CHECK(exact.tails.empty());
    }
    CHECK(identical(found[2], price(asian, {.paths = 2048, .greeks = true})));
    const BatchResult again = engine().batch_trades(book, {}, settings);
    CHECK(again.warnings.empty());
    CHECK(std::ranges::equal(again.positions, found, identical));
}

TEST_CASE("a degenerate regression gives the right price") {
    const Position put = with(bermudan_put, &Position::steps, 5);
    SUBCASE("no path is in the money") {
        const Result result = price(with(put, &Position::strike, 1), few_trained);
        CHECK(result.price == 0);
        CHECK(result.exercise.value().probability == 0);
    }
    SUBCASE("with no vol the holder picks the best date") {
        Position still = with(put, &Position::vol, 0);
        still.dividend = 0.1;
        still.spot = 25;
        still.maturity = 5;
        double best = 0;
        for (const int year : {1, 2, 3, 4, 5})
            best = std::max(best, 40 * std::exp(-0.06 * year) - 25 * std::exp(-0.1 * year));
        Settings settings = with(few_trained, &Settings::upper_bound, true);
        settings.greeks = settings.control_variate = true;
        const Result result = price(still, settings);
        CHECK(result.price == near(best, 1e-12));
        CHECK(result.exercise.value().upper_bound.value() == near(best, 1e-9));
        CHECK(result.greeks.value().delta.value == near(-std::exp(-0.1), 1e-9));
    }
    SUBCASE("deep in the money an American is exercised today") {
        const Result result = price(american(with(put, &Position::spot, 20)),
                                    with(few_trained, &Settings::greeks, true));
        CHECK(result.price == 20);
        CHECK(result.exercise.value().mean_time == 0.0);
        CHECK(result.greeks.value().delta.value == near(-1, 1e-9));
        CHECK(result.greeks.value().theta.value == 0);
        CHECK(result.warnings.empty());
    }
    SUBCASE("identical assets are one, and a state that never changes is none") {
        MarketData market{.correlation = 1};
        for (const char* name : {"1", "2", "3"})
            market.underlyings.push_back({.name = name, .spot = 36, .vol = 0.2});
        Trade worst = bermudan_on(market, Payoff::worst_of, OptionType::put, 5);
        worst.position.strike = 40;
        Trade written = on_dates(market,
                                 "state k = 40 + 0 * min(spot)\non dates:\n  k = max(k, min(spot) "
                                 "/ 1000)\n  exercise max(k - min(spot), 0)",
                                 5);
        const double right = price(put, {.method = PricingMethod::formula}).price;
        for (Trade* trade : {&worst, &written}) {
            trade->position.rate = 0.06;
            const Result result = price(
                *trade, market, {.paths = 16'384, .control_variate = true, .training_paths = 4096});
            CHECK(result.price ==
                  within_errors(4, {right, result.std_error.value(), 0.002 * right}));
        }
    }
}

TEST_CASE("a right on the last date alone is a choice with no regression, however rare") {
    const MarketData market = market_of(1, 0);
    const Result chosen = price(trade_on(market, "on expiry: exercise spot - 190"), market,
                                {.paths = 20'000, .training_paths = 1024});
    const Result paid =
        price(trade_on(market, "on expiry: pay max(spot - 190, 0)"), market, {.paths = 20'000});
    CHECK(chosen.price > 0);
    CHECK(chosen.price == near(paid.price, 1e-12));
    CHECK(chosen.exercise.value().probability == 0);  // as that is not early
}

TEST_CASE("the cash flows have the exercises, and add up to the price") {
    const MarketData market = market_of(2, 0.5);
    const Result result =
        price(bermudan_on(market, Payoff::worst_of, OptionType::put, 4), market, few_trained);
    const EarlyExercise& exercise = result.exercise.value();
    REQUIRE(result.cash_flows.size() == 4);
    REQUIRE(exercise.dates.size() == 3);
    double value = 0;
    for (const CashFlow& flow : result.cash_flows)
        value += flow.payment * std::exp(-0.05 * flow.time);
    CHECK(value == near(result.price, 1e-10));
    CHECK(exercise.probability > 0.1);
    for (std::size_t i = 0; i < 3; ++i)
        CHECK(exercise.dates[i].exercised == result.cash_flows[i].stopped);
}

TEST_CASE("what cannot end early is refused, and what is no bound is said") {
    const MarketData market = market_of(1, 0);
    const auto refusal = [&](const Trade& trade, const Settings& settings = {}) {
        return message_of<InputError>([&] { price(trade, market, settings); });
    };
    Trade note = autocallable_on(market);
    note.position.exercise = Exercise::american;
    CHECK(mentions(refusal(note), "write 'exercise' or 'redeem'"));
    CHECK(mentions(refusal({with(bermudan_put, &Position::steps, std::nullopt)}), "steps"));
    CHECK(mentions(refusal({bermudan_put}, {.training_paths = 10}), "from 1024"));
    CHECK(mentions(refusal({with(bermudan_put, &Position::steps, 70'000)}), "2 GiB"));

    const Trade game = on_dates(
        market, "on dates:\n  redeem max(100 - spot, 0) + 3\n  exercise max(100 - spot, 0)", 3);
    const Result result = price(game, market, with(few_trained, &Settings::upper_bound, true));
    CHECK(result.complete);
    CHECK(result.exercise.value().rights == Rights::both);
    CHECK_FALSE(result.exercise.value().upper_bound);
    CHECK(mentions(result.warnings, "neither a lower nor an upper bound"));
}

TEST_SUITE("gpu") {
    TEST_CASE("engines on two threads train policies of different sizes at once") {
        const MarketData market = market_of(3, 0);
        const auto repeats_its_figures = [&](const Trade& trade) {
            const Result expected = Engine().price_trade(
                trade, market, with(few_trained, &Settings::backend, Backend::cpu));
            Engine own;
            bool is_same = true;
            for (int call = 0; call < 500 && is_same; ++call)
                is_same = identical(own.price_trade(trade, market, tested(few_trained)), expected);
            return is_same;
        };
        auto other = std::async(std::launch::async, repeats_its_figures,
                                bermudan_on(market, Payoff::best_of, OptionType::put, 3));
        CHECK(repeats_its_figures({with(bermudan_put, &Position::steps, 3)}));
        CHECK(other.get());
    }
}

}  // namespace
}  // namespace optmc::test
