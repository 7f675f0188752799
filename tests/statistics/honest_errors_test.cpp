// Figures that once came with a tight error and were wrong. Each is now right, or says that it is
// not. tests/sweep has the same promise for random positions.
#include "tests/support/backend.hpp"
#include "tests/support/exotics.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

Within within_own_errors(double errors, double right, const std::optional<double>& error) {
    return within_errors(errors, {.value = right, .std_error = error.value()});
}

bool has_code(const Valuation& result, std::string_view code) {
    return std::ranges::count(result.diagnostics, code, &Diagnostic::code) == 1;
}

constexpr Position base_call{.spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2};

TEST_CASE("theta moves today and leaves an Asian's dates where they are") {
    const Position asian{.spot = 100,
                         .strike = 100,
                         .maturity = 120.0 / 365,
                         .rate = 0.04,
                         .vol = 0.25,
                         .payoff = Payoff::asian,
                         .steps = 4};
    const Result result =
        price(asian, {.paths = 1 << 18, .generator = Generator::sobol, .greeks = true});
    CHECK(result.greeks.value().theta.value == near(-14.553, 0.02));
    CHECK(result.warnings.empty());
}

TEST_CASE(
    "with its dates held, any lognormal position's theta obeys Black and Scholes's equation") {
    for (const Payoff payoff : {Payoff::asian, Payoff::asian_geometric, Payoff::barrier}) {
        const Result result =
            price(exotic(Model::black_scholes, payoff),
                  {.paths = 1 << 19, .generator = Generator::sobol, .greeks = true});
        const auto& [delta, gamma, vega, theta, rho, by_underlying] = result.greeks.value();
        const double error = theta.std_error.value() + 200 * gamma.std_error.value();
        CHECK(
            theta.value ==
            within_own_errors(4, 0.05 * result.price - 5 * delta.value - 200 * gamma.value, error));
        CHECK(error < 0.2 * std::abs(theta.value));
        if (!theta.closed_form) continue;
        CHECK(*theta.closed_form ==
              near(0.05 * result.closed_form.value() - 5 * delta.closed_form.value() -
                       200 * gamma.closed_form.value(),
                   1e-6));
    }
}

TEST_CASE("a strong drift narrows theta's bump") {
    const Position call{.spot = 100, .strike = 165, .maturity = 5, .rate = 0.1, .vol = 0.002};
    const Result result = price(call, {.greeks = true, .antithetic = true});
    const Greek& theta = result.greeks.value().theta;
    CHECK(theta.value == near(-4.3240, 0.005));
    CHECK(theta.value == within_own_errors(4, -4.32398, theta.std_error));
}

