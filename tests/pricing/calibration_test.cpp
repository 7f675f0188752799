// Heston's calibration, on quotes made by the closed form of a position.
#include "pricing/smile/calibration.hpp"

#include "pricing/analytic/closed_form.hpp"
#include "pricing/analytic/implied.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

template <class Parameters>
Position heston_option(const Parameters& model, double spot, double time, double strike) {
    Position option{.spot = spot, .strike = strike, .maturity = time, .rate = 0.03};
    option.type = strike > spot ? OptionType::call : OptionType::put;
    option.model = Model::heston;
    option.v0 = model.v0;
    option.kappa = model.kappa;
    option.theta = model.theta;
    option.xi = model.xi;
    option.rho = model.rho;
    return option;
}

double black_vol_of(const Position& option) {
    const double premium = closed_form_price(option).value_or(0);
    return implied_vol(with(option, &Position::model, Model::black_scholes), premium)
        .vol.value_or(0);
}

TEST_CASE("calibration recovers the model that made the quotes, with a dividend escrowed") {
    const Forwards forwards{.spot = 100, .rate = Rates{0.03}, .dividends = {{0.4, 2}}};
    for (const Position& model :
         {Position{.v0 = 0.034, .kappa = 1.83, .theta = 0.0541, .xi = 0.54, .rho = -0.66},
          Position{.v0 = 0.09, .kappa = 4, .theta = 0.03, .xi = 1.2, .rho = -0.85},
          Position{.v0 = 0.01, .kappa = 0.4, .theta = 0.02, .xi = 0.15, .rho = 0.3}}) {
        std::vector<VolQuote> quotes;
        for (const double time : {0.1, 0.5, 1.0, 3.0}) {
            const double spot = time > 0.4 ? 100 - 2 * std::exp(-0.03 * 0.4) : 100;
            for (const double z : {-2.5, -1.0, 0.0, 0.7, 1.5}) {
                const double strike = 100 * std::exp(z * std::sqrt(model.v0 * time));
                quotes.push_back(
                    {time, strike, black_vol_of(heston_option(model, spot, time, strike))});
            }
        }
        const HestonFit fit = calibrate_heston(VolSurface{quotes}, forwards);
        CHECK(fit.converged);
        CHECK(fit.max_error < 1e-6);
        CHECK(fit.v0 == near(model.v0, 1e-6));
        CHECK(fit.kappa == near(model.kappa, 1e-4));
        CHECK(fit.theta == near(model.theta, 1e-6));
        CHECK(fit.xi == near(model.xi, 1e-4));
        CHECK(fit.rho == near(model.rho, 1e-4));
    }
}

TEST_CASE("quotes that Heston cannot fit give a valid model, and its true errors") {
    const Forwards forwards{.spot = 100, .rate = Rates{0.03}};
    const std::vector<VolQuote> frown{{-0.1, 100, 0.2}, {0.5, 80, 0.2},  {0.5, 100, 0.4},
                                      {0.5, 120, 0.2},  {0.5, 900, 0.2}, {2, 100, 0.15}};
    const HestonFit fit = calibrate_heston(VolSurface{frown}, forwards);
    REQUIRE(fit.quotes.size() == 4);  // one has expired, and one is worth nothing
    double worst = 0;
    for (const auto& [quote, fitted] : fit.quotes) {
        const Position option = heston_option(fit, 100, quote.time, quote.strike);
        CHECK_NOTHROW(validate(option));
        CHECK(fitted == near(black_vol_of(option), 1e-6));
        worst = std::max(worst, std::abs(fitted - quote.vol));
    }
    CHECK(worst > 0.03);
    CHECK(fit.max_error == near(worst, 1e-12));

    const VolSurface expired({frown[0]});
    CHECK(
        mentions(message_of<InputError>([&] { calibrate_heston(expired, forwards); }), "expired"));
}

}  // namespace
}  // namespace optmc::test
