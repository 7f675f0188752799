// Every model, payoff, generator and method gives the same bits anywhere, and exact tails.
#include <numeric>

#include "optmc/machine.hpp"
#include "pricing/position/prepare.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/exotics.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

std::vector<Settings> every_method(Precision precision) {
    std::vector<Settings> all{
        {.paths = 1501, .generator = Generator::mt19937},
        {.paths = 390,
         .generator = Generator::philox,
         .greeks = true,
         .antithetic = true,
         .control_variate = true},
        {.paths = 1100, .generator = Generator::sobol, .control_variate = true}};
    for (Settings& settings : all) settings.precision = precision;
    return all;
}

TEST_CASE("every model, payoff and generator has the same bits on each instruction set and GPU") {
    const std::vector<Position> book = every_allowed_pair();
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        for (const Settings& settings : every_method(precision)) {
            Settings on_cpu = with(settings, &Settings::backend, Backend::cpu);
            const std::vector<Valuation> expected = engine().batch(book, on_cpu).positions;
            const auto check_same = [&](const BatchResult& result) {
                CHECK(result.run.retries == 0);
                for (std::size_t i = 0; i < book.size(); ++i) {
                    CAPTURE(described(book[i]));
                    CHECK(result.positions[i].full_digest == expected[i].full_digest);
                    CHECK(identical(result.positions[i], expected[i]));
                }
            };
            for (const Isa isa : cpu_info().isas) {
                check_same(engine().batch(book, with(on_cpu, &Settings::isa, isa)));
            }
            if (precision == Precision::float32) continue;
            BatchResult alone;
            for (const Position& position : book)
                alone.positions.push_back(price(position, settings));
            check_same(alone);
        }
    }
}

TEST_CASE("every model, payoff and generator has the same bits when three ranks share its chunks") {
    on_ranks(3, [&](const std::shared_ptr<Ranks>& ranks) {
        Engine alone;
        for (Settings settings : every_method(Precision::float64)) {
            int turn = 0;
            for (const Position& position : every_allowed_pair()) {
                CAPTURE(described(position));
                const Layout layout{.draws = shape_of(position, {}).draws()};
                settings.paths = 2 * layout.chunk_paths() + 78;
                const BatchResult result = run_with({}, {&position, 1}, settings, *ranks);
                CHECK(result.run.phases.simulation > 0);  // which is this rank's own time
                if (++turn % 3 == ranks->rank()) {
                    CHECK(identical(result.positions[0], alone.price(position, tested(settings))));
                }
            }
        }
    });
}

TEST_CASE("a pair that cannot be priced is refused by name") {
    for (const Position& position : every_pair()) {
        if (!is_refused(position)) continue;
        const std::string message = message_of<InputError>([&] { price(position, {}); });
        CHECK(mentions(message, std::string(name_of(position.model))));
    }
}

TEST_CASE("single precision passes every check, and is close to double on the same draws") {
    const std::vector<Position> book = every_allowed_pair();
    for (Settings settings : every_method(Precision::float64)) {
        const BatchResult exact = engine().batch(book, tested(settings));
        settings.precision = Precision::float32;
        settings.verify = true;
        const BatchResult rounded = engine().batch(book, tested(settings));
        CHECK(rounded.run.retries == 0);
        for (std::size_t i = 0; i < book.size(); ++i) {
            CAPTURE(described(book[i]));
            const Valuation& expected = exact.positions[i];
            CHECK(rounded.positions[i].price ==
                  near(expected.price, 1e-4 + expected.std_error.value() / 10));
        }
    }
}

void check_tails_by_sorting(const Position& position, const Settings& settings) {
    const Result result = price(position, settings);
    std::vector<double> losses = engine().payoffs(position, settings, result.paths);
    for (double& loss : losses) loss = position.quantity * (result.price - loss);
    std::ranges::sort(losses);
    const auto tail = losses.end() - std::ssize(losses) / 20;
    CHECK(result.loss.max == losses.back());
    CHECK(result.tails[0].var == tail[-1]);
    const double mean =
        std::accumulate(tail, losses.end(), 0.0) / static_cast<double>(losses.end() - tail);
    CHECK(result.tails[0].es == near(mean, 1e-7));
}

