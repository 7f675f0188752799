// Seeded random contracts against the naive evaluator, and damaged ones against the parser.
#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "optmc/errors.hpp"
#include "optmc/names.hpp"
#include "pricing/text/display.hpp"
#include "tests/contracts/one_path.hpp"
#include "tests/support/random_contracts.hpp"

namespace optmc::test {
namespace {

OnePath with_random_prices(OnePath path, std::uint64_t seed) {
    std::mt19937_64 random(seed);
    std::vector<double> prices = path.today;
    for (PathDate& date : path.dates) {
        for (double& price : prices) price *= 0.85 + static_cast<double>(random() % 3001) / 1e4;
        date.spot = prices;
    }
    return path;
}

// The two differ by the rounding of exp, log and powers.
void check_agreement(const PathOutcome& traced, const PathOutcome& naive) {
    CHECK(traced.fault_line == naive.fault_line);
    CHECK(traced.stopped_on == naive.stopped_on);
    for (std::size_t date = 0; date < naive.paid.size(); ++date) {
        CHECK(traced.paid[date] == doctest::Approx(naive.paid[date]).epsilon(1e-10));
    }
}

TEST_CASE("a random contract's program pays and stops as the naive evaluator does") {
    int stopped = 0;
    constexpr int contracts = 400;
    for (std::uint64_t seed = 0; seed < contracts; ++seed) {
        const auto [trade, market] = random_trade(seed);
        const Contract& contract = trade.contract.value();
        INFO(contract.name(), "\n", contract.text());
        OnePath path = with_random_prices(path_of(trade, market), seed);
        const PathOutcome naive = naive_outcome(contract, path);
        REQUIRE(naive.fault_line == 0);
        stopped += naive.stopped_on >= 0 ? 1 : 0;
        check_agreement(traced_outcome(contract, path), naive);
        path.inputs.as_literals = true;
        check_agreement(traced_outcome(contract, path, 1), naive);
    }
    CHECK(stopped > contracts / 5);
    CHECK(stopped < contracts * 4 / 5);
}

TEST_CASE("a random contract fails on the line on which the naive evaluator first fails") {
    int failed = 0;
    constexpr int contracts = 400;
    for (std::uint64_t seed = 0; seed < contracts; ++seed) {
        const auto [trade, market] = random_trade(seed, true);
        const Contract& contract = trade.contract.value();
        INFO(contract.name(), "\n", contract.text());
        const OnePath path = with_random_prices(path_of(trade, market), seed);
        const PathOutcome naive = naive_outcome(contract, path);
        failed += naive.fault_line > 0 ? 1 : 0;
        try {
            check_agreement(traced_outcome(contract, path), naive);
        } catch (const InputError& error) {
            CHECK(error.diagnostic().code == "contract-fault");
            CHECK(naive.fault_line > 0);
        }
    }
    CHECK(failed > contracts / 10);
}

TEST_CASE("a random contract's program does not depend on its terms or its dates") {
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        const auto [trade, market] = random_trade(seed);
        const Contract& contract = trade.contract.value();
        INFO(contract.name(), "\n", contract.text());
        const OnePath path = path_of(trade, market);
        OnePath other = path;
        other.inputs.sign = -path.inputs.sign;
        other.inputs.terms["a"] = {0.321};
        other.inputs.terms["b"] = {0};
        other.inputs.terms["strike"] = {1};
        other.dates = {path.dates.back()};
        CHECK(recorded(contract, path).trace == recorded(contract, other).trace);
    }
}

std::string damaged(std::string text, std::mt19937_64& random) {
    const std::vector<std::string> pieces{
        " ",    "\t",   "\n",     "\r",    "\n    ", "(",     ")",        "[",    "]",     ":",
        ",",    "=",    "==",     "**",    "-",      "%",     "#",        "0",    "1e308", ".",
        " if ", "else", " not ",  " and ", "pay ",   "stop",  "state ",   "on ",  "spot",  "count",
        "low",  "min(", "levels", "[0]",   "/ 0",    "\x1b[", "\xe2\x80", "\xff", "\u2028"};
    for (std::size_t left = 1 + random() % 2; left > 0 && !text.empty(); --left) {
        const std::size_t place = random() % text.size();
        const std::size_t length = random() % 12;
        switch (random() % 5) {
            case 0: text.erase(place, length); break;
            case 1: text.insert(place, text.substr(random() % text.size(), length)); break;
            case 2: text[place] = static_cast<char>(random()); break;
            case 3: text.insert(place, pieces[random() % pieces.size()]); break;
            default: text.replace(place, length / 2, pieces[random() % pieces.size()]);
        }
    }
    return text;
}

// A message has its problem, the line and the caret, and nothing that could control a terminal.
bool is_well_formed(const Diagnostic& error) {
    std::string text = error.message.text;
    const auto breaks = std::erase(text, '\n');
    return breaks == 2 && printable(text) == text && text.ends_with('^') && error.line > 0 &&
           !error.code.empty() && error.file == "damaged";
}

TEST_CASE("a damaged contract is refused with an InputError, or else pays finite amounts") {
    std::mt19937_64 random(1);
    int accepted = 0;
    for (std::uint64_t seed = 0; seed < 100; ++seed) {
        const auto [trade, market] = random_trade(seed, true);
        const OnePath path = with_random_prices(path_of(trade, market), seed);
        const auto payoff = static_cast<Payoff>(seed % (names<Payoff>.size() - 1));
        for (int attempt = 0; attempt < 60; ++attempt) {
            const auto whole = attempt % 3 == 0 ? built_in_contract(payoff) : trade.contract;
            const std::string text = damaged(whole.value().text(), random);
            INFO(printable(text));
            try {
                const PathOutcome outcome = traced_outcome(Contract(text, "damaged"), path);
                CHECK(std::isfinite(outcome.total()));
                ++accepted;
            } catch (const InputError& error) {
                CHECK(is_well_formed(error.diagnostic()));
            }
        }
    }
    CHECK(accepted > 200);
}

}  // namespace
}  // namespace optmc::test
