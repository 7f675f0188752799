// What contracts pay on paths that are small enough to work out by hand, and what they trace to.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "optmc/errors.hpp"
#include "pricing/program/simplify.hpp"
#include "tests/contracts/one_path.hpp"

namespace optmc::test {
namespace {

PathOutcome outcome_of(const std::string& text, const OnePath& path) {
    INFO(text);
    return traced_outcome(Contract(text), path);
}

double value_of(const std::string& expression, double spot = 3) {
    const PathOutcome outcome = outcome_of("on expiry: pay " + expression, yearly({spot}));
    return outcome.fault_line == 0 ? outcome.total() : std::numeric_limits<double>::quiet_NaN();
}

TEST_CASE("operators bind as in Python") {
    CHECK(value_of("1 + 2 * spot") == 7);
    CHECK(value_of("10 - spot - 2") == 5);
    CHECK(value_of("36 / spot / 2 * 4") == 24);
    CHECK(value_of("-spot ** 2") == -9);
    CHECK(value_of("2 ** -2 * spot") == 0.75);
    CHECK(value_of("2 ** 3 ** 2") == 512);
    CHECK(value_of("1 - -+spot") == 4);
    CHECK(value_of("1 + 1 if spot > 5 else 2 + 2") == 4);
    CHECK(value_of("1 if spot > 5 else 2 if spot > 2 else 3") == 2);
    CHECK(value_of("1 if spot > 2 or spot > 5 and spot > 6 else 0") == 1);
    CHECK(value_of("1 if not spot > 5 and spot > 4 else 0") == 0);
    CHECK(value_of("1 if 2 < spot <= 3 != 4 else 0") == 1);
    CHECK(value_of("1 if 2 < spot < 3 else 0") == 0);
    CHECK(value_of("1 if 3 >= spot == 3 else 0") == 1);
}

TEST_CASE("numbers are read to the bit") {
    CHECK(value_of("1.1%") == 0.011);
    CHECK(value_of("5e1%") == 0.5);
    CHECK(value_of(".5 + 2. + 1E+2-1e-0") == 101.5);
}

TEST_CASE("exp, log and powers agree with the standard library's") {
    const auto close_to = [](double x) { return doctest::Approx(x).epsilon(1e-13).scale(0); };
    for (const double x : {1e-9, 0.3, 1.5, 97.0}) {
        CHECK(value_of("exp(spot)", x) == close_to(std::exp(x)));
        CHECK(value_of("log(spot)", x) == close_to(std::log(x)));
        CHECK(value_of("spot ** 1.7", x) == close_to(std::pow(x, 1.7)));
        CHECK(value_of("1.7 ** -spot", x) == close_to(std::pow(1.7, -x)));
    }
    CHECK(value_of("exp(spot)", 0) == 1);
    CHECK(value_of("exp(spot)", -1e9) == 0);
    CHECK(value_of("log(spot)", 1) == 0);
    CHECK(value_of("spot ** 5", -3) == -243);
    CHECK(value_of("spot ** -2", -4) == 0.0625);
    CHECK(value_of("spot ** (2 + count)", -3) == close_to(-27));
    CHECK(value_of("spot ** 0.5", 0) == 0);
    CHECK(value_of("spot ** spot", 0) == 1);
}

TEST_CASE("a contract is read as editors save it") {
    for (const char* text : {
             "\xef\xbb\xbfon expiry:\r\n\tif spot > 1:\r\n\t\tpay 7\r\n",
             "on expiry:\r  if spot > 1:\r    pay 7\r",
             "\n    on expiry :  \n\n# caf\xe9 \u20ac\n      if spot>1 : pay 7 \t\n  ",
             "on expiry:\n\u00a0\u00a0pay\u00a07",
             "on expiry:\n  pay max(  # the larger\n1,\n\n        7,\n  )",
             "state sum = 3\non expiry:\n  sum *= 3\n  sum -= 2\n  pay sum(sum)  # no end",
         }) {
        CHECK(outcome_of(text, yearly({3})).total() == 7);
    }
}

TEST_CASE("a contract lists what it takes from its trade") {
    const Contract contract(
        "terms a, b = 1 / 4\nschedule s\nstate barrier = 1\non s: pay strike + barrier + low");
    std::string listed;
    for (const auto& [name, is_schedule, has_default] : contract.terms()) {
        listed += name + (is_schedule ? " dates" : "") + (has_default ? " default;" : ";");
    }
    CHECK(listed == "a;b default;s dates;strike;");
    CHECK(contract.uses_extremes());
    CHECK(!contract.uses_dates());
    CHECK(!contract.uses_type());
}

TEST_CASE("blocks run in the file's order, and stop ends all that comes after it") {
    const std::string text = R"(
state x = 1
on expiry: pay 1000 * x
on dates:
    x = x + 1
    if spot > 5:
        pay 10
        stop
        y = 5
        pay y
    pay x
on dates: pay 100 * count + time / 10)";
    CHECK(outcome_of(text, yearly({1, 1})).paid == Amounts{2 + 100.1, 2000 + 3 + 200.2});
    const PathOutcome stopped = outcome_of(text, yearly({1, 9, 9, 1}));
    CHECK(stopped.paid == Amounts{2 + 100.1, 10, 0, 0});
    CHECK(stopped.stopped_on == 1);
}

TEST_CASE("lists go by element, whether they are unrolled or looped over") {
    const OnePath path = given(of_assets({{90, 120, 110}, {80, 100, 150}}), {{"w", {1, 2, 3}}});
    const auto check = [&](const std::string& text, const Amounts& paid) {
        INFO(text);
        for (const int most_unrolled : {1, 4}) {
            CHECK(traced_outcome(Contract("terms w\n" + text), path, most_unrolled).paid == paid);
        }
    };
    check("on dates: pay sum(w * spot)", {660, 730});
    check("on dates: pay sum(max(spot - 100, 0))", {30, 50});
    check("on dates: pay sum(w if spot > initial else 0)", {5, 3});
    check("on dates: pay max(spot - min(spot))", {30, 70});
    check("on dates: pay spot[count] + w[count + 1]", {92, 103});
    check("state x = 1\non dates:\n pay sum(x)\n x = x + spot", {3, 323});
    check("state a = 0, b = 0\non dates:\n a = b\n b = spot\non dates: pay max(a)", {0, 120});
    check("on dates:\n x = 1\n if count == 2: x = spot\n pay sum(x)", {3, 330});
    check("on dates:\n x = spot\n x = mean(x, 0)\n x = min(x)\n pay x", {45, 40});
}

TEST_CASE("an index may be outside its list on a date on which no path reads it") {
    const OnePath path = given(yearly({1, 1, 1}), {{"w", {5, 7}}});
    for (const char* block : {
             " if count <= 2: pay w[count]",
             " pay w[count] if spot > 0 and not count > 2 else 0",
             " if count > 2 or w[count] < 0: stop\n pay w[count]",
             " pay w[count]\n if count == 2: stop",
         }) {
        CHECK(outcome_of(std::string("terms w\non dates:\n") + block, path).paid ==
              Amounts{5, 7, 0});
    }
}

TEST_CASE("what has no finite value is a fault") {
    for (const char* expression :
         {"1 / (spot - 3)", "log(spot - 3)", "log(-spot)", "sqrt(-spot)", "exp(300 * spot)",
          "(-spot) ** 0.5", "(spot - 3) ** -1", "(spot - 3) ** -0.5", "(-2) ** spot",
          "spot ** 900.5", "spot * 1e100", "spot * 1e308 - spot * 1e308"}) {
        CAPTURE(expression);
        CHECK(std::isnan(value_of(expression)));
    }
}

TEST_CASE("a NaN cannot hide in a comparison, a minimum or a divisor") {
    for (const char* use : {"max(x, 0)", "max(0, x)", "min(x)", "1 if x > 0 else 2", "1 / x",
                            "1 if 0 != x else 2", "exp(x)", "0.5 ** x", "x ** 0.5"}) {
        const PathOutcome outcome = outcome_of(
            std::string("state x = 0\non dates: x = spot * 1e308 * 0\non expiry: pay ") + use,
            yearly({3}));
        CAPTURE(use);
        CHECK(outcome.fault_line == 3);
        CHECK(outcome.total() == 0);
    }
}

TEST_CASE("only a branch that is taken, on a path that goes on, can have a fault") {
    CHECK(value_of("log(-spot) if spot < 0 else 1") == 1);
    CHECK(value_of("1 / 0 if spot < 0 else 1") == 1);
    CHECK(value_of("2 if spot < 0 and log(-spot) > 0 else 1") == 1);
    CHECK(value_of("1 if spot > 0 or log(-spot) > 0 else 2") == 1);
    CHECK(value_of("2 if spot < 0 < log(-spot) else 1") == 1);
    const OnePath path = yearly({3, 0});
    CHECK(outcome_of("on dates:\n if spot == 0: pay 1 / (count - 1)", path).fault_line == 0);
    CHECK(outcome_of("on dates:\n if spot == 3: pay 1 / (count - 1)", path).fault_line == 2);
    CHECK(outcome_of("on dates:\n pay 1 / spot\n stop", path).fault_line == 0);
    const OnePath assets = of_assets({{101, 100, 104, 100, 100}});
    CHECK(outcome_of("on dates: pay sum(1 / (spot - 100) if spot > 100 else 0)", assets).total() ==
          1.25);
}

TEST_CASE("a path reports its first fault, and pays nothing after it") {
    const PathOutcome outcome =
        outcome_of("on dates:\n x = sqrt(spot)\n pay 1\n pay 1 / spot", yearly({4, 0, -1, 1}));
    CHECK(outcome.fault_line == 4);
    CHECK(outcome.paid == Amounts{1.25, 1, 0, 0});
}

TEST_CASE("in single precision, a number that a float cannot hold is a fault") {
    OnePath path = yearly({100});
    path.inputs.single_precision = true;
    CHECK(outcome_of("on dates: pay min(exp(spot), 1)", path).fault_line == 1);
    CHECK(outcome_of("on dates: pay log(spot * 1e-50)", path).fault_line == 1);
    CHECK_THROWS_AS(outcome_of("terms a\non dates: pay a", given(path, {{"a", {1e50}}})),
                    InputError);
}

// The arithmetic and the tests in the first block of the program.
std::vector<Op> operations_of_first_block(const Contract& contract, const OnePath& path) {
    const std::vector<Instruction> code = new_program(recorded(contract, path).trace)->code;
    const auto block = std::ranges::find(code, Op::when, &Instruction::op);
    std::vector<Op> operations;
    for (auto one = block; one != code.begin() + block->end; ++one) {
        if (one->op >= Op::add && gives_value(one->op)) operations.push_back(one->op);
    }
    return operations;
}

TEST_CASE("a block traces to no check that its text does not need") {
    const OnePath path = given(yearly({1, 2, 3}), {{"strike", {1}}});
    const auto operations = [&](const std::string& statements) {
        return operations_of_first_block(
            Contract("state x = 0, n = 0\non dates:\n" + statements + "\non expiry: pay x"), path);
    };
    CHECK(operations_of_first_block(built_in_contract(Payoff::asian).value(), path) ==
          std::vector{Op::add});
    CHECK(operations(" x += spot\n n += 1") == std::vector{Op::add});
    CHECK(operations(" x = max(x, spot / initial)") == std::vector{Op::divide, Op::max});
    CHECK(operations(" x += spot / count") == std::vector{Op::divide, Op::add});
    CHECK(operations(" x += spot ** 2") == std::vector{Op::multiply, Op::add});
}

TEST_CASE("counting the dates for the expiry to read leaves all the runs of a block alike") {
    const auto reads_clock = [](const std::string& statements) {
        const Contract contract("state n = 0\non dates:\n" + statements + "\non expiry: pay n");
        return blocks_of(contract)[0].reads_clock;
    };
    CHECK(!reads_clock(" n = count"));
    CHECK(!reads_clock(" n = n + 1"));
    CHECK(!reads_clock(" n = n + spot"));
    CHECK(reads_clock(" n = n + count"));
    CHECK(reads_clock(" n = n * 2"));
    CHECK(reads_clock(" n = count\n n += 1"));
    CHECK(reads_clock(" n += 1\n x = time"));
    CHECK(reads_clock(" n += 1\non dates: pay n"));
}

TEST_CASE("a program is as long for a thousand assets as for five") {
    const auto length = [](std::size_t assets) {
        const OnePath path = given(of_assets({Amounts(assets, 1)}),
                                   {{"coupon", {1}}, {"coupon_level", {1}}, {"knock_in", {1}}});
        return recorded(built_in_contract(Payoff::autocallable).value(), path).trace.code.size();
    };
    CHECK(length(1000) == length(5));
}

TEST_CASE("with its terms as literals, a contract reads only the prices that they leave") {
    const Contract contract = built_in_contract(Payoff::barrier).value();
    const ContractInputs inputs{
        .terms = {{"strike", {1}}, {"barrier", {2}}, {"up", {1}}, {"knocks_in", {0}}},
        .initial = {1},
        .as_literals = true};
    Recorder recorder;
    std::string seen;
    const auto noting = [&](const char* name) {
        return [&, name](int /*asset*/) {
            seen += name;
            return recorder.draw();
        };
    };
    ContractTracer tracer(contract, inputs, recorder, {});
    CHECK(!tracer.has_cliffs());
    tracer.run(0, {noting("spot "), noting("low "), noting("high "), 1, 1});
    CHECK(seen == "high spot ");
    CHECK(tracer.has_cliffs());
}

}  // namespace
}  // namespace optmc::test
