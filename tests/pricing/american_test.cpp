// The formulas of early exercise, against known figures and a grid of another kind.
#include <algorithm>
#include <random>

#include "pricing/analytic/closed_form.hpp"
#include "pricing/trades/formula.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

// An option on the first underlying of its own market.
struct EarlyCase {
    Trade trade;
    MarketData market;

    explicit EarlyCase(Position position, std::vector<CashDividend> dividends = {})
        : trade{.position = position, .underlying = "A"},
          market{.underlyings = {{.name = "A", .cash_dividends = std::move(dividends)}}} {
        if (position.exercise == Exercise::european) trade.position.exercise = Exercise::american;
    }

    [[nodiscard]] double price() const {
        return formula_of(trade, MarketIndex(market), false).value().price;
    }
    [[nodiscard]] GreekValues greeks() const {
        return formula_of(trade, MarketIndex(market), true).value().greeks.value();
    }
    [[nodiscard]] ImpliedVol vol_at(double premium) const {
        return implied_vol_of(trade, MarketIndex(market), premium);
    }
};

constexpr Position textbook_put{
    .type = OptionType::put, .spot = 36, .strike = 40, .maturity = 1, .rate = 0.06, .vol = 0.2};

// Every date is a multiple of a twelfth of the maturity, and the curve has one pillar within it.
EarlyCase random_early_case(std::mt19937_64& random) {
    const auto between = [&](double low, double high) {
        return low + (high - low) * static_cast<double>(random() >> 11) * 0x1p-53;
    };
    const double maturity = between(0.5, 2);
    const auto any_date = [&] { return maturity * static_cast<double>(1 + random() % 12) / 12; };
    EarlyCase one({.type = random() % 2 == 0 ? OptionType::call : OptionType::put,
                   .spot = std::round(between(80, 120)),
                   .strike = 100,
                   .maturity = maturity,
                   .vol = between(0.2, 0.35),
                   .dividend = between(-0.06, 0.08)});
    const double rate = between(-0.03, 0.08);
    one.market.curves = {
        {.times = {maturity / 3, maturity}, .rates = {rate, rate + between(-0.02, 0.02)}}};
    for (std::uint64_t i = random() % 3; i > 0; --i)
        one.market.underlyings[0].cash_dividends.push_back({any_date(), between(0, 6)});
    one.trade.dividend_model = random() % 2 == 0 ? DividendModel::spot : DividendModel::escrowed;
    if (random() % 3 == 0) {
        one.trade.position.exercise = Exercise::bermudan;
        one.trade.dates = {maturity / 12, maturity / 4, maturity / 2, maturity * 10 / 12};
    } else if (random() % 3 == 0) {
        one.trade.start = maturity / 4;
    }
    return one;
}

// Crank and Nicolson's scheme on even prices, with Ikonen and Toivanen's splitting for exercise.
class EvenGrid {
public:
    explicit EvenGrid(const EarlyCase& one) : one_(one), terms_(one.trade.position) {
        const double month = terms_.maturity / 12;
        const Curve& curve = one.market.curves[0];
        for (int end = 12; end > 0; --end) {
            const double rate =
                end <= 4 ? curve.rates[0] : (3 * curve.rates[1] - curve.rates[0]) / 2;
            const bool is_open = terms_.exercise == Exercise::american &&
                                 (end - 0.5) * month > one.trade.start.value_or(0);
            const auto is_now = [&](double time) { return std::abs(time - end * month) < 1e-9; };
            if (end == 12 || std::ranges::any_of(one.trade.dates, is_now)) exercise();
            for (const auto& [time, amount] : one.market.underlyings[0].cash_dividends) {
                if (is_now(time)) pay(amount);
            }
            if (is_open) exercise();
            gains_.assign(size, 0);
            for (int i = 0; i < 30; ++i)  // the steps grow, and the first ones damp the kinks
                step(month * (2 * i + 1) / 900, rate, i < 4 ? 1 : 0.5, is_open);
        }
    }

