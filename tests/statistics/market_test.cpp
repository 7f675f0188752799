// Trades on curves, dividends and smiles, against formulas that are written out here.
#include <numbers>

#include "tests/support/markets.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

const Settings by_sobol{.paths = 1 << 17, .generator = Generator::sobol};

void check_price(const Result& result, double expected, double allowance = 1e-6) {
    CHECK(result.price == within_errors(4.5, {expected, result.std_error.value(), allowance}));
}

double black_call(double forward, double strike, double variance) {
    const auto below = [](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; };
    const double d = std::log(forward / strike) / std::sqrt(variance) + std::sqrt(variance) / 2;
    return forward * below(d) - strike * below(d - std::sqrt(variance));
}

// A call for a year on the first asset of live_market, after its inputs have moved.
struct CallByHand {
    double strike = 100;
    double spot = 100;
    double vol = 0.25;
    double rate_shift = 0;
    double today = 0;

    [[nodiscard]] double discount(double time) const {
        return std::exp(-(0.01 + rate_shift) * (time - today) - 0.08 * std::max(time - 0.5, 0.0));
    }
    [[nodiscard]] double forward() const {
        return (spot - 2 * discount(0.3) - 3 * discount(0.8)) / discount(1);
    }
    [[nodiscard]] double price() const {
        return discount(1) * black_call(forward(), strike, vol * vol * (1 - today));
    }
    [[nodiscard]] double as_forward() const { return discount(1) * (forward() - strike); }
    [[nodiscard]] double as_future() const { return forward() - strike; }

    // Delta, gamma, vega, theta and rho.
    [[nodiscard]] std::array<double, 5> greeks(double (CallByHand::*value)() const) const {
        const auto at = [&](double CallByHand::*input, double by) {
            return (with(*this, input, this->*input + by).*value)();
        };
        const auto slope = [&](double CallByHand::*input) {
            return (at(input, 1e-5) - at(input, -1e-5)) / 2e-5;
        };
        const double bend =
            at(&CallByHand::spot, 0.01) + at(&CallByHand::spot, -0.01) - 2 * (this->*value)();
        return {slope(&CallByHand::spot), bend / 1e-4, slope(&CallByHand::vol),
                slope(&CallByHand::today), slope(&CallByHand::rate_shift)};
    }
};

std::array<Greek, 5> five_greeks(const Result& result) {
    const Greeks& all = result.greeks.value();
    return {all.delta, all.gamma, all.vega, all.theta, all.rho};
}

TEST_CASE("a call on a curve with dividends has its formula's price and Greeks, walked or not") {
    const MarketData market = live_market(1);
    const CallByHand exact;
    const std::array<double, 5> expected = exact.greeks(&CallByHand::price);
    for (const Trade& trade : {live_call(), with(live_call(), &Trade::substeps, 2U)}) {
        const Result result = price(trade, market, with(by_sobol, &Settings::greeks, true));
        check_price(result, exact.price());
        CHECK(result.closed_form.value() == near(exact.price(), 1e-12));
        for (std::size_t i = 0; i < expected.size(); ++i) {
            const Greek greek = five_greeks(result).at(i);
            CHECK(greek.closed_form.value() == near(expected.at(i), 1e-6));
            CHECK(greek.value == within_errors(4.5, {expected.at(i), greek.std_error.value()}));
        }
    }
}

TEST_CASE("a forward and a future are valued exactly") {
    for (const auto& [type, value] : {std::pair{LinearType::forward, &CallByHand::as_forward},
                                      std::pair{LinearType::future, &CallByHand::as_future}}) {
        const Result result =
            price(with(live_call(), &Trade::linear_type, type), live_market(1), {.greeks = true});
        CHECK(result.price == near((CallByHand{}.*value)(), 1e-12));
        for (std::size_t i = 0; i < 5; ++i)
            CHECK(five_greeks(result).at(i).value == near(CallByHand{}.greeks(value).at(i), 1e-6));
    }
}

TEST_CASE("a currency's forward and theta follow both of its curves") {
    MarketData market = live_market(1);
    market.curves[0].currency = "USD";
    market.curves.push_back({"EUR", {0.25, 2}, {0.06, 0.025}});
    Trade trade = live_call();
    trade.position.model = Model::garman_kohlhagen;
    trade.currency = "USD";
    trade.foreign_currency = "EUR";
    const auto by_hand = [](double today) {
        const double rate = 0.05 - 0.01 * today;
        const double foreign = 0.06 * (0.25 - today) + 0.02 * 0.75;
        return std::exp(-rate) *
               black_call(100 * std::exp(rate - foreign), 100, 0.0625 * (1 - today));
    };
    for (const Trade& each : {trade, with(trade, &Trade::substeps, 1U)}) {
        const Result result = price(each, market, with(by_sobol, &Settings::greeks, true));
        check_price(result, by_hand(0));
        const Greek theta = result.greeks.value().theta;
        CHECK(theta.value == within_errors(4.5, {(by_hand(1e-5) - by_hand(-1e-5)) / 2e-5,
                                                 theta.std_error.value()}));
    }
}

