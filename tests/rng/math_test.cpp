// Each math function against long double, within the bound that its comment states.
#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "rng/box_muller.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/normal.hpp"

namespace optmc::test {
namespace {

constexpr long double pi = std::numbers::pi_v<long double>;

template <class Scalar>
double ulps(Scalar actual, long double exact) {
    if (exact == 0) return actual == 0 ? 0 : HUGE_VAL;
    const int last_bit = std::ilogb(exact) - (std::numeric_limits<Scalar>::digits - 1);
    return static_cast<double>(std::ldexp(std::abs(actual - exact), -last_bit));
}

// Over both ends and seeded points between them.
template <class Scalar, class Ours, class Exact>
double worst_ulps(double low, double high, Ours ours, Exact exact) {
    std::mt19937_64 random(2);
    std::uniform_real_distribution<double> between(low, high);
    double worst = 0;
    for (int i = 0; i < 100'000; ++i) {
        const auto x = static_cast<Scalar>(i > 1 ? between(random) : std::lerp(low, high, i));
        const double error = ulps<Scalar>(ours(x), exact(static_cast<long double>(x)));
        if (!(error <= worst)) worst = std::isnan(error) ? HUGE_VAL : error;
    }
    return worst;
}

TEST_CASE_TEMPLATE("exp2 is within 3 ulp", Scalar, double, float) {
    const auto ours = [](Scalar x) { return exp2(x); };
    const auto exact = [](long double x) { return std::exp2(x); };
    const double limit = is_double<Scalar> ? 1020 : 124;
    CHECK(worst_ulps<Scalar>(-1, 1, ours, exact) <= 3);
    CHECK(worst_ulps<Scalar>(-limit, limit, ours, exact) <= 3);
}

TEST_CASE("ln and mean_decay are within 4 and 16 ulp") {
    const auto exact = [](long double x) { return std::log(x); };
    CHECK(worst_ulps<double>(
              0.5, 2, [](double x) { return ln(x); }, exact) <= 4);
    CHECK(worst_ulps<double>(
              1e-300, 1e300, [](double x) { return ln(x); }, exact) <= 4);
    CHECK(worst_ulps<double>(1e-12, 1, mean_decay,
                             [](long double x) { return -std::expm1(-x) / x; }) <= 16);
}

long double exact_tail(long double z) {
    return std::erfc(z / std::numbers::sqrt2_v<long double>) / 2;
}

TEST_CASE("the normal tail is within 4e-15, and within 1e-8 of its size") {
    for (int i = -36'000; i <= 36'000; ++i) {
        const double z = i / 1000.0;
        const long double exact = exact_tail(z);
        REQUIRE(std::abs(upper_tail(z) - exact) <= std::min(4e-15L, 1e-8L * exact));
        const auto single = static_cast<float>(z);
        REQUIRE(std::abs(upper_tail(single) - exact_tail(single)) <= 1e-6);
    }
}

TEST_CASE("the normal quantile is within 1e-13 of its size, out to Sobol's first and last points") {
    for (int i = 1; i <= 32'000; ++i) {
        const double u = std::round(std::exp2(32 - i / 1000.0)) * 0x1p-33;
        const long double z = normal_quantile(u);
        const long double density = std::exp(-z * z / 2) / std::sqrt(2 * pi);
        REQUIRE(std::abs((exact_tail(-z) - u) / density) <= 1e-13 * std::abs(z));
        REQUIRE(normal_quantile(1 - u) == -normal_quantile(u));
    }
}

TEST_CASE_TEMPLATE("exp2 of a very negative number is tiny and positive", Scalar, double, float) {
    for (const float x : {-1021.0F, -5000.5F, -2e6F}) {
        CHECK(exp2<Scalar>(x) > 0);
        CHECK(exp2<Scalar>(x) < 16 * std::numeric_limits<Scalar>::min());
    }
}

TEST_CASE("exp is within 4 ulp, and exact at 0") {
    const auto ours = [](double x) { return exp(x); };
    const auto exact = [](long double x) { return std::exp(x); };
    CHECK(worst_ulps<double>(-1, 1, ours, exact) <= 4);
    CHECK(worst_ulps<double>(-700, 700, ours, exact) <= 4);
    CHECK(exp(0.0) == 1);
}

TEST_CASE_TEMPLATE("minus_two_log is within 4 ulp, near 1 too", Scalar, double, float) {
    const auto ours = [](Scalar x) { return minus_two_log(x); };
    const auto exact = [](long double x) { return -2 * std::log(x); };
    CHECK(worst_ulps<Scalar>(0x1p-41, 0x1p-30, ours, exact) <= 4);
    CHECK(worst_ulps<Scalar>(0.01, 3, ours, exact) <= 4);
    CHECK(worst_ulps<Scalar>(0.9999, 1.0001, ours, exact) <= 4);
}

TEST_CASE("log2 is within 5 ulp") {
    const auto ours = [](double x) { return log2(x); };
    const auto exact = [](long double x) { return std::log2(x); };
    CHECK(worst_ulps<double>(0.25, 4, ours, exact) <= 5);
    CHECK(worst_ulps<double>(1e-300, 1e300, ours, exact) <= 5);
}

TEST_CASE_TEMPLATE("cos_sin_pi is within 5 ulp, at the zeros too", Scalar, double, float) {
    const auto cosine = [](Scalar x) { return cos_sin_pi(x).first; };
    const auto sine = [](Scalar x) { return cos_sin_pi(x).second; };
    const auto exact_cosine = [](long double x) { return std::sin(pi * (0.5L - std::abs(x))); };
    const auto exact_sine = [](long double x) { return std::sin(pi * x); };
    CHECK(worst_ulps<Scalar>(-0.5, 0.5, cosine, exact_cosine) <= 5);
    CHECK(worst_ulps<Scalar>(-0.5, 0.5, sine, exact_sine) <= 5);
}

TEST_CASE("Box-Muller follows its formula, for words of all zeros and all ones too") {
    std::mt19937_64 random(3);
    std::vector<std::uint64_t> cases{0, ~0ULL, 0xff'ffff'ffff, ~0xff'ffff'ffffULL};
    while (cases.size() < 50'000) cases.push_back(random());
    for (const std::uint64_t bits : cases) {
        const long double u = (static_cast<long double>(bits & 0xff'ffff'ffffU) + 0.5L) * 0x1p-40L;
        const long double radius = std::sqrt(-2 * std::log(u));
        const long double angle =
            (static_cast<long double>(bits >> 40) + 0.5L) * pi * 0x1p-23L - pi / 2;
        const auto error = [&](auto normals) {
            return std::hypot(normals.first - radius * std::cos(angle),
                              normals.second - radius * std::sin(angle));
        };
        const auto low = static_cast<std::uint32_t>(bits);
        const auto high = static_cast<std::uint32_t>(bits >> 32);
        // 2 ulp of the radius from the logarithm, 5 from the angle, and two roundings.
        REQUIRE(error(box_muller<double>(low, high)) <= 8 * 0x1p-52L * radius);
        // Single precision also rounds u, by up to 2^-23 of itself.
        REQUIRE(error(box_muller<float>(low, high)) <= 0x1p-23L * (8 * radius + 1 / radius));
    }
}

}  // namespace
}  // namespace optmc::test
