// An option that expires within risk's horizon settles at its own expiry, on the scenario's path.
#include <map>
#include <numeric>
#include <random>

#include "pricing/risk/expiries.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

// A call struck at 0, with no rate: it pays the price on its expiry.
BookEntry delivery(const std::string& name, double trading_days, double quantity = 1) {
    return {"", name,
            Position{.spot = 100,
                     .strike = 0,
                     .maturity = trading_days / 252,
                     .rate = 0,
                     .vol = 0.2,
                     .quantity = quantity}};
}

TEST_CASE("a written call has no risk once it has expired, and one day's the day before") {
    Position calls{.spot = 468.1,
                   .strike = 475,
                   .maturity = 0,
                   .rate = 0.04,
                   .vol = 0.24,
                   .quantity = -400,
                   .multiplier = 100};
    const auto tail = [&] {
        const std::vector<BookEntry> book{{"", "A", calls}};
        return engine()
            .risk(book, {.moves = Factors{{{"A", 0.24}}}, .horizon_days = 10},
                  tested({.paths = 400'000, .confidence = {0.99}}))
            .tails.at(0);
    };
    CHECK(tail().var == 0);
    CHECK(tail().es == 0);
    calls.strike = 400;
    CHECK(tail().es == 0);

    calls.strike = 475;
    calls.maturity = 1.0 / 365;
    CHECK(tail().var == within_errors(4, {.value = 263'209, .std_error = 1430}));
}

TEST_CASE("prices at any expiries have the means and covariances of correlated Brownian paths") {
    constexpr std::size_t names = 11;  // two bands
    constexpr double correlation = 0.7;
    constexpr double drift = 0.3;
    const auto vol_of = [](std::size_t name) { return 0.1 + 0.03 * static_cast<double>(name); };
    Factors factors{.correlations = std::vector<double>(names * names, correlation)};
    for (std::size_t i = 0; i < names; ++i) {
        factors.factors.push_back({{static_cast<char>('A' + i)}, vol_of(i), drift});
        factors.correlations[i * names + i] = 1;
    }
    std::mt19937_64 random(3);
    for (int trial = 0; trial < 6; ++trial) {
        std::vector<BookEntry> book;
        for (std::size_t i = 0; i < names + 8; ++i) {
            book.push_back(delivery(factors.factors[i % names].underlying,
                                    static_cast<double>(random() % 25) / 2, i % 2 == 0 ? 1 : -1));
        }
        const auto years = [&](std::size_t i) {
            return std::min(std::get<Position>(book[i].terms).maturity, 10.0 / 252);
        };
        const auto holding = [&](std::size_t i) { return i % 2 == 0 ? 100.0 : -100.0; };
        double mean = 0;
        double variance = 0;
        for (std::size_t i = 0; i < book.size(); ++i) {
            mean -= holding(i) * std::expm1(drift * years(i));
            for (std::size_t j = 0; j < book.size(); ++j) {
                const double rate = (i % names == j % names ? 1 : correlation) * vol_of(i % names) *
                                    vol_of(j % names);
                variance += holding(i) * holding(j) * std::exp(drift * (years(i) + years(j))) *
                            std::expm1(rate * std::min(years(i), years(j)));
            }
        }
        const RiskResult result =
            engine().risk(book, {.moves = factors, .horizon_days = 10}, tested({.paths = 20'000}));
        const double stdev = std::sqrt(variance);
        CHECK(result.loss.mean == within_errors(4, {.value = mean, .std_error = stdev / 141}));
        CHECK(result.loss.stdev.value() ==
              within_errors(4, {.value = stdev, .std_error = stdev / 200}));
        const std::vector<double>& shares = result.tails[0].underlying_contributions;
        CHECK(std::reduce(shares.begin(), shares.end()) == near(result.tails[0].es, 1e-7));
    }
}

TEST_CASE("in a replayed history an option settles at the close of its expiry's day") {
    const History history{.underlyings = {"B", "A"},
                          .closes = {1, 100, 1, 110, 1, 99, 1, 104.5, 1, 88}};
    const auto losses_at = [&](double trading_days) {
        std::vector<double> losses;
        const auto keep = [&](std::uint64_t /*first*/, std::span<const double> some) {
            losses.assign(some.begin(), some.end());
        };
        const std::vector book{delivery("A", trading_days)};
        engine().risk(book, {.moves = history, .horizon_days = 3, .on_scenarios = keep},
                      tested({}));
        return losses;
    };
    const std::map<double, Pair<double>> expected{
        {0, {0, 0}}, {0.69, {-10, 10}}, {1.0006, {-10, 10}}, {1.38, {1, 5}}, {2.5, {-4.5, 20}}};
    for (const auto& [days, right] : expected) {
        const std::vector<double> losses = losses_at(days);
        REQUIRE(losses.size() == 2);
        CHECK(losses[0] == near(right.first, 1e-12));
        CHECK(losses[1] == near(right.second, 1e-12));
    }
}

TEST_CASE("expiries too many for memory are put off a little, and the plan says how far") {
    Moves moves;
    moves.underlyings.assign(5000, {.name = 0, .deviation = 1, .highest = 8});
    moves.bands.assign(625, {.drifts = {}, .first_weight = 0, .normals = 1});
    moves.normals = 1;
    std::vector<Expiry> expiries;
    for (int i = 1; i < 400; ++i) expiries.push_back({.underlying = i, .share = i / 400.0});
    const ExpiryRows found = add_expiries(moves, expiries, 10);
    CHECK(found.grain == 0.02);
    CHECK(moves.normals == 50);
    for (std::size_t i = 0; i < expiries.size(); ++i) {
        const double late = std::pow(moves.row(found.rows[i]).deviation, 2) - expiries[i].share;
        CHECK((late > -1e-12 && late < found.grain));
    }
}

}  // namespace
}  // namespace optmc::test