TEST_CASE(
    "every model of a stock keeps to the forward on each date, under each model of dividends") {
    const MarketData market = live_market(1);
    const CallByHand exact;
    const double on_ex_date = 100 - 2 * exact.discount(0.3);
    for (const Model model :
         {Model::black_scholes, Model::heston, Model::merton, Model::local_vol}) {
        Trade trade = trade_on(market, "on dates:\n  pay spot", model);
        trade.position.rate = required;
        trade.dates = {0.3, 1};
        for (const DividendModel dividends : {DividendModel::escrowed, DividendModel::spot}) {
            if (model != Model::local_vol) trade.dividend_model = dividends;
            const Settings settings{.paths = 1 << 15,
                                    .generator = Generator::sobol,
                                    .control_variate = dividends == DividendModel::spot};
            check_price(price(trade, market, settings),
                        on_ex_date + exact.forward() * exact.discount(1));
        }
    }
}

TEST_CASE("a price that drops stops at 0, and its control variate keeps its mean") {
    const MarketData market{.underlyings = {{.name = "1", .cash_dividends = {{0.5, 80}}}}};
    Trade trade = live_call();
    trade.position = {.spot = 100, .strike = 0, .maturity = 1, .rate = 0, .vol = 0.6};
    trade.dividend_model = DividendModel::spot;
    for (const bool controlled : {false, true})
        check_price(price(trade, market, {.paths = 200'000, .control_variate = controlled}),
                    black_call(100, 80, 0.18));
}

TEST_CASE("a barrier that escrowed dividends hold up is the barrier of the rest of the price") {
    // With no carry, and a dividend on the last day, the dividend is a constant part of the price.
    const MarketData market{.underlyings = {{.name = "1", .cash_dividends = {{1, 10}}}}};
    Trade trade = live_barrier(BarrierType::up_out, 140, Monitoring::continuous);
    trade.position.rate = 0;
    Position rest = trade.position;
    rest.spot = 90;
    rest.barrier = 130;
    check_price(price(trade, market, {.paths = 400'000}),
                price(rest, {.paths = 2}).closed_form.value());
}

TEST_CASE("a continuous barrier on a curve does not depend on its steps") {
    const MarketData market{.underlyings = {{.name = "1"}},
                            .curves = {{.times = {0.5, 1}, .rates = {-0.2, 0.05}}}};
    const Trade trade = live_barrier(BarrierType::down_out, 88, Monitoring::continuous);
    const Result fine = price(with(trade, &Trade::substeps, 16U), market, by_sobol);
    check_price(price(trade, market, by_sobol), fine.price, 4.5 * fine.std_error.value());
}

TEST_CASE("an option that starts later is struck at that day's price") {
    MarketData market = live_market(1);
    market.underlyings[0] = {.name = "1", .spot = 100, .vol = 0.2};
    Trade trade = trade_on(
        market, "state strike_price = initial\non expiry:\n  pay max(spot - strike_price, 0)");
    trade.position.rate = required;
    trade.start = 0.5;
    check_price(price(trade, market, by_sobol),
                std::exp(-0.045) * black_call(100 * std::exp(0.045), 100, 0.02));

    Trade lookback = live_call(Payoff::lookback);
    lookback.position.monitoring = Monitoring::continuous;
    lookback.start = 0.5;
    Position from_start = lookback.position;
    from_start.maturity = 0.5;
    from_start.rate = 0.09;
    check_price(price(lookback, market, by_sobol),
                price(from_start, {.paths = 2}).closed_form.value());
}

TEST_CASE("another day count changes the years of a vol, and not the curve or the dividends") {
    Trade trade = live_call();
    trade.market_years = 360.0 / 365;
    trade.position.maturity = 365.0 / 360;
    const double expected = CallByHand{.vol = 0.25 * std::sqrt(365.0 / 360)}.price();
    CHECK(price(trade, live_market(1), {.paths = 2}).closed_form.value() == near(expected, 1e-12));
    check_price(price(with(trade, &Trade::substeps, 1U), live_market(1), by_sobol), expected);
}

TEST_CASE("local vol reprices its quotes to 0.1 vol points, with cash dividends too") {
    const MarketData market = live_market(1);
    for (const int place : {-4, -2, 0, 2, 4}) {
        Trade trade = under_local_vol(live_call());
        const double strike = trade.position.strike = 100 * std::exp(0.1 * place);
        trade.position.type = place < 0 ? OptionType::put : OptionType::call;
        const CallByHand exact{.strike = strike, .vol = quoted_vol(1, strike)};
        const double vega = exact.greeks(&CallByHand::price)[2];
        check_price(price(trade, market, by_sobol),
                    exact.price() - (place < 0 ? exact.as_forward() : 0), 0.001 * vega);
    }
}

TEST_CASE("under local vol a quoted option has Black's Greeks at its quote") {
    const CallByHand exact{.vol = quoted_vol(1, 100)};
    const std::array<double, 5> expected = exact.greeks(&CallByHand::price);
    const Result result = price(under_local_vol(live_call()), live_market(1),
                                with(by_sobol, &Settings::greeks, true));
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const Greek greek = five_greeks(result).at(i);
        CAPTURE(i);
        CHECK(greek.value == within_errors(4.5, {expected.at(i), greek.std_error.value()}));
        CHECK(greek.std_error.value() < 0.05 * std::abs(expected.at(i)));
    }
}

}  // namespace
}  // namespace optmc::test
