// Sobol, antithetic paths and control variates: their errors are honest, and small.
#include "tests/support/backend.hpp"
#include "tests/support/exotics.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

// With 1,000 seeds, 95% gives 950 +- 6.9.
void check_coverage(const Position& position, double exact, Settings settings) {
    settings.paths = 4096;
    settings.confidence = {};
    int covered = 0;
    for (settings.seed = 0; settings.seed < 1000; ++settings.seed) {
        const Interval interval = price(position, settings).price_interval.value();
        covered += interval.low <= exact && exact <= interval.high ? 1 : 0;
    }
    MESSAGE(described(position), " covered ", covered);
    CHECK(covered == within_errors(4, {.value = 950, .std_error = 6.9}));
}

TEST_CASE("each method's price interval covers about 95% of the time") {
    const ReferenceRow asian = path_rows().at(8);
    const ReferenceRow barrier = path_rows().at(24);
    for (const ReferenceRow& row : {asian, barrier}) {
        for (const bool control : {false, true}) {
            CAPTURE(control);
            check_coverage(row.position(), row["ref_price"], {.control_variate = control});
            check_coverage(row.position(), row["ref_price"],
                           {.antithetic = true, .control_variate = control});
            check_coverage(row.position(), row["ref_price"],
                           {.generator = Generator::sobol, .control_variate = control});
        }
    }
    check_coverage(written_call, call_price, {.generator = Generator::sobol});
}

TEST_CASE("a control that matches nearly every path does not reach a target by missing the rest") {
    const Position deep = with(written_call, &Position::strike, 50);
    for (std::uint64_t seed = 0; seed < 40; ++seed) {
        const Result result = price(
            deep, {.seed = seed, .confidence = {}, .control_variate = true, .target_error = 1e-4});
        CHECK(result.price ==
              within_errors(4, {.value = 52.438862, .std_error = result.std_error.value()}));
    }
}

TEST_CASE("an antithetic error comes from pairs") {
    const Result result = price(written_call, {.antithetic = true});
    CHECK(result.std_error.value() == near(0.010398, 0.00005));
    CHECK(result.payoff.stdev.value() == near(call_stdev, 0.07));
}

TEST_CASE("Sobol seeds give different results in 64 dimensions, each with an error") {
    const Position position = with(written_call, &Position::steps, 64);
    const Settings settings{.paths = 65'536, .generator = Generator::sobol};
    const Result one = price(position, with(settings, &Settings::seed, 7));
    const Result other = price(position, with(settings, &Settings::seed, 1234));
    CHECK(one.price != other.price);
    for (const Result& result : {one, other}) {
        CHECK(result.price ==
              within_errors(4, {.value = call_price, .std_error = result.std_error.value()}));
        CHECK(result.std_error.value() < call_stdev / 256 / 20);
    }
}

TEST_CASE("every control variate leaves the price where it was, and lowers its error") {
    for (const Position& position : every_allowed_pair()) {
        CAPTURE(described(position));
        const Result plain = price(position, {.paths = 50'000, .confidence = {}});
        const Result controlled =
            price(position, {.paths = 50'000, .confidence = {}, .control_variate = true});
        CHECK(controlled.price ==
              within_errors(4, {.value = plain.price, .std_error = plain.std_error.value()}));
        CHECK(controlled.std_error.value() < 0.8 * plain.std_error.value());
    }
}

TEST_CASE("Sobol with the control prices a daily Asian to 1e-4 within 2^19 paths") {
    const Position asian = with(exotic(Model::black_scholes, Payoff::asian), &Position::steps, 252);
    const Result result = price(asian, {.paths = 1 << 19,
                                        .generator = Generator::sobol,
                                        .confidence = {},
                                        .control_variate = true,
                                        .target_error = 1e-4});
    MESSAGE(result.paths);
    CHECK(result.complete);
}

}  // namespace
}  // namespace optmc::test
