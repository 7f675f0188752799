// Fitted policies and their dual bounds against published prices, formulas and a recursion.
#include <numbers>
#include <random>

#include "tests/support/early.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

const Settings hedged{.paths = 65'536, .confidence = {}, .control_variate = true};

void check_lower_bound(const Valuation& found, double right, double shortfall) {
    const double noise = 4 * found.std_error.value();
    CHECK(found.price <= right + noise);
    CHECK(found.price >= right * (1 - shortfall) - noise);
}

// As a share of the price.
double gap_of(const Valuation& found) {
    const EarlyExercise& exercise = found.exercise.value();
    return (exercise.upper_bound.value_or(found.price) -
            exercise.lower_bound.value_or(found.price)) /
           found.price;
}

// A Bermudan on a grid of the log price, whose nodes lie to either side of `level`. It calls
// settle(date, price, state, value of waiting by state) for the value on each date.
template <class Settle>
double by_recursion(const Underlying& asset, int dates, int states, double level, Settle settle) {
    constexpr int nodes = 800;
    constexpr double spacing = 0.003;
    const double years = 1.0 / dates;
    const double deviation = asset.vol * std::sqrt(years);
    const double drift = (0.05 - asset.dividend) * years - deviation * deviation / 2;
    const auto log_price = [&](int node) {
        return std::log(level) + (node - nodes / 2.0 + 0.5) * spacing;
    };
    std::vector<std::vector<double>> values(nodes, std::vector<double>(states));
    const auto waiting_at = [&](double from) {
        std::vector<double> means(states);
        for (int node = 0; node < nodes; ++node) {
            const double z = (log_price(node) - from - drift) / deviation;
            if (std::abs(z) > 7) continue;
            const double weight = std::exp(-z * z / 2 - 0.05 * years) * spacing / deviation /
                                  std::sqrt(2 * std::numbers::pi);
            for (int state = 0; state < states; ++state)
                means[state] += weight * values[node][state];
        }
        return means;
    };
    for (int date = dates; date > 0; --date) {
        auto earlier = values;
        for (int node = 0; node < nodes; ++node) {
            const std::vector<double> waiting = waiting_at(log_price(node));
            for (int state = 0; state < states; ++state)
                earlier[node][state] = settle(date, std::exp(log_price(node)), state, waiting);
        }
        values = std::move(earlier);
    }
    return waiting_at(std::log(asset.spot))[0];
}

TEST_CASE("the Bermudan put is within 0.15% of its price, with any draws and in single precision") {
    check_lower_bound(price(bermudan_put, hedged), bermudan_put_price, 0.0015);
    check_lower_bound(price(bermudan_put, {.paths = 65'536, .generator = Generator::sobol}),
                      bermudan_put_price, 0.0015);
    check_lower_bound(
        price(bermudan_put, {.paths = 65'536, .precision = Precision::float32, .antithetic = true}),
        bermudan_put_price, 0.0015);
}

TEST_CASE("an American's stand-in dates are enough by default, and too few draw a warning") {
    check_lower_bound(price(american(bermudan_put), hedged), american_put_price, 0.002);
    const Result coarse = price(with(american(bermudan_put), &Position::steps, 4), hedged);
    CHECK(american_put_price - coarse.price > 0.05);
    CHECK(mentions(coarse.warnings, "stand in for exercise"));
    CHECK(coarse.warnings.size() == 1);
}

TEST_CASE("random Americans on a curve and dividends are at most 0.5% below their formula") {
    std::mt19937 random(16);
    const auto between = [&](double low, double high) {
        return std::uniform_real_distribution(low, high)(random);
    };
    const MarketData market = live_market(1);
    for (int trial = 0; trial < 8; ++trial) {
        CAPTURE(trial);
        Trade trade = live_call();
        trade.position.type = trial % 2 == 0 ? OptionType::put : OptionType::call;
        trade.position.exercise = Exercise::american;
        trade.position.strike = between(75, 125);
        trade.position.maturity = between(0.2, 1);
        trade.position.vol = between(0.15, 0.5);
        trade.position.dividend = between(-0.03, 0.06);
        trade.dividend_model = trial % 4 < 2 ? DividendModel::escrowed : DividendModel::spot;
        const Result found = price(trade, market, with(hedged, &Settings::paths, 16'384));
        check_lower_bound(found, found.closed_form.value(), 0.005);
    }
}

TEST_CASE("a policy that could only fit noise never exercises") {
    const Position call{.spot = 60, .strike = 60, .maturity = 1, .rate = 0, .vol = 0.25};
    const Result plain = price(american(call), hedged);
    CHECK(plain.price == within_errors(4, {5.968586, plain.std_error.value()}));
    CHECK(plain.exercise.value().training_paths == 0);

    // No rule knows that of a basket.
    MarketData market = market_of(2, 0.5);
    market.underlyings[1].dividend = 0;
    Trade basket = bermudan_on(market, Payoff::basket, OptionType::call, 8);
    const Result bermudan = price(basket, market, {.paths = 16'384});
    basket.position.exercise = Exercise::european;
    CHECK(bermudan.exercise.value().probability == 0);
    CHECK(bermudan.price == near(price(basket, market, {.paths = 16'384}).price, 1e-10));
}

// The prices on two and three assets are from a binomial tree, and that on five is the middle of
// Becker, Cheridito and Jentzen's (2019) interval, which reaches 0.018 to either side.
TEST_CASE("the max-calls' bounds hold the published prices, and are under 0.6% apart") {
    for (const auto& [assets, right, doubt] :
         {std::tuple{2, 13.902, 0.001}, {3, 18.69, 0.005}, {5, 26.156, 0.018}}) {
        MarketData market{.correlation = 0};
        for (int i = 0; i < assets; ++i)
            market.underlyings.push_back(
                {.name = std::to_string(i), .spot = 100, .vol = 0.2, .dividend = 0.1});
        CAPTURE(market.underlyings.size());
        Trade trade = bermudan_on(market, Payoff::best_of, OptionType::call, 9);
        trade.position.maturity = 3;
        const Result found = price(trade, market, with(hedged, &Settings::upper_bound, true));
        const EarlyExercise& exercise = found.exercise.value();
        CHECK(found.price - 3 * found.std_error.value() <= right + doubt);
        CHECK(exercise.upper_bound.value() + 3 * exercise.upper_std_error.value() >= right - doubt);
        CHECK(gap_of(found) > 0);
        CHECK(gap_of(found) < 0.006);
        if (assets < 5) continue;
        // So few paths fit fewer regressors.
        const Result rough = price(trade, market, with(hedged, &Settings::training_paths, 8192));
        CHECK(rough.price == within_errors(3, {right, rough.std_error.value(), 0.003 * right}));
    }
}

TEST_CASE("a callable note is redeemed by its own state, and its bounds change sides") {
    const MarketData market = market_of(1, 0);
    const double right = by_recursion(
        market.underlyings[0], 6, 7, 90,
        [](int date, double spot, int missed, const std::vector<double>& waiting) {
            const double coupon = spot >= 90 ? 0.04 * (1 + missed) : 0;
            if (date == 6) return coupon + std::min(1.0, spot / 70);
            return coupon + std::min(1.0, waiting[spot >= 90 ? 0 : std::min(missed + 1, 6)]);
        });
    const Result found = price(on_dates(market, callable_note, 6), market,
                               with(hedged, &Settings::upper_bound, true));
    const EarlyExercise& exercise = found.exercise.value();
    CHECK(found.price == within_errors(4, {right, found.std_error.value(), 2e-4}));
    CHECK(exercise.lower_bound.value() <= right + 4 * exercise.lower_std_error.value());
    CHECK(gap_of(found) < 0.001);
    CHECK_FALSE(exercise.upper_bound);
}

TEST_CASE("with both rights the price is that of the game") {
    const MarketData market = market_of(1, 0);
    const double right = by_recursion(
        market.underlyings[0], 6, 1, 100,
        [](int /*date*/, double spot, int /*state*/, const std::vector<double>& waiting) {
            const double put = std::max(100 - spot, 0.0);
            return std::min(put + 3, std::max(put, waiting[0]));
        });
    const Trade game = on_dates(
        market, "on dates:\n  redeem max(100 - spot, 0) + 3\n  exercise max(100 - spot, 0)", 6);
    const Result found = price(game, market, hedged);
    CHECK(found.price == within_errors(4, {right, found.std_error.value(), 0.003 * right}));
}

// The features of the first three nearly follow from each other.
TEST_CASE(
    "the policies of payoffs with a past, or under other models, are close to their dual bounds") {
    MarketData market = live_market(1);
    market.underlyings[0].cash_dividends.clear();
    const auto bermudan = [&](Payoff payoff, Model model = Model::black_scholes) {
        Trade trade = bermudan_on(market, payoff, OptionType::put, 5);
        trade.position.model = model;
        if (payoff == Payoff::lookback || payoff == Payoff::average_strike)
            trade.position.strike = required;
        if (payoff == Payoff::lookback) trade.position.monitoring = Monitoring::continuous;
        return trade;
    };
    const std::vector book{bermudan(Payoff::asian_geometric), bermudan(Payoff::average_strike),
                           bermudan(Payoff::lookback), bermudan(Payoff::vanilla, Model::heston),
                           bermudan(Payoff::vanilla, Model::merton)};
    const Settings settings = tested({.paths = 8192, .upper_bound = true});
    for (const Valuation& found : engine().batch_trades(book, market, settings).positions) {
        CAPTURE(found.price);
        CHECK(gap_of(found) < 0.005);
        CHECK(found.exercise.value().probability > 0.05);
    }
}

TEST_CASE("a policy's Greeks are within their errors of the formula's") {
    for (const double spot : {36.0, 44.0}) {
        const Position put = with(with(bermudan_put, &Position::steps, 10), &Position::spot, spot);
        const Greeks found =
            price(put, {.paths = 131'072, .confidence = {}, .greeks = true}).greeks.value();
        for (const Greek& greek : {found.delta, found.gamma, found.vega, found.theta, found.rho}) {
            CHECK(greek.value ==
                  within_errors(4, {greek.closed_form.value(), greek.std_error.value()}));
            CHECK(greek.std_error < std::abs(greek.closed_form.value()) / 8);
        }
    }
}

}  // namespace
}  // namespace optmc::test
