#include "pricing/american/fixed_point.hpp"

#include <cmath>
#include <numbers>
#include <utility>

#include "pricing/american/exact.hpp"
#include "pricing/american/unfused.hpp"
#include "pricing/float_mode.hpp"
#include "rng/math/normal.hpp"
#include "rng/math/sincos.hpp"

namespace optmc::american {
namespace {

// The boundary is known at Chebyshev's nodes in the root of the time left, one in each lane. The
// last is today's, and a ninth is the expiry's.
constexpr std::size_t nodes = 8;
constexpr std::size_t boundary_points = 8;  // in the integral of each node
constexpr std::size_t price_points = 24;
constexpr int iterations = 8;

// Eight points of an integral over the time from now to expiry, in shares of that time.
struct Points {
    Eight root_wait;
    Eight weight;
    std::array<Eight, nodes> basis;  // Lagrange's, for the boundary at that time
};

struct Scheme {
    Eight root_left;  // at the nodes, over the root of the maturity
    std::array<Points, boundary_points> of_nodes;
    std::array<Points, price_points / 8> of_price;
};

// Gauss and Legendre's point of this index on [0, 1], and its weight.
Pair<double> gauss_point(std::size_t index, std::size_t count) {
    const auto n = static_cast<double>(count);
    double x = cos_sin_pi((static_cast<double>(index) + 0.75) / (n + 0.5) - 0.5).second;
    double slope = 0;
    for (int round = 0; round < 6; ++round) {
        double before = 1;
        double legendre = x;
        for (std::size_t degree = 2; degree <= count; ++degree) {
            const auto k = static_cast<double>(degree);
            before = std::exchange(legendre, ((2 * k - 1) * x * legendre - (k - 1) * before) / k);
        }
        slope = n * (x * legendre - before) / (x * x - 1);
        x -= legendre / slope;
    }
    return {(1 + x) / 2, 1 / ((1 - x * x) * slope * slope)};
}

// The wait is the square of a sine, which smooths the roots of time at both ends.
Points points_at(const Eight& share, const Eight& weight, const Eight& root_left,
                 const std::array<double, nodes>& at_nodes) {
    const auto [cosine, sine] = cos_sin_pi(share * 0.5);
    Points points{sine, weight * sine * cosine * std::numbers::pi, {}};
    const Eight root = root_left * cosine;
    for (std::size_t i = 0; i < nodes; ++i) {
        Eight basis = root / at_nodes[i];
        for (std::size_t j = 0; j < nodes; ++j) {
            if (j != i) basis = basis * (root - at_nodes[j]) / (at_nodes[i] - at_nodes[j]);
        }
        points.basis[i] = basis;
    }
    return points;
}

Scheme make_scheme() {
    const DefaultFloatMode mode;
    std::array<double, nodes> at_nodes{};
    for (std::size_t i = 0; i < nodes; ++i)
        at_nodes[i] = (1 + cos_sin_pi(static_cast<double>(i + 1) / nodes - 0.5).second) / 2;
    Scheme scheme{reinterpret<Eight>(at_nodes), {}, {}};
    for (std::size_t i = 0; i < boundary_points; ++i) {
        const auto [share, weight] = gauss_point(i, boundary_points);
        scheme.of_nodes[i] = points_at(share, weight, scheme.root_left, at_nodes);
    }
    for (std::size_t i = 0; i < scheme.of_price.size(); ++i) {
        std::array<double, 8> shares{};
        std::array<double, 8> weights{};
        for (std::size_t lane = 0; lane < 8; ++lane) {
            const auto [share, weight] = gauss_point(8 * i + lane, price_points);
            shares[lane] = share;
            weights[lane] = weight;
        }
        scheme.of_price[i] =
            points_at(reinterpret<Eight>(shares), reinterpret<Eight>(weights), 1, at_nodes);
    }
    return scheme;
}

// A put with a strike of 1 and a maturity of 1. A depth is the logarithm of the boundary at expiry
// over a price.
struct UnitPut {
    double rate;
    double yield;
    double vol;
    double log_limit;  // of the boundary at expiry
};

// The squares of the boundary's depths at the nodes. They are nearer a polynomial than it is.
using SquaredDepths = std::array<double, nodes>;

[[gnu::noinline]] Eight decay(const Eight& x) {
    return exp2(x * -std::numbers::log2e);
}

Eight depth_at(const Points& points, const SquaredDepths& squares) {
    Eight square = 0;
    for (std::size_t i = 0; i < nodes; ++i) square = square + points.basis[i] * squares[i];
    return sqrt(max(square, 0));
}

// Black's formula after some wait, with a weight on each leg.
class Legs {
public:
    Legs() = default;
    Legs(const UnitPut& put, const Eight& root_wait, const Eight& cash, const Eight& asset)
        : spread_(root_wait * put.vol),
          per_spread_(1 / spread_),
          growth_(root_wait * root_wait * (put.rate - put.yield)),
          cash_(cash * decay(root_wait * root_wait * put.rate)),
          asset_(asset * decay(root_wait * root_wait * put.yield)) {}

