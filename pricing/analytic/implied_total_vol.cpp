// With s the total vol, h = distance / s and t = s / 2, Black's price over sqrt(F K) is
//
//     n(h) exp(-t^2 / 2) (R(h - t) - R(h + t)),   where R(z) = P(Z > z) / n(z)
//
// (Jaeckel, "Let's be rational", 2015). The factor before the bracket is the vega. Bachelier's
// price is the limit of a small t.
#include "pricing/analytic/implied_total_vol.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc::analytic {
namespace {

constexpr double root_two_pi = std::numbers::sqrt2 / std::numbers::inv_sqrtpi;
constexpr double log_root_two_pi = 0.91893853320467274178;

// R is tabulated from -2 to 16, as a Taylor series at every eighth.
constexpr double first_tabulated = -2;
constexpr double last_tabulated = 16;
constexpr std::size_t table_rows = 145;
constexpr std::size_t table_terms = 12;

constexpr double asymptotic_ratio(double z) {
    const double small = 1 / (z * z);
    double series = 1;
    for (int odd = 23; odd > 0; odd -= 2) series = 1 - odd * small * series;
    return series / z;
}

// R' = z R - 1 gives each series, and each series gives R an eighth lower: the stable direction.
constexpr auto ratio_series = [] {
    std::array<std::array<double, table_terms>, table_rows> table{};
    double ratio = asymptotic_ratio(last_tabulated);
    for (std::size_t row = table_rows; row-- > 0;) {
        const double z = first_tabulated + static_cast<double>(row) / 8;
        std::array<double, 2 * table_terms> terms{ratio, z * ratio - 1};
        for (std::size_t n = 2; n < terms.size(); ++n)
            terms[n] = (z * terms[n - 1] + terms[n - 2]) / static_cast<double>(n);
        std::copy_n(terms.begin(), table_terms, table[row].begin());
        ratio = 0;
        for (std::size_t n = terms.size(); n-- > 0;) ratio = terms[n] - ratio / 8;
    }
    return table;
}();

// R(h - t) - R(h + t). For a small t the two cancel, and the odd derivatives of R serve instead.
double price_over_vega(double h, double t) {
    if (t > 0.004 || h > 100) return tail_over_density(h - t) - tail_over_density(h + t);
    const double r0 = tail_over_density(h);
    const double r1 = h * r0 - 1;
    const double r2 = h * r1 + r0;
    const double r3 = h * r2 + 2 * r1;
    const double r5 = h * (h * r3 + 3 * r2) + 4 * r3;
    return -2 * t * (r1 + t * t * (r3 / 6 + t * t * r5 / 120));
}

// Above half of its bound, a price is better known by its gap to that bound.
enum class Matched { black_price, black_gap, bachelier_price };

// Householder's method of order four on the logarithm, kept between `low` and `high`.
double solve_total_vol(Matched matched, double distance, double log_target, double s, double low,
                       double high) {
    const double lognormal = matched == Matched::bachelier_price ? 0 : 1;
    for (int round = 0; round < 100; ++round) {
        const double per_s = 1 / s;
        const double h = distance * per_s;
        const double t = lognormal * s / 2;
        double ratio = 0;  // of what is matched, to its derivative in s
        if (matched == Matched::black_price) {
            ratio = price_over_vega(h, t);
        } else if (matched == Matched::black_gap) {
            ratio = -tail_over_density(t - h) - tail_over_density(t + h);
        } else {
            ratio = s * (1 - h * tail_over_density(h));
        }
        const double excess =
            ln(std::abs(ratio)) - (h * h + t * t) / 2 - log_root_two_pi - log_target;
        const double newton = -excess * ratio;
        (newton > 0 ? low : high) = s;

        // The second and third derivatives of the logarithm, over the first.
        const double slope = 1 / ratio;
        const double second = h * h * per_s - t / 2 - slope;
        const double third = second * (second - slope) - 3 * h * h * per_s * per_s - lognormal / 4;
        const bool is_far = h > 100;  // where those two are lost to rounding
        const double step = is_far ? newton
                                   : newton * (1 + second * newton / 2) /
                                         (1 + newton * (second + third * newton / 6));
        if (std::abs(newton) < (is_far ? 1e-8 : 1e-4) * s) return s + step;
        s += step;
        if (!(s > low && s < high)) s = std::min((low + high) / 2, low > 0 ? 2 * low : high);
    }
    return s;
}

// Bachelier's total vol to about 15%, which is also near Black's unless that is large.
double rough_total_vol(double distance, double log_price) {
    const auto [mantissa, power] = split_power(distance);
    const double log_distance = power * std::numbers::ln2 + 2 * (mantissa - 1) / (mantissa + 1);
    const double log_ratio = distance > 0 ? log_price - log_distance : 0;
    if (log_ratio < -2.3) return distance / (std::sqrt(-2 * (log_ratio + log_root_two_pi)) - 0.85);
    const double straddle = root_two_pi * (exp2(log_price * std::numbers::log2e) + distance / 2);
    const double share = distance / straddle;
    return straddle * (1 + std::sqrt(1 - 1.8 * share * share)) / 2;
}

}  // namespace

double tail_over_density(double z) {
    if (!(z < last_tabulated)) return asymptotic_ratio(z);
    const int row =
        static_cast<int>(8 * std::max(z, first_tabulated) + (0.5 - 8 * first_tabulated));
    const double x = z - (first_tabulated + row / 8.0);
    const auto& terms = ratio_series[static_cast<std::size_t>(row)];
    double even = 0;
    double odd = 0;
    for (std::size_t n = table_terms; n > 0; n -= 2) {
        even = even * (x * x) + terms[n - 2];
        odd = odd * (x * x) + terms[n - 1];
    }
    return even + x * odd;
}

double log_black_price(double distance, double total_vol) {
    const double h = distance / total_vol;
    const double t = total_vol / 2;
    if (t - h < 1) return ln(price_over_vega(h, t)) - (h * h + t * t) / 2 - log_root_two_pi;
    const double density = exp(-std::min((t - h) * (t - h) / 2, 600.0)) / root_two_pi;
    return ln(1 - density * (tail_over_density(t - h) + tail_over_density(t + h))) - distance / 2;
}

double black_total_vol(double distance, double log_price) {
    const auto where_d1_is = [&](double d1) { return d1 + std::sqrt(d1 * d1 + 2 * distance); };
    const double log_share = log_price + distance / 2;  // of the bound
    if (log_share < -std::numbers::ln2) {
        const double high = where_d1_is(1);
        const double guess = std::min(rough_total_vol(distance, log_price), 0.9 * high);
        return solve_total_vol(Matched::black_price, distance, log_price, guess, 0, high);
    }
    const double log_gap = ln(-log_share * optmc::mean_decay(-log_share));
    const double guess = where_d1_is(std::sqrt(-2 * log_gap) - 0.6);
    return solve_total_vol(Matched::black_gap, distance, log_gap - distance / 2, guess,
                           where_d1_is(0), where_d1_is(40));
}

double bachelier_total_vol(double distance, double log_price) {
    return solve_total_vol(Matched::bachelier_price, distance, log_price,
                           rough_total_vol(distance, log_price), 0,
                           std::numeric_limits<double>::max());
}

}  // namespace optmc::analytic