    [[nodiscard]] double price() const { return at(terms_.spot - escrow_); }

private:
    static constexpr std::size_t size = 2000;
    static constexpr double gap = 0.25;

    [[nodiscard]] double at(double price) const {
        const auto i = static_cast<std::size_t>(price / gap);
        const double share = price / gap - static_cast<double>(i);
        return share == 0 ? values_[i] : std::lerp(values_[i], values_[i + 1], share);
    }

    [[nodiscard]] double paid(std::size_t i) const {
        const double gain = static_cast<double>(i) * gap + escrow_ - terms_.strike;
        return terms_.type == OptionType::call ? gain : -gain;
    }

    void exercise() {
        for (std::size_t i = 0; i < size; ++i) values_[i] = std::max(values_[i], paid(i));
    }

    void pay(double amount) {
        if (one_.trade.dividend_model == DividendModel::escrowed) {
            escrow_ += amount;
            return;
        }
        for (std::size_t i = size - 1; i > 0; --i)
            values_[i] = at(std::max(static_cast<double>(i) * gap - amount, 0.0));
    }

    void step(double years, double rate, double implicit, bool is_open) {
        std::vector<double> upper(size);
        std::vector<double> next(size);
        for (std::size_t i = 0; i < size; ++i) {
            const auto x = static_cast<double>(i);
            const bool is_last = i + 1 == size;
            const double spread = is_last ? 0 : terms_.vol * terms_.vol * x * x / 2 * years;
            const double drift = (rate - terms_.dividend) * x / 2 * years;
            const double down = is_last ? -2 * drift : spread - drift;
            const double up = is_last ? 0 : spread + drift;
            const double stay = -down - up - rate * years;
            const std::size_t below = i == 0 ? 0 : i - 1;
            const double change =
                down * values_[below] + stay * values_[i] + up * values_[is_last ? i : i + 1];
            const double pivot = 1 - implicit * (stay + down * upper[below]);
            next[i] = (values_[i] + (1 - implicit) * change + years * gains_[i] +
                       implicit * down * next[below]) /
                      pivot;
            upper[i] = implicit * up / pivot;
        }
        for (std::size_t i = size - 1; i > 0; --i) next[i - 1] += upper[i - 1] * next[i];
        escrow_ *= std::exp((terms_.dividend - rate) * years);
        values_ = next;
        for (std::size_t i = 0; is_open && i < size; ++i) {
            values_[i] = std::max(next[i] - years * gains_[i], paid(i));
            gains_[i] += (values_[i] - next[i]) / years;
        }
    }

    const EarlyCase& one_;
    Position terms_;
    std::vector<double> values_ = std::vector<double>(size);
    std::vector<double> gains_;
    double escrow_ = 0;
};

TEST_CASE("early exercise has its known prices") {
    CHECK(EarlyCase(textbook_put).price() == near(4.48667, 1e-5));
    Position bermudan = with(textbook_put, &Position::exercise, Exercise::bermudan);
    bermudan.steps = 50;
    CHECK(EarlyCase(bermudan).price() == near(4.47781, 2e-6 * 40));

    const Position no_rate{.spot = 60, .strike = 60, .maturity = 1, .rate = 0, .vol = 0.25};
    CHECK(EarlyCase(no_rate).price() == near(5.968586, 1e-6));
    const Position negative{.spot = 100, .strike = 90, .maturity = 2, .rate = -0.03, .vol = 0.15};
    CHECK(EarlyCase(negative).price() == near(11.7947, 2e-5 * 90));

    EarlyCase dividend(
        {.spot = 50, .strike = 48, .maturity = 90 / 365.0, .rate = 0.03, .vol = 0.25},
        {{89 / 365.0, 2}});
    dividend.trade.dividend_model = DividendModel::spot;
    CHECK(dividend.price() == near(3.758128, 2e-5 * 48));

    EarlyCase curve(
        {.type = OptionType::put, .spot = 100, .strike = 100, .maturity = 2, .vol = 0.2});
    curve.market.curves = {{.times = {1, 2}, .rates = {0.01, 0.05}}};
    CHECK(curve.price() == near(8.8955, 2e-5 * 100));
}