    // Adds the cash and the asset, if the price ends on this side of a level: +1 is above.
    [[gnu::noinline]] void add_to(Pair<Eight>& sums, const Eight& log_over_level,
                                  double side) const {
        const Eight d1 = (log_over_level + growth_) * per_spread_ + spread_ * 0.5;
        sums.first = sums.first + cash_ * upper_tail((spread_ - d1) * side);
        sums.second = sums.second + asset_ * upper_tail(d1 * -side);
    }

private:
    Eight spread_, per_spread_, growth_, cash_, asset_;
};

// The paper's system B: on the boundary, the put is worth its exercise value.
SquaredDepths boundary_of(const UnitPut& put, const Scheme& scheme) {
    const Eight left = scheme.root_left * scheme.root_left;
    const Legs at_expiry(put, scheme.root_left, 1, 1);
    std::array<Legs, boundary_points> before;
    for (std::size_t i = 0; i < boundary_points; ++i) {
        const Points& points = scheme.of_nodes[i];
        const Eight years = points.weight * left;
        before[i] = {put, points.root_wait * scheme.root_left, years * put.rate, years * put.yield};
    }

    // The first guess approaches the perpetual put's depth.
    const double drift = (put.rate - put.yield) / (put.vol * put.vol) - 0.5;
    const double power = drift + sqrt(drift * drift + 2 * put.rate / (put.vol * put.vol));
    const double deepest = put.log_limit + ln(1 + 1 / power);
    Eight depth = (1 - decay(scheme.root_left * (2 * put.vol / deepest))) * deepest;
    for (int round = 0; round < iterations; ++round) {
        const SquaredDepths squares = lanes_of(depth * depth);
        Pair<Eight> sums{0, 0};
        at_expiry.add_to(sums, put.log_limit - depth, 1);
        for (std::size_t i = 0; i < boundary_points; ++i)
            before[i].add_to(sums, depth_at(scheme.of_nodes[i], squares) - depth, 1);
        depth = max(put.log_limit + ln(sums.second / sums.first), 0);
    }
    return lanes_of(depth * depth);
}

// What early exercise adds to the European put, or nothing if it is best at once.
std::optional<double> premium_of(const UnitPut& put, double spot) {
    static const Scheme scheme = make_scheme();
    const SquaredDepths squares = boundary_of(put, scheme);
    const double height = ln(spot) - put.log_limit;
    if (height + sqrt(squares.back()) <= 0) return std::nullopt;
    Pair<Eight> sums{0, 0};
    for (const Points& points : scheme.of_price) {
        Legs(put, points.root_wait, points.weight * put.rate, points.weight * put.yield)
            .add_to(sums, depth_at(points, squares) + height, -1);
    }
    double premium = 0;
    for (const double lane : lanes_of(sums.first - sums.second * spot)) premium += lane;
    return max(premium, 0.0);
}

}  // namespace

std::optional<double> fixed_point_price(const Option& option) {
    const Period& period = option.periods.front();
    if (!option.is_plain()) return std::nullopt;

    // A call is the put that has its spot and strike, and its rate and yield, exchanged.
    const bool is_put = option.sign < 0;
    const double strike = is_put ? option.strike : option.spot;
    const double spot = (is_put ? option.spot : option.strike) / strike;
    const double rate = (is_put ? period.rate : period.yield) * period.years;
    const double yield = (is_put ? period.yield : period.rate) * period.years;
    const double vol = option.vol * sqrt(period.years);
    // These limits come from sweeps against a much finer scheme.
    const bool is_resolved = rate > 1e-9 && rate <= 1 && yield >= -0.1 && yield <= 1 &&
                             vol > 1e-4 && vol <= 6 && std::abs(rate - yield) <= 3 * vol &&
                             spot > 0.01 && spot < 100;
    if (!is_resolved) return std::nullopt;

    const auto premium = premium_of({rate, yield, vol, yield > rate ? ln(rate / yield) : 0}, spot);
    const double at_once = option.sign * (option.spot - option.strike);
    return premium ? max(european_value(option).price + strike * *premium, at_once) : at_once;
}

}  // namespace optmc::american
