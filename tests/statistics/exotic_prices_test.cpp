// Simulated prices of path payoffs and models, against the reference tables and against parity.
#include "tests/support/backend.hpp"
#include "tests/support/exotics.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

Within of_errors(double errors, double value, const Result& result, double bias = 0) {
    return within_errors(errors,
                         {.value = value, .std_error = result.std_error.value(), .rounding = bias});
}

TEST_CASE("every path payoff and model is within 5 errors of the reference, at its default steps") {
    for (const std::vector<ReferenceRow>& rows : {path_rows(), model_rows()}) {
        for (const ReferenceRow& row : rows) {
            CAPTURE(row.cells.at("id"));
            const Position position = row.position();
            const Result result = price(position, {.seed = row.seed, .confidence = {}});
            const bool andersen = position.model == Model::heston && row.seed <= 3;
            CHECK(result.price ==
                  of_errors(5, row["ref_price"], result, andersen ? 0.003 * row["ref_price"] : 0));
        }
    }
}

TEST_CASE("Sobol and a control variate hold to the reference at their much smaller errors") {
    for (const std::vector<ReferenceRow>& rows : {path_rows(), model_rows()}) {
        for (const ReferenceRow& row : rows) {
            CAPTURE(row.cells.at("id"));
            if (row.position().model == Model::heston) continue;  // whose bias would show
            const Result result = price(row.position(), {.paths = 65'536,
                                                         .seed = row.seed,
                                                         .generator = Generator::sobol,
                                                         .confidence = {},
                                                         .control_variate = true});
            CHECK(result.price == of_errors(5, row["ref_price"], result, row["ref_error"]));
        }
    }
}

