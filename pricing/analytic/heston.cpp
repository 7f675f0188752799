// Heston's model by Lewis's Fourier integral, as a correction to Black's price at the same
// variance. A vanilla is within about 1e-13 of sqrt(spot strike), so a price below that is not
// resolved.
#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>

#include "pricing/analytic/black.hpp"
#include "pricing/analytic/formulas.hpp"
#include "pricing/analytic/quadrature.hpp"

namespace optmc::analytic {
namespace {

using Complex = std::complex<double>;
using namespace std::complex_literals;

// (1 - exp(-z)) / z and log(1 + z) / z, accurate near 0.
Complex mean_decay(Complex z) {
    if (std::norm(z) > 0.25) return (1.0 - std::exp(-z)) / z;
    return z == 0.0 ? 1 : std::exp(-z / 2.0) * std::sinh(z / 2.0) / (z / 2.0);
}

Complex relative_log1p(Complex z) {
    if (z == 0.0) return 1;
    const Complex log1p{std::log1p(2 * z.real() + std::norm(z)) / 2, std::arg(1.0 + z)};
    return log1p / z;
}

// log E[(S_T / forward)^(1/2 + iu)]. In this form the logarithm stays on its principal branch, and
// nothing is divided by xi.
Complex log_transform(const Position& position, Complex u) {
    const double xi = position.xi;
    const double t = position.maturity;
    const Complex q = u * u + 0.25;
    const Complex beta = position.kappa - position.rho * xi * (0.5 + 1i * u);
    const Complex d = std::sqrt(beta * beta + xi * xi * q);
    const Complex root = -q / (beta + d);  // (beta - d) / xi^2
    const Complex y = t * mean_decay(d * t);
    const Complex bend = xi * xi * root * y / 2.0;
    return position.kappa * position.theta * root * (t - y * relative_log1p(bend)) -
           position.v0 * q * y / (2.0 * (1.0 + bend));
}

// For large u the integrand oscillates and may barely decay. Tilting the ray of integration turns
// the oscillation into decay, and crosses no pole. A tilt against the sign of the log-moneyness x
// makes the integrand grow at first.
double tilt_of_ray(const Position& position, double x, double variance) {
    const double inflow = position.v0 + position.kappa * position.theta * position.maturity;
    const double spin = x - position.rho * inflow / position.xi;
    if (spin * x < 0 && x * x > 50 * variance) return 0;
    return std::copysign(std::numbers::pi / 12, spin);
}

}  // namespace

double mean_total_variance(const Position& position) {
    const double share_of_v0 = mean_decay(position.kappa * position.maturity).real();
    return position.maturity *
           (position.v0 * share_of_v0 + position.theta * std::max(0.0, 1 - share_of_v0));
}

Complex heston_transform(const Position& position, double u) {
    return std::exp(log_transform(position, u));
}

std::optional<double> heston_price(const Position& position) {
    const bool is_digital = position.payoff == Payoff::digital;
    const double variance = mean_total_variance(position);
    ForwardTerms terms = forward_terms(position);
    terms.total_vol = std::sqrt(variance);
    const double black = is_digital ? digital_price(terms) : black_price(terms);
    const double total_xi = position.xi * position.maturity;
    if (variance == 0 || terms.cash == 0 || total_xi <= 1e-20 * terms.total_vol) return black;

    const double x = std::log(terms.asset / terms.cash);
    if (std::abs(x) > 20) return std::nullopt;  // the integral's error is magnified by exp(|x| / 2)
    const Complex ray = std::polar(1.0, tilt_of_ray(position, x, variance));
    const auto integrand = [&](double t) {
        const Complex u = t * ray;
        const Complex q = u * u + 0.25;
        const Complex heston = std::exp(1i * u * x + log_transform(position, u));
        const Complex lognormal = std::exp(1i * u * x - variance * q / 2.0);
        const Complex payoff = ray / (is_digital ? 0.5 + 1i * u : q);
        return Sample{
            .value = (payoff * (heston - lognormal)).real(),
            .envelope = std::sqrt(std::norm(payoff) * (std::norm(heston) + std::norm(lognormal)))};
    };
    const double scale = 4 / (terms.total_vol + std::abs(x) + total_xi);
    const auto integral = integral_to_infinity(integrand, scale, 1e-13);
    if (!integral) return std::nullopt;

    const double correction = std::exp(x / 2) * *integral / std::numbers::pi;
    if (is_digital) {
        return std::clamp(black + terms.sign * terms.discount * correction, 0.0, terms.discount);
    }
    const double intrinsic = std::max(0.0, terms.sign * (terms.asset - terms.cash));
    return std::max(intrinsic, black - terms.cash * correction);
}

}  // namespace optmc::analytic
