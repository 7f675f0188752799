// The full digest changes with every simulated figure, and with nothing else.
#include "engine/results/digests.hpp"

#include "engine/results/valuation.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

void add_places(std::vector<double*>& places, PayoffStatistics& statistics, Tail& tail) {
    places.insert(places.end(), {&statistics.min, &statistics.max, &statistics.mean,
                                 &statistics.stdev.value(), &tail.var, &tail.es});
}

void add_error_places(std::vector<double*>& places, Tail& tail) {
    places.insert(places.end(), {&tail.var_interval.value().low, &tail.var_interval.value().high,
                                 &tail.es_std_error.value()});
}

// Moves each figure by its last bit in turn, and counts those that `hash` does not notice.
int unnoticed(const std::vector<double*>& places, const std::function<std::uint64_t()>& hash) {
    const std::uint64_t before = hash();
    int count = 0;
    for (double* place : places) {
        const double value = std::exchange(*place, std::nextafter(*place, infinity));
        count += hash() == before ? 1 : 0;
        *place = value;
    }
    return count;
}

TEST_CASE("a price's full digest covers every simulated figure, and no closed form") {
    Result result = price(written_call, {.paths = 5000, .confidence = {0.9, 0.5}, .greeks = true});
    const std::uint64_t as_returned = result.full_digest;
    const auto hash = [&] {
        set_digests(result);
        return result.full_digest;
    };
    CHECK(hash() == as_returned);

    std::vector<double*> simulated{&result.price,
                                   &result.std_error.value(),
                                   &result.price_interval.value().low,
                                   &result.price_interval.value().high,
                                   &result.loss.min,
                                   &result.loss.max,
                                   &result.loss.mean};
    std::vector<double*> from_libm{&result.closed_form.value(), &result.z_score.value()};
    for (Tail& tail : result.tails) {
        add_places(simulated, result.payoff, tail);
        add_error_places(simulated, tail);
    }
    for (const auto member : each_greek) {
        Greek& greek = result.greeks.value().*member;
        simulated.insert(simulated.end(), {&greek.value, &greek.std_error.value()});
        from_libm.push_back(&greek.closed_form.value());
    }
    CHECK(unnoticed(simulated, hash) == 0);
    CHECK(unnoticed(from_libm, hash) == 7);
}

TEST_CASE("a control variate changes the price and the full digest, but not the digest") {
    const Position walked = with(written_call, &Position::payoff, Payoff::digital);
    const Result plain = price(walked, {.paths = 5000, .confidence = {}});
    const Result controlled =
        price(walked, {.paths = 5000, .confidence = {}, .control_variate = true});
    CHECK(controlled.price != plain.price);
    CHECK(controlled.digest == plain.digest);
    CHECK(controlled.full_digest != plain.full_digest);
}

TEST_CASE("risk's full digest covers the contributions and scenarios, in any order of rows") {
    std::vector<BookEntry> book{{"", "A", written_call},
                                {"", "A", with(written_call, &Position::quantity, 3)},
                                {"", "B", Stock{.spot = 40}}};
    const RiskRequest request{.moves = Factors{{{"A", 0.2, 0}, {"B", 0.3, 0}}, {1, 0.5, 0.5, 1}}};
    const Settings settings = tested({.paths = 5000, .confidence = {0.9, 0.99}});
    RiskResult result = engine().risk(book, request, settings);
    const RiskPlan plan(book, request);
    const auto hash = [&] { return full_digest_of(result, plan); };
    CHECK(hash() == result.full_digest);

    std::vector<double*> simulated{&result.value};
    const auto add_all = [&](std::vector<double>& values) {
        REQUIRE_FALSE(values.empty());
        for (double& value : values) simulated.push_back(&value);
    };
    add_all(result.position_values);
    for (RiskTail& tail : result.tails) {
        add_error_places(simulated, tail);
        add_all(tail.contributions);
        add_all(tail.underlying_contributions);
    }
    for (Scenario& scenario : result.worst) {
        simulated.push_back(&scenario.loss);
        add_all(scenario.moves);
    }
    CHECK(unnoticed(simulated, hash) == 0);

    std::ranges::reverse(book);
    CHECK(engine().risk(book, request, settings).full_digest == result.full_digest);
    CHECK(engine().risk(book, request, with(settings, &Settings::seed, 2)).full_digest !=
          result.full_digest);
}

}  // namespace
}  // namespace optmc::test