TEST_CASE("a knock-in and its knock-out add up to the vanilla, path by path") {
    for (Position out : every_allowed_pair()) {
        if (out.payoff != Payoff::barrier) continue;
        CAPTURE(described(out));
        const Position in = with(out, &Position::barrier_type, BarrierType::down_in);
        const Position always_in = with(in, &Position::barrier, 100);
        const Settings settings{.paths = 50'000, .confidence = {}};
        const Result vanilla = price(always_in, settings);
        CHECK(price(in, settings).price + price(out, settings).price == near(vanilla.price, 1e-11));
        const double exact =
            price(exotic(out.model, Payoff::vanilla), {.paths = 1}).closed_form.value();
        CHECK(vanilla.price == of_errors(4, exact, vanilla));
    }
}

TEST_CASE("a call less its put is the forward, under every model") {
    for (const Position& call : every_allowed_pair()) {
        if (call.payoff != Payoff::vanilla && call.payoff != Payoff::asian &&
            call.payoff != Payoff::digital)
            continue;
        CAPTURE(described(call));
        const Settings settings{.paths = 100'000, .confidence = {}};
        const Result bought = price(call, settings);
        const Result sold = price(with(call, &Position::type, OptionType::put), settings);
        if (call.payoff == Payoff::digital) {
            CHECK(bought.price + sold.price == near(std::exp(-0.05), 1e-12));
            continue;
        }
        const bool future = call.model == Model::black76 || call.model == Model::bachelier;
        const double carry = future ? 0 : 0.05 - call.foreign_rate.value_or(0);
        const int dates = call.payoff == Payoff::asian ? 5 : 1;
        double forward = 0;
        for (int date = 1; date <= dates; ++date)
            forward += 100 * std::exp(carry * date / dates) / dates;
        CHECK(bought.price - sold.price ==
              within_errors(4, {.value = std::exp(-0.05) * (forward - 100),
                                .std_error = bought.std_error.value() + sold.std_error.value()}));
    }
}

TEST_CASE("a barrier that is already crossed has knocked the option in or out") {
    Position position = with(exotic(Model::black_scholes, Payoff::barrier), &Position::spot, 85);
    const Result out = price(position, {.greeks = true});
    CHECK(out.price == 0);
    CHECK(out.std_error == 0);
    CHECK(out.greeks.value().delta.value == 0);
    CHECK(mentions(out.warnings, "already knocked out"));

    position.barrier_type = BarrierType::down_in;
    const Result in = price(position, {});
    CHECK(in.price == of_errors(4, 3.213598553, in));
}

TEST_CASE("a barrier's price depends on its monitoring, and not on the steps of a continuous one") {
    Position position = exotic(Model::black_scholes, Payoff::barrier, Monitoring::continuous);
    position.barrier = 95;
    const auto check = [&](std::uint32_t steps, double expected) {
        const Result result = price(with(position, &Position::steps, steps), {.paths = 400'000});
        CHECK(result.price == of_errors(4, expected, result));
    };
    check(1, 5.636258109);
    check(12, 5.636258109);
    position.monitoring = Monitoring::discrete;
    check(252, 6.1959);
    check(12, 7.8309);
}

TEST_CASE("Heston holds where the Feller condition is broken, and where it is Black-Scholes") {
    Position position = exotic(Model::heston, Payoff::vanilla);
    position.xi = 0;
    const Result constant = price(position, {.paths = 400'000});
    CHECK(constant.price == of_errors(4, call_price, constant));

    position.rate = 0;
    position.kappa = 0.5;
    position.xi = 1;
    position.rho = 0.1;
    const Result broken = price(position, {});
    CHECK(broken.price == of_errors(4, 5.531208, broken));
    CHECK(broken.warnings.empty());
    const Result fine =
        price(position, {.paths = 1 << 20, .generator = Generator::sobol, .control_variate = true});
    CHECK(fine.price == of_errors(4, 5.531208, fine, 0.001 * 5.531208));
    CHECK(mentions(fine.warnings, "may leave a bias") == (std::abs(fine.z_score.value()) >= 3));

    position.payoff = Payoff::asian;  // which has no closed form to vouch for it
    position.steps = 2;
    CHECK(mentions(price(position, {.paths = 1 << 21, .generator = Generator::sobol}).warnings,
                   "may leave a bias"));
}

TEST_CASE("under Bachelier, the lookback and the barrier follow the reflection principle") {
    Position lookback = exotic(Model::bachelier, Payoff::lookback, Monitoring::continuous);
    lookback.spot = -30;
    const Result range = price(lookback, {});
    CHECK(range.price ==
          of_errors(4, std::exp(-0.05) * 20 * std::sqrt(2 / std::numbers::pi), range));

    // Struck at its barrier, a down-and-out call is a stopped martingale.
    const Result stopped =
        price(with(exotic(Model::bachelier, Payoff::barrier, Monitoring::continuous),
                   &Position::strike, 90),
              {});
    CHECK(stopped.price == of_errors(4, std::exp(-0.05) * 10, stopped));
}

TEST_CASE("a lognormal digital's gamma has the small error of a likelihood ratio") {
    const Result result = price(exotic(Model::black_scholes, Payoff::digital), {.greeks = true});
    // Its estimator is 1 (Z^2 - 1 - s Z) / (S s)^2, whose deviation is below that without the 1.
    CHECK(result.greeks.value().gamma.std_error.value() < std::sqrt(2 + 0.04) / 400 / 1000);
}

TEST_CASE("a discrete barrier's delta does not jump as the spot comes close to it") {
    Position position =
        with(exotic(Model::black_scholes, Payoff::barrier), &Position::barrier, 100);
    const Settings settings{.paths = 1 << 18, .generator = Generator::sobol, .confidence = {}};
    const auto price_at = [&](double spot) {
        return price(with(position, &Position::spot, spot), settings).price;
    };
    const double slope = (4 * price_at(101.001) - price_at(102.001) - 3 * price_at(100.001)) / 2;
    position.spot = 100.001;
    const Greek delta =
        price(position, with(settings, &Settings::greeks, true)).greeks.value().delta;
    // The one-sided difference has four times the noise.
    CHECK(delta.value ==
          within_errors(4, {.value = slope, .std_error = 4 * delta.std_error.value()}));
}

TEST_CASE("bumped Greeks agree with those of every closed form") {
    int compared = 0;
    for (const Position& position : every_allowed_pair()) {
        CAPTURE(described(position));
        if (!price(position, {.paths = 1}).closed_form) continue;
        const Greeks greeks =
            price(position,
                  {.paths = 100'000, .confidence = {}, .greeks = true, .antithetic = true})
                .greeks.value();
        for (const Greek& greek :
             {greeks.delta, greeks.gamma, greeks.vega, greeks.theta, greeks.rho}) {
            const double exact = greek.closed_form.value();
            CAPTURE(compared++ % 5);
            CHECK(greek.value == within_errors(4.5, {.value = exact,
                                                     .std_error = greek.std_error.value(),
                                                     .rounding = 1e-6}));
            CHECK(greek.std_error.value() < 0.3 * std::max(std::abs(exact), 0.1));
        }
    }
}

}  // namespace
}  // namespace optmc::test
