// What the built-in contracts pay on paths that are small enough to work out by hand.
#include <doctest/doctest.h>

#include "optmc/names.hpp"
#include "tests/contracts/one_path.hpp"

namespace optmc::test {
namespace {

TEST_CASE("every payoff has a text, which begins with a line that says what it pays") {
    for (std::size_t payoff = 0; payoff + 1 < names<Payoff>.size(); ++payoff) {
        const Contract contract = built_in_contract(static_cast<Payoff>(payoff)).value();
        CHECK(contract.name() == names<Payoff>.at(payoff));
        CHECK(contract.text().starts_with("# "));
        CHECK(contract.text().at(contract.text().find('\n') - 1) == '.');
    }
    CHECK(!built_in_contract(Payoff::contract));
}

Amounts paid_by(Payoff payoff, const OnePath& path) {
    return traced_outcome(built_in_contract(payoff).value(), path).paid;
}

TEST_CASE("an autocallable remembers missed coupons, calls early and knocks in at expiry") {
    const auto paid = [](const std::vector<Amounts>& prices) {
        return paid_by(Payoff::autocallable,
                       given(of_assets(prices),
                             {{"coupon", {0.125}}, {"coupon_level", {0.8}}, {"knock_in", {0.6}}}));
    };
    CHECK(paid({{70, 120}, {90, 79}, {80, 99}, {100, 101}, {1, 1}}) ==
          Amounts{0, 0, 0.375, 1.125, 0});
    CHECK(paid({{90, 120}, {60, 200}}) == Amounts{0.125, 1});
    CHECK(paid({{90, 120}, {200, 50}}) == Amounts{0.125, 0.5});
}

TEST_CASE("a tarf leverages its losses, and cuts its last gain to the target") {
    const std::map<std::string, Amounts> terms{{"strike", {100}}, {"target", {10}}};
    CHECK(paid_by(Payoff::tarf, given(yearly({104, 97, 109, 50}), terms)) == Amounts{4, -6, 6, 0});
    CHECK(paid_by(Payoff::tarf, given(yearly({104, 90, 150}), terms, -1)) == Amounts{-8, 10, 0});
}

TEST_CASE("a cliquet holds each return between its floor and its cap") {
    const auto paid = [](const Amounts& prices) {
        const std::map<std::string, Amounts> terms{
            {"local_floor", {-0.25}}, {"local_cap", {0.5}}, {"global_floor", {0.125}}};
        return paid_by(Payoff::cliquet, given(yearly(prices), terms)).back();
    };
    CHECK(paid({200, 100, 125}) == 0.5 - 0.25 + 0.25);
    CHECK(paid({50, 50}) == 0.125);
}

TEST_CASE("a double barrier looks at the dates, and a price on a barrier has reached it") {
    const auto paid = [](const Amounts& prices) {
        const std::map<std::string, Amounts> terms{
            {"strike", {100}}, {"lower_barrier", {80}}, {"upper_barrier", {120}}};
        return paid_by(Payoff::double_barrier, given(yearly(prices), terms)).back();
    };
    CHECK(paid({81, 119, 110}) == 10);
    CHECK(paid({80, 119, 110}) == 0);
    CHECK(paid({81, 119, 120}) == 0);
}

}  // namespace
}  // namespace optmc::test
