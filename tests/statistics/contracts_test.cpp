// The built-in contracts against formulas, and against the payoffs that are written in C++.
#include <cmath>

#include "pricing/analytic/closed_form.hpp"
#include "pricing/analytic/normal.hpp"
#include "pricing/payoffs/barrier.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/exotics.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test::contract_prices {
namespace {

using analytic::normal_cdf;
using Terms = std::map<std::string, std::vector<double>>;

constexpr double years = 1.5;
constexpr double rate = 0.04;
constexpr double correlation = 0.4;

const MarketData& market() {
    static const MarketData data{
        .underlyings = {{.name = "A", .spot = 100, .vol = 0.25, .dividend = 0.01},
                        {.name = "B", .spot = 95, .vol = 0.35, .dividend = 0.03}},
        .correlation = correlation};
    return data;
}

const Underlying& first() {
    return market().underlyings[0];
}

double discount(double time = years) {
    return std::exp(-rate * time);
}

double prepaid(const Underlying& asset) {
    return asset.spot * std::exp(-asset.dividend * years);
}

// An option on A, by its closed form.
double formula(Payoff payoff, OptionType type, double strike, double maturity = years) {
    Position position{.type = type,
                      .spot = first().spot,
                      .strike = strike,
                      .maturity = maturity,
                      .rate = rate,
                      .vol = first().vol,
                      .dividend = first().dividend,
                      .payoff = payoff};
    if (payoff == Payoff::lookback) position.monitoring = Monitoring::continuous;
    return closed_form_price(position).value();
}

double call(double strike, double maturity = years) {
    return formula(Payoff::vanilla, OptionType::call, strike, maturity);
}

double put(double strike, double maturity = years) {
    return formula(Payoff::vanilla, OptionType::put, strike, maturity);
}

double pays_above(double strike) {
    return formula(Payoff::digital, OptionType::call, strike);
}

void check_price(Position position, double expected, Terms terms = {},
                 std::vector<std::string> underlyings = {"A"}) {
    CAPTURE(name_of(position.payoff));
    position.maturity = years;
    position.rate = rate;
    const Trade trade{
        .position = position, .terms = std::move(terms), .underlyings = std::move(underlyings)};
    const Result result =
        engine().price_trade(trade, market(), tested({.paths = 400'000, .confidence = {}}));
    CHECK(result.price == within_errors(4, {expected, result.std_error.value()}));
}

void check_as_contract(const Position& position) {
    INFO(described(position), " ", name_of(position.type));
    Trade trade{.position = position, .contract = built_in_contract(position.payoff)};
    trade.position.payoff = Payoff::contract;
    if (position.barrier_type) {
        trade.terms = {{"up", {Barrier::is_up(position) ? 1.0 : 0.0}},
                       {"knocks_in", {Barrier::knocks_in(position) ? 1.0 : 0.0}}};
        trade.position.barrier_type.reset();
    }
    const Result text =
        engine().price_trade(trade, {}, tested({.paths = 40'000, .confidence = {}}));
    const Result own = price(position, {.paths = 40'000, .seed = 2, .confidence = {}});
    const double error = text.std_error.value();
    CHECK(text.price == within_errors(4.5, {own.price, std::hypot(error, own.std_error.value())}));
    if (own.closed_form) CHECK(text.price == within_errors(4.5, {*own.closed_form, error}));
}

TEST_CASE("each payoff that is written in C++ agrees with its text, under every model") {
    for (Position position : every_allowed_pair()) {
        if (is_contract(position.payoff)) continue;
        for (const OptionType type : {OptionType::call, OptionType::put}) {
            position.type = type;
            check_as_contract(position);
        }
    }
}

TEST_CASE("a barrier's text agrees with the payoff for each type of barrier") {
    for (const Monitoring monitoring : {Monitoring::continuous, Monitoring::discrete}) {
        Position position = exotic(Model::black_scholes, Payoff::barrier, monitoring);
        for (const auto type : {BarrierType::up_in, BarrierType::up_out, BarrierType::down_in}) {
            position.barrier_type = type;
            position.barrier = Barrier::is_up(position) ? 125 : 90;
            check_as_contract(position);
        }
    }
}

// The chance that two standard normals with the correlation rho are below a and b.
double both_below(double a, double b, double rho) {
    constexpr int parts = 20'000;
    const double width = (a + 9) / parts;
    double chance = 0;
    for (int part = 0; part < parts; ++part) {
        const double x = a - (part + 0.5) * width;
        chance +=
            analytic::normal_density(x) * normal_cdf((b - rho * x) / std::sqrt(1 - rho * rho));
    }
    return chance * width;
}

TEST_CASE("options on two assets match the formulas of Margrabe and Stulz") {
    const Underlying& a = first();
    const Underlying& b = market().underlyings[1];
    const double root = std::sqrt(years);
    const double vol = std::sqrt(a.vol * a.vol + b.vol * b.vol - 2 * correlation * a.vol * b.vol);
    const double d = std::log(prepaid(a) / prepaid(b)) / (vol * root) + vol * root / 2;
    const double exchange = prepaid(a) * normal_cdf(d) - prepaid(b) * normal_cdf(d - vol * root);
    check_price({.strike = 0, .payoff = Payoff::spread}, exchange, {}, {"A", "B"});

    constexpr double strike = 90;
    const auto d1 = [&](const Underlying& x) {
        return std::log(prepaid(x) / (strike * discount())) / (x.vol * root) + x.vol * root / 2;
    };
    const double on_worst =
        prepaid(a) * both_below(d1(a), -d, (correlation * b.vol - a.vol) / vol) +
        prepaid(b) * both_below(d1(b), d - vol * root, (correlation * a.vol - b.vol) / vol) -
        strike * discount() * both_below(d1(a) - a.vol * root, d1(b) - b.vol * root, correlation);
    const double on_b =
        prepaid(b) * normal_cdf(d1(b)) - strike * discount() * normal_cdf(d1(b) - b.vol * root);
    check_price({.strike = strike, .payoff = Payoff::worst_of}, on_worst, {}, {"A", "B"});
    check_price({.strike = strike, .payoff = Payoff::best_of}, call(strike) + on_b - on_worst, {},
                {"A", "B"});
    check_price({.type = OptionType::put, .strike = strike, .payoff = Payoff::worst_of},
                on_worst - (prepaid(a) - exchange) + strike * discount(), {}, {"A", "B"});

    check_price({.strike = 0, .payoff = Payoff::basket}, exchange, {{"weights", {1, -1}}},
                {"A", "B"});
    check_price({.strike = 0, .payoff = Payoff::basket}, (prepaid(a) + prepaid(b)) / 2, {},
                {"A", "B"});
}

TEST_CASE("a one-touch matches the reflection principle") {
    const double variance = first().vol * first().vol * years;
    const double drift = (rate - first().dividend) * years - variance / 2;
    for (const double barrier : {120.0, 85.0}) {
        const double level = std::log(barrier / first().spot);
        const double scale = std::copysign(std::sqrt(variance), level);
        const double chance =
            normal_cdf((drift - level) / scale) +
            std::exp(2 * drift * level / variance) * normal_cdf((-drift - level) / scale);
        check_price({.type = level > 0 ? OptionType::call : OptionType::put,
                     .payoff = Payoff::one_touch,
                     .barrier = barrier,
                     .monitoring = Monitoring::continuous},
                    discount() * chance);
    }
}

TEST_CASE("a fixed lookback in the money is the opposite floating one and a forward") {
    const auto lookback = [](OptionType type, double strike) {
        return Position{.type = type,
                        .strike = strike,
                        .payoff = Payoff::lookback_fixed,
                        .monitoring = Monitoring::continuous};
    };
    const auto floating = [](OptionType type) { return formula(Payoff::lookback, type, required); };
    check_price(lookback(OptionType::call, 95),
                floating(OptionType::put) + prepaid(first()) - 95 * discount());
    check_price(lookback(OptionType::put, 105),
                floating(OptionType::call) - prepaid(first()) + 105 * discount());
}

TEST_CASE("an average strike over two dates is half of an option that starts at the first") {
    check_price({.payoff = Payoff::average_strike, .steps = 2},
                std::exp(-first().dividend * years / 2) * call(100, years / 2) / 2);
}

TEST_CASE("with one date, a double barrier and an autocallable are sums of European options") {
    check_price({.strike = 90, .payoff = Payoff::double_barrier, .steps = 1},
                call(95) + 5 * pays_above(95) - call(130) - 40 * pays_above(130),
                {{"lower_barrier", {95}}, {"upper_barrier", {130}}});
    const double lost = (put(70) + 30 * (discount() - pays_above(70))) / 100;
    check_price({.payoff = Payoff::autocallable, .steps = 1},
                discount() + 0.1 * pays_above(85) - lost,
                {{"coupon", {0.1}}, {"coupon_level", {0.85}}, {"knock_in", {0.7}}});
}

TEST_CASE("a cliquet that never meets its global floor is a sum of call spreads") {
    const double period = years / 6;
    const double each = -0.05 + (call(95, period) - call(110, period)) / 100 / discount(period);
    check_price({.payoff = Payoff::cliquet, .steps = 6}, 6 * each * discount(),
                {{"local_floor", {-0.05}}, {"local_cap", {0.1}}, {"global_floor", {-1}}});
}

TEST_CASE("a variance swap pays the mean square of a normal") {
    const double variance = first().vol * first().vol;
    const double drift = rate - first().dividend - variance / 2;
    check_price({.payoff = Payoff::variance_swap, .steps = 18},
                (variance + drift * drift / 12 - 0.04) * discount(),
                {{"vol_strike", {0.2}}, {"periods_per_year", {12}}});
}

TEST_CASE("a tarf whose target is out of reach is a strip of calls and written puts") {
    double strip = 0;
    for (const double time : {0.5, 1.0, 1.5}) strip += call(98, time) - 2 * put(98, time);
    check_price({.strike = 98, .payoff = Payoff::tarf, .steps = 3}, strip, {{"target", {1e6}}});
}

}  // namespace
}  // namespace optmc::test::contract_prices
