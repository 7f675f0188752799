#include "pricing/smile/variances.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/analytic/implied_total_vol.hpp"
#include "pricing/smile/density.hpp"
#include "rng/math/exp.hpp"
#include "rng/math/log.hpp"

namespace optmc::smile {
namespace {

// The total vol of an option of the same price, whose strike and forward are less by one amount.
std::optional<double> displaced(double forward, double strike, double total_vol, double less) {
    if (less == 0) return total_vol;
    const double distance = std::abs(ln((strike - less) / (forward - less)));
    const double log_price = analytic::log_black_price(std::abs(ln(strike / forward)), total_vol) +
                             ln(forward / (forward - less) * (strike / (strike - less))) / 2;
    if (!(log_price < -distance / 2 - 1e-12)) return std::nullopt;
    return analytic::black_total_vol(distance, log_price);
}

// k itself between `low` and `high`. Outside it levels off within `room`, with no kink.
double softly_clamped(double k, double low, double high, double room) {
    const double inside = std::clamp(k, low, high);
    const double excess = (k - inside) / room;
    return inside + room * excess / std::sqrt(1 + excess * excess);
}

// Each strike keeps its Black vol, plus the shift. With dividends that cannot hold as the strike
// nears their value, so far from the quotes the variance changes in the same proportion as at them.
Smile moved_smile(const Variances& from, const Smile& smile, const Forwards& to, double vol_shift) {
    const Knots& knots = *from.knots;
    const auto variance_at = [&](double k) { return knots.at(k).value.of(smile.variance); };
    const PriceOfX price(to, smile.time);
    const double slide = ln(price.pure / smile.price.pure);
    const double old_root_time = std::sqrt(smile.time - from.forwards.today);
    const double root_time = std::sqrt(smile.time - to.today);
    const double deviation = std::sqrt(variance_at(0));
    const double low = std::max(std::min(smile.lowest_k, -3 * deviation), -3.0);
    const double high = std::max(smile.highest_k, 3 * deviation);

    const auto vol_ratio = [&](double old_k) {
        const double k = price.dividends == 0
                             ? old_k
                             : softly_clamped(old_k, low, high, std::min(deviation, 0.5));
        const double strike = price.strike_of(k - slide);
        if (price.dividends > 0 && strike <= smile.price.dividends) return 1.0;
        const double own = std::sqrt(variance_at(k));
        const double old = price.dividends == smile.price.dividends
                               ? own
                               : std::sqrt(variance_at(smile.price.k_of(strike)));
        const double vol = smile.price.black_total_vol(strike, old) / old_root_time;
        const double shifted = std::max(vol + vol_shift, vol / 10) * root_time;
        return price.total_vol_of_x(strike, shifted).value_or(own) / own;
    };

    LeastSquares change(knots.size());
    for (const double k : knots.centres()) {
        const Row row = knots.at(k).value;
        const double ratio = vol_ratio(k + slide);
        change.add(row, variance_at(k + slide) * ratio * ratio - row.of(smile.variance), 1);
    }
    Coefficients variance = std::move(change).solve().x;
    for (std::size_t j = 0; j < variance.size(); ++j) variance[j] += smile.variance[j];
    return {.time = smile.time,
            .price = price,
            .lowest_k = smile.lowest_k - slide,
            .highest_k = smile.highest_k - slide,
            .variance = std::move(variance)};
}

}  // namespace

PriceOfX::PriceOfX(const Forwards& forwards, double time)
    : pure(forwards.pure_spot() * exp(forwards.growth(time))),
      dividends(forwards.dividends_after(time)) {}

double PriceOfX::k_of(double strike) const {
    return ln((strike - dividends) / pure);
}

double PriceOfX::strike_of(double k) const {
    return pure * exp(std::clamp(k, -300.0, 300.0)) + dividends;
}

double PriceOfX::with_time_value(double strike) const {
    return std::max(strike, dividends + pure * (dividends > 0 ? 1e-3 : 1e-100));
}

std::optional<double> PriceOfX::total_vol_of_x(double strike, double black_total_vol) const {
    return displaced(forward(), strike, black_total_vol, dividends);
}

double PriceOfX::black_total_vol(double strike, double total_vol_of_x) const {
    return displaced(pure, strike - dividends, total_vol_of_x, -dividends).value_or(total_vol_of_x);
}

std::size_t Variances::next_smile(double time) const {
    return static_cast<std::size_t>(
        std::ranges::lower_bound(smiles, time - same_time, {}, &Smile::time) - smiles.begin());
}

Variances::Growing Variances::at(double k, double time) const {
    const std::size_t next = next_smile(time);
    const Point point = knots->at(k);
    Shape early = next > 0 ? point.of(smiles[next - 1].variance) : Shape{};
    const double start = next > 0 ? smiles[next - 1].time : forwards.today;
    if (next == smiles.size()) {
        early.value += later_rate * (time - start);
        return {.shape = early, .rate = later_rate};
    }
    const Shape late = point.of(smiles[next].variance);
    const double per_year = 1 / (smiles[next].time - start);
    return {.shape = between(early, late, (time - start) * per_year),
            .rate = (late.value - early.value) * per_year};
}

double Variances::black_vol(double time, double strike) const {
    time = std::max(time, forwards.today + same_time);
    const PriceOfX price(forwards, time);
    strike = price.with_time_value(strike);
    const double total_vol = std::sqrt(at(price.k_of(strike), time).shape.value);
    return price.black_total_vol(strike, total_vol) / std::sqrt(time - forwards.today);
}

Variances Variances::moved(const Forwards& to, double vol_shift) const {
    Variances result{.knots = knots, .forwards = to, .smiles = {}};
    for (const Smile& smile : smiles)
        result.smiles.push_back(moved_smile(*this, smile, to, vol_shift));
    // The later rate follows the last smile's vol, at the strike that was the forward.
    const Smile& last = smiles.back();
    const double old_money = result.smiles.back().lowest_k - last.lowest_k;
    result.later_rate = later_rate * result.at(old_money, last.time).shape.value /
                        at(0, last.time).shape.value * (last.time - forwards.today) /
                        (last.time - to.today);
    return result;
}

}  // namespace optmc::smile