TEST_CASE("early exercise on curves and dividends agrees with finite differences") {
    std::mt19937_64 random(1);
    for (int i = 0; i < 40; ++i) {
        CAPTURE(i);
        EarlyCase one = random_early_case(random);
        CHECK(one.price() == near(EvenGrid(one).price(), 2e-5 * 100));
        if (i % 4 != 0) continue;

        // With one rate and no dividends, the integral equation takes over.
        Curve& curve = one.market.curves[0];
        curve.rates[1] = curve.rates[0];
        one.market.underlyings[0].cash_dividends.clear();
        const double expected = EvenGrid(one).price();
        one.trade.position.rate = curve.rates[0];
        CHECK(one.price() == near(expected, 2e-5 * 100));
    }
}

TEST_CASE("the Greeks of early exercise are the slopes of its price") {
    std::mt19937_64 random(2);
    for (int i = 0; i < 20; ++i) {
        CAPTURE(i);
        const EarlyCase one = random_early_case(random);
        const auto slope = [&](double bump, void (*move)(EarlyCase&, double)) {
            EarlyCase up = one;
            EarlyCase down = one;
            move(up, bump);
            move(down, -bump);
            return std::pair{(up.price() - down.price()) / (2 * bump),
                             (up.greeks()[0] - down.greeks()[0]) / (2 * bump)};
        };
        const auto move_spot = [](EarlyCase& moved, double by) { moved.trade.position.spot += by; };
        const auto move_vol = [](EarlyCase& moved, double by) { moved.trade.position.vol += by; };
        const auto move_rates = [](EarlyCase& moved, double by) {
            for (double& rate : moved.market.curves[0].rates) rate += by;
        };
        const auto move_today = [](EarlyCase& moved, double by) {
            moved.trade.position.maturity -= by;
            if (moved.trade.start) *moved.trade.start -= by;
            for (double& date : moved.trade.dates) date -= by;
            for (auto& dividend : moved.market.underlyings[0].cash_dividends) dividend.time -= by;
            auto& [currency, times, rates] = moved.market.curves[0];
            rates[1] = (rates[1] * times[1] - rates[0] * by) / (times[1] - by);
            for (double& time : times) time -= by;
        };
        const auto [delta, gamma, vega, theta, rho] = one.greeks();
        CHECK(delta == near(slope(0.3, move_spot).first, 5e-4));
        CHECK(gamma == near(slope(0.3, move_spot).second, 2e-4));
        CHECK(vega == near(slope(0.004, move_vol).first, 0.05));
        CHECK(theta == near(slope(0.004, move_today).first, 0.03));
        CHECK(rho == near(slope(0.001, move_rates).first, 0.2));
    }
}

TEST_CASE("an option that is never exercised early has Black's Greeks, on any day count") {
    Position call{.spot = 100, .strike = 90, .maturity = 2, .rate = 0.04, .vol = 0.3};
    Position future = with(with(call, &Position::model, Model::black76), &Position::rate, -0.01);
    Position currency = with(call, &Position::model, Model::garman_kohlhagen);
    currency.foreign_rate = -0.02;
    for (const Position& position : {call, future, currency}) {
        EarlyCase one(position);
        one.trade.market_years = 360 / 365.0;
        CHECK(one.price() == near(closed_form_price(position).value(), 1e-11));
        for (std::size_t i = 0; i < 5; ++i)
            CHECK(one.greeks().at(i) == near(closed_form_greeks(position).value().at(i), 1e-6));
    }
}