TEST_CASE("a Greek that rests on a few paths, or is lost in rounding, says so") {
    Position knock_in = exotic(Model::black_scholes, Payoff::barrier, Monitoring::continuous);
    knock_in.strike = 90;
    knock_in.barrier = 99.999;
    knock_in.barrier_type = BarrierType::down_in;
    const Result few = price(knock_in, {.paths = 10'000, .greeks = true});
    CHECK(has_code(few, "untrusted-greek"));
    CHECK(few.greeks.value().delta.value ==
          within_own_errors(4, -1.076, few.greeks.value().delta.std_error));

    const Position pegged{.spot = 7.8,
                          .strike = 7.8,
                          .maturity = 2.0 / 365,
                          .rate = 0.04,
                          .vol = 0.005,
                          .foreign_rate = 0.04,
                          .model = Model::garman_kohlhagen};
    Settings settings{.precision = Precision::float32, .greeks = true, .antithetic = true};
    const Result single = price(pegged, settings);
    CHECK(mentions(single.warnings, "lost in rounding"));
    CHECK(single.greeks.value().gamma.value ==
          within_own_errors(4, 138.2, single.greeks.value().gamma.std_error));
    settings.precision = Precision::float64;
    CHECK(price(pegged, settings).warnings.empty());
}

TEST_CASE("no target is reached, and a short run warns, until enough jumps can have been drawn") {
    Position put{.type = OptionType::put,
                 .spot = 100,
                 .strike = 98,
                 .maturity = 1.0 / 365,
                 .rate = 0.04,
                 .vol = 0.15,
                 .model = Model::merton,
                 .payoff = Payoff::asian,
                 .steps = 1,
                 .jump_intensity = 0.02,
                 .jump_mean = -0.4,
                 .jump_vol = 0.1};
    for (std::uint64_t seed = 1; seed <= 8; ++seed) {
        const Result result = price(put, {.seed = seed, .target_error = 0.0005});
        CHECK(result.price == within_own_errors(4, 0.002855, result.std_error));
        CHECK(result.paths >= 50 * 365 * 50);
        CHECK(result.warnings.empty());
    }
    CHECK(mentions(price(put, {.paths = 20'000, .seed = 3}).warnings,
                   "jumps that matter are so rare"));

    put.jump_intensity = 1e-9;  // which is too little to matter
    put.strike = 100;
    CHECK(price(put, {.target_error = 0.01}).paths == 16'384);
}

TEST_CASE("the jumps that are waited for are those that pay") {
    const Position call{.spot = 100,
                        .strike = 106,
                        .maturity = 0.02,
                        .rate = 0.04,
                        .vol = 0.15,
                        .model = Model::merton,
                        .payoff = Payoff::asian,
                        .steps = 1,
                        .jump_intensity = 0.2,
                        .jump_mean = -0.6,
                        .jump_vol = 0.4};
    for (std::uint64_t seed = 1; seed <= 12; ++seed) {
        const Result result = price(call, {.seed = seed, .confidence = {}, .target_error = 0.002});
        CHECK(result.price == within_own_errors(5, 0.007087, result.std_error));
    }
    CHECK(has_code(price(call, {.paths = 16'384}), "untrusted-error"));
}

TEST_CASE("antithetic pairs do not hide a knock-out that has not been drawn") {
    const Position call{.spot = 100,
                        .strike = 92,
                        .maturity = 7.0 / 365,
                        .rate = 0.03,
                        .vol = 0.08,
                        .dividend = 0.03,
                        .payoff = Payoff::barrier,
                        .steps = 5,
                        .barrier = 104.4,
                        .barrier_type = BarrierType::up_out,
                        .monitoring = Monitoring::discrete};
    for (std::uint64_t seed = 1; seed <= 20; ++seed) {
        const Result result = price(
            call, {.seed = seed, .confidence = {}, .antithetic = true, .target_error = 0.001});
        CHECK(result.price == within_own_errors(4, 7.994740, result.std_error));
    }
}

TEST_CASE("theta's error covers the bias of Heston's steps while the variance reverts") {
    Position put = exotic(Model::heston, Payoff::asian_geometric);
    put.type = OptionType::put;
    put.steps = 2;
    put.rate = 0.04;
    put.v0 = 0.25;
    put.kappa = 4;
    put.xi = 0.4;
    put.rho = -0.7;
    const Greek theta = price(put, {.confidence = {}, .greeks = true}).greeks.value().theta;
    CHECK(theta.value == within_own_errors(3, -2.1891, theta.std_error));
}

TEST_CASE("Sobol's scrambles cannot reach a target by agreeing on a digital") {
    Position digital = with(base_call, &Position::payoff, Payoff::digital);
    digital.strike = 170;
    for (std::uint64_t seed = 90; seed < 120; ++seed) {
        const Result result = price(
            digital,
            {.seed = seed, .generator = Generator::sobol, .confidence = {}, .target_error = 1e-5});
        CHECK(result.price == within_own_errors(4, 0.0058546, result.std_error));
    }
}

TEST_CASE("with a strike of 0 a call is the asset and a put is nothing, under every model") {
    const Position call{.spot = 200, .strike = 0, .maturity = 1, .rate = 0.02, .vol = 1.3};
    const Result result = price(call, {.greeks = true});
    CHECK(result.price == within_own_errors(4, 200, result.std_error));
    CHECK(result.closed_form == 200);
    CHECK(result.greeks.value().delta.closed_form == 1);
    CHECK(result.warnings.empty());

    for (Position position : every_allowed_pair()) {
        if (position.payoff == Payoff::lookback || position.model == Model::bachelier) continue;
        INFO(described(position));
        position.strike = 1e-9;
        const Result nearly = price(position, {.paths = 2000, .greeks = true});
        position.strike = 0;
        const Result exactly = price(position, {.paths = 2000, .greeks = true});
        CHECK(exactly.price == near(nearly.price, 1e-8));
        if (exactly.closed_form)
            CHECK(exactly.price ==
                  near(*exactly.closed_form, 5 * exactly.std_error.value() + 1e-12));
        position.type = OptionType::put;
        const Result put = price(position, {.paths = 2000, .greeks = true});
        CHECK(put.price == 0);
        CHECK(put.greeks.value().delta.value == 0);
        CHECK_FALSE(has_code(put, "no-path-pays"));
    }
}

}  // namespace
}  // namespace optmc::test
