// Implied vols, against the closed forms that use the system's erfc.
#include "pricing/analytic/implied.hpp"

#include <numbers>
#include <random>

#include "pricing/analytic/closed_form.hpp"
#include "pricing/analytic/implied_total_vol.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

TEST_CASE("the normal tail over its density is right to its last digits") {
    for (int i = -200; i < 3500; ++i) {
        const double z = i * 0.0101 + 0.02;
        const long double x = z / std::numbers::sqrt2_v<long double>;
        const auto exact = static_cast<double>(std::erfc(x) * std::exp(x * x) *
                                               std::sqrt(std::numbers::pi_v<long double> / 2));
        CHECK(analytic::tail_over_density(z) == near(exact, 1e-15 * exact));
    }
}

TEST_CASE("a textbook premium gives its vol") {
    const Position call = with(written_call, &Position::vol, required);
    CHECK(implied_vol(call, call_price).vol.value_or(0) == near(0.2, 1e-10));
}

TEST_CASE("an implied vol inverts the closed form, or there is none") {
    std::mt19937_64 random(7);
    const auto between = [&](double low, double high) {
        return low + (high - low) * static_cast<double>(random() >> 11) * 0x1p-53;
    };
    const std::array models{Model::black_scholes, Model::garman_kohlhagen, Model::black76,
                            Model::bachelier};
    for (std::size_t i = 0; i < 20'000; ++i) {
        Position position{.spot = 100,
                          .maturity = std::exp(between(-7, 3)),
                          .rate = between(-0.02, 0.1),
                          .vol = std::exp(between(-4, 1))};
        position.model = models[i % 4];
        position.type = i % 8 < 4 ? OptionType::call : OptionType::put;
        if (position.model == Model::black_scholes) position.dividend = 0.02;
        if (position.model == Model::garman_kohlhagen) position.foreign_rate = 0.04;
        const double total_vol = position.vol * std::sqrt(position.maturity);
        const double z = i % 25 == 0 ? 0 : between(-9, 9);
        const double forward = 100 * std::exp(carry_of(position) * position.maturity);
        position.strike = forward * std::exp(z * total_vol);
        if (position.model == Model::bachelier) {
            position.strike = 100 * (1 + z * total_vol);
            position.vol *= 100;
        }
        CAPTURE(i);
        const ImpliedVol found = implied_vol(position, closed_form_price(position).value_or(-1));
        const bool is_out = (z > 0) == (position.type == OptionType::call);
        const double scale = std::max(position.vol, 1.0);
        if (total_vol < 3 && (is_out || std::abs(z) < 3)) {
            CHECK(found.vol.value_or(0) == near(position.vol, 1e-10 * scale));
        } else if (found.vol) {
            // The closed form's own rounding may be a few times what the cut at 1e-8 allows for.
            CHECK(*found.vol == near(position.vol, 1e-7 * scale));
        } else {
            CHECK(!found.why_none.empty());
        }
    }
}

TEST_CASE("Black's formula is inverted where its price would underflow") {
    for (const double distance : {0.0, 1e-6, 0.3, 5.0, 80.0}) {
        for (const double total_vol : {1e-4, 0.007, 0.2, 3.0, 9.0}) {
            const double log_price = analytic::log_black_price(distance, total_vol);
            CHECK(analytic::black_total_vol(distance, log_price) ==
                  near(total_vol, 1e-10 * total_vol));
        }
    }
}

TEST_CASE("a premium that has no vol says why") {
    const auto why = [](const Position& position, double premium) {
        const ImpliedVol found = implied_vol(position, premium);
        return found.vol ? std::string{"a vol"} : std::string{found.why_none};
    };
    CHECK(mentions(why(written_call, 4), "below the intrinsic value"));
    CHECK(mentions(why(written_call, 100), "not below the value of the asset"));
    CHECK(mentions(why(written_call, -1), "negative"));
    CHECK(mentions(why(written_call, required), "not a finite number"));
    const Position put = with(written_call, &Position::type, OptionType::put);
    CHECK(mentions(why(put, 0), "no time value"));
    CHECK(mentions(why(put, 96), "not below the discounted strike"));
    CHECK(mentions(why(with(put, &Position::maturity, 0), 1), "no time left"));
    CHECK(mentions(why(with(put, &Position::strike, 0), 1), "not above 0"));
    CHECK(mentions(why(with(put, &Position::payoff, Payoff::digital), 0.4), "only a vanilla"));
    CHECK(mentions(why(with(put, &Position::model, Model::heston), 5), "the model"));
    const Position deep{.spot = 100, .strike = 20, .maturity = 1, .rate = 0};
    CHECK(mentions(why(deep, 80 + 1e-12), "too near its bound"));
}

}  // namespace
}  // namespace optmc::test