TEST_CASE("a Bermudan's past dates are gone, and it cannot be exercised today") {
    Position put = with(textbook_put, &Position::exercise, Exercise::bermudan);
    put.spot = 10;
    EarlyCase seasoned(with(put, &Position::steps, 4U));
    seasoned.trade.start = -1;
    CHECK(seasoned.price() == near(40 * std::exp(-0.03) - 10, 1e-6));
    EarlyCase past(put);
    past.trade.dates = {-0.5, 0};
    CHECK(past.price() == near(40 * std::exp(-0.06) - 10, 1e-6));

    EarlyCase american(with(put, &Position::exercise, Exercise::american));
    CHECK(american.price() == 30);
    CHECK(american.greeks() == GreekValues{-1, 0, 0, 0, 0});
    american.trade.start = 0.25;
    CHECK(american.price() == near(40 * std::exp(-0.015) - 10, 1e-6));
}

TEST_CASE("early exercise has its limits at degenerate terms") {
    CHECK(EarlyCase(with(textbook_put, &Position::maturity, 0)).price() == 4);
    CHECK(EarlyCase(with(textbook_put, &Position::strike, 0)).price() == 0);
    const Position free{.spot = 36, .strike = 0, .maturity = 1, .rate = 0.06, .vol = 0.2};
    CHECK(EarlyCase(with(free, &Position::dividend, 0.05)).price() == 36);
    CHECK(EarlyCase(free, {{0.5, 3}}).price() == near(36, 1e-9));

    // With no vol, 100 (exp(-0.05 t) - exp(-0.1 t)) is highest where exp(-0.05 t) is a half.
    Position call{.spot = 100, .strike = 100, .maturity = 20, .rate = 0.1, .dividend = 0.05};
    for (const double vol : {0.0, 1e-9, 1e-4}) {
        call.vol = vol;
        CHECK(EarlyCase(call).price() == near(25, 1e-4));
        CHECK(EarlyCase(call).greeks()[0] == near(0.5, 1e-4));
    }

    // Merton's perpetual put.
    for (const auto& [vol, maturity] : {std::pair{0.2, 100.0}, {0.4, 100.0}, {3.0, 20.0}}) {
        const double power = 2 * 0.06 / (vol * vol);
        const double boundary = 40 * power / (1 + power);
        const Position put =
            with(with(textbook_put, &Position::vol, vol), &Position::maturity, maturity);
        CHECK(EarlyCase(put).price() ==
              near((40 - boundary) * std::pow(boundary / 36, power), 2e-5 * 40));
    }
}

TEST_CASE("an American's implied vol inverts its price, or has a reason") {
    std::mt19937_64 random(3);
    for (int i = 0; i < 20; ++i) {
        const EarlyCase one = random_early_case(random);
        if (one.greeks()[2] < 1) continue;
        CHECK(one.vol_at(one.price()).vol.value_or(0) == near(one.trade.position.vol, 1e-5));
    }
    const EarlyCase put(textbook_put);
    CHECK(put.vol_at(4.48667).vol.value_or(0) == near(0.2, 1e-6));
    CHECK(put.vol_at(4).why_none == "the premium is the exercise value, as at any low vol");
    CHECK(put.vol_at(3.9).why_none == "the premium is below the exercise value");
    CHECK(put.vol_at(40).why_none == "the premium is too high for any likely vol");
}

TEST_CASE("early exercise never gets the European formula") {
    const Position put = with(textbook_put, &Position::exercise, Exercise::american);
    CHECK_FALSE(closed_form_price(put));
    CHECK_FALSE(closed_form_greeks(put));
    CHECK_FALSE(implied_vol(put, 4.5).vol);
    const MarketData none;
    for (const Position& other : {with(put, &Position::payoff, Payoff::digital),
                                  with(put, &Position::model, Model::bachelier)}) {
        CHECK_FALSE(formula_of({.position = other}, MarketIndex(none), false));
        CHECK_FALSE(implied_vol_of({.position = other}, MarketIndex(none), 4.5).vol);
    }
}

}  // namespace
}  // namespace optmc::test