TEST_CASE("the tails are those of the real losses, whatever the method") {
    for (const Payoff payoff :
         {Payoff::digital, Payoff::asian, Payoff::barrier, Payoff::lookback}) {
        Position position = exotic(Model::black_scholes, payoff, Monitoring::continuous);
        for (Settings settings : every_method(Precision::float64)) {
            position.quantity = -position.quantity;
            settings.greeks = false;
            check_tails_by_sorting(position, with(settings, &Settings::paths, 70'000));
        }
    }
}

TEST_CASE("a run that starts again after a small pilot counts each path once") {
    const Position asian =
        with(exotic(Model::black_scholes, Payoff::asian), &Position::quantity, -1);
    check_tails_by_sorting(asian, {.paths = 300'000});
}

TEST_CASE("an interval that the method does not support is left out") {
    const Position asian = exotic(Model::black_scholes, Payoff::asian);
    for (const Settings& settings : {Settings{.paths = 4096, .generator = Generator::sobol},
                                     Settings{.paths = 4096, .antithetic = true}}) {
        const Result result = price(asian, settings);
        CHECK(result.price_interval);
        CHECK_FALSE(result.tails[0].var_interval);
        CHECK_FALSE(result.tails[0].es_std_error);
    }
    CHECK_FALSE(price(asian, {.paths = 31, .generator = Generator::sobol}).std_error);
    CHECK_FALSE(price(asian, {.paths = 2, .antithetic = true}).std_error);

    const Settings controlled{.paths = 4096, .control_variate = true};
    CHECK_FALSE(price(asian, controlled).tails[0].es_std_error);
    CHECK(price(with(asian, &Position::premium, 5), controlled).tails[0].es_std_error);
}

TEST_CASE("neither Greeks nor a control variate change a path, and odd paths mirror even ones") {
    const Position asian = exotic(Model::heston, Payoff::asian);
    const Result plain = price(asian, {.paths = 3000});
    CHECK(price(asian, {.paths = 3000, .greeks = true}).digest == plain.digest);
    CHECK(price(asian, {.paths = 3000, .control_variate = true}).payoff.mean == plain.price);

    // Far in the money, a normal model's payoff is the forward's distance from the strike.
    Position forward = with(exotic(Model::bachelier, Payoff::vanilla), &Position::strike, -100);
    forward.rate = 0;
    forward.steps = 3;
    const std::vector<double> payoffs = engine().payoffs(forward, {.antithetic = true}, 9000);
    for (std::size_t i = 0; i < payoffs.size(); i += 2)
        CHECK(payoffs[i] + payoffs[i + 1] == near(400, 1e-12));
}

TEST_CASE("methods that cannot work are refused by name") {
    const auto refusal = [](const Position& position, const Settings& settings) {
        return message_of<InputError>([&] { price(position, settings); });
    };
    CHECK(mentions(refusal(written_call, {.paths = 1001, .antithetic = true}), "even"));
    CHECK(mentions(refusal(written_call, {.generator = Generator::sobol, .antithetic = true}),
                   "sobol with antithetic"));
    CHECK(
        mentions(refusal(written_call, {.paths = (1ULL << 37) + 1, .generator = Generator::sobol}),
                 "137438953472"));
    const Settings sobol{.paths = 32, .generator = Generator::sobol};
    CHECK(mentions(refusal(with(written_call, &Position::steps, 3668), sobol), "at most 3667"));
    CHECK(refusal(with(written_call, &Position::steps, 3667), sobol) == "no error");
}

TEST_CASE("a position with no randomness left has its one payoff") {
    Position asian = with(exotic(Model::black_scholes, Payoff::asian), &Position::vol, 0);
    asian.steps = 2;
    const double average = 50 * (std::exp(0.025) + std::exp(0.05));
    const Result still = price(asian, {.greeks = true});
    CHECK(still.price == near(std::exp(-0.05) * (average - 100), 1e-12));
    CHECK(still.std_error == 0);
    CHECK(still.greeks.value().delta.value == near(std::exp(-0.05) * average / 100, 1e-9));
    CHECK(mentions(still.warnings, "vol is 0"));

    for (Position position : every_allowed_pair()) {
        CAPTURE(described(position));
        position.spot = 105;
        position.maturity = 0;
        const Result expired = price(position, {.greeks = true});
        const double pays = position.payoff == Payoff::lookback  ? 0
                            : position.payoff == Payoff::digital ? 1
                                                                 : 5;
        CHECK(expired.price == near(pays, 1e-12));
        CHECK(expired.greeks.value().delta.value == near(pays == 5 ? 1 : 0, 1e-8));
    }
}

TEST_CASE("an error that says little comes with a warning") {
    const Position sure =
        with(exotic(Model::black_scholes, Payoff::digital), &Position::strike, 30);
    const Result all_pay = price(sure, {.paths = 20'000, .target_error = 0.01});
    CHECK_FALSE(all_pay.complete);
    CHECK(mentions(all_pay.warnings, "cannot be trusted"));

    // Andersen's second case, whose E[S^2] explodes after 2 (pi - atan(sqrt(0.18) / 1.2)) /
    // sqrt(0.18) years.
    const Position wild = model_rows().at(1).position();
    CHECK(mentions(price(wild, {.paths = 1000}).warnings, "infinite from 13.2 years"));
    CHECK(price(with(wild, &Position::type, OptionType::put), {.paths = 1000}).warnings.empty());

    Position jumpy = with(exotic(Model::merton, Payoff::vanilla), &Position::jump_vol, 2);
    jumpy.jump_intensity = 0.1;
    CHECK(mentions(price(jumpy, {.paths = 20'000}).warnings, "paths rarer than any"));

    const Position hopeless =
        with(with(exotic(Model::black_scholes, Payoff::barrier), &Position::type, OptionType::put),
             &Position::strike, 90);
    CHECK(mentions(price(hopeless, {}).warnings, "can never pay"));
}

TEST_CASE("a walked run resumes from its checkpoint, which knows its terms and its method") {
    const Scratch scratch;
    const Position position = exotic(Model::merton, Payoff::barrier);
    const Settings whole{.paths = 100'000, .generator = Generator::sobol, .control_variate = true};
    Settings saved = with(whole, &Settings::checkpoint, scratch / "run");
    saved.on_progress = [](const Progress& /*progress*/) { return false; };
    CHECK_FALSE(price(position, saved).complete);

    saved.on_progress = {};
    CHECK(mentions(
        message_of<InputError>([&] { price(with(position, &Position::jump_vol, 0.2), saved); }),
        "jump_vol is 0.15 there and 0.2 here"));
    CHECK(mentions(message_of<InputError>(
                       [&] { price(position, with(saved, &Settings::control_variate, false)); }),
                   "control_variate"));
    const Result resumed = price(position, saved);
    CHECK(resumed.run.resumed_paths > 0);
    CHECK(identical(resumed, price(position, whole)));
}

TEST_SUITE("gpu") {
    TEST_CASE("a walk has the same bits in any launch shape, on two GPUs, and at length") {
        const Position asian = with(exotic(Model::heston, Payoff::asian), &Position::steps, 252);
        for (Settings settings : every_method(Precision::float64)) {
            settings.paths = settings.greeks ? 20'000 : 300'000;
            const Result expected = price(asian, with(settings, &Settings::backend, Backend::cpu));
            CHECK(identical(price(asian, settings), expected));
            settings.gpus = {0, 0};
            for (const unsigned block : {96, 1024}) {
                settings.block_size = block;
                CHECK(identical(price(asian, settings), expected));
            }
        }
    }

    TEST_CASE("cuRAND's own twister drives a walk") {
        const Position lookback =
            exotic(Model::black_scholes, Payoff::lookback, Monitoring::continuous);
        const Result result =
            price(lookback, {.generator = Generator::curand_mt19937, .antithetic = true});
        CHECK(std::abs(result.z_score.value()) < 4);
    }
}

}  // namespace
}  // namespace optmc::test
