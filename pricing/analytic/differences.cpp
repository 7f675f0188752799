#include "pricing/analytic/differences.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "pricing/analytic/formulas.hpp"

namespace optmc::analytic {
namespace {

// The first or second derivative in one input.
struct Derivative {
    void (*move)(Position&, double);
    double scale;  // a move over which the price changes its shape
    int order = 1;
};

void move_spot(Position& position, double by) {
    position.spot += by;
}

void move_vol(Position& position, double by) {
    if (position.model == Model::heston) {
        position.v0 = std::pow(std::sqrt(position.v0) + by, 2);
    } else {
        position.vol += by;
    }
}

void move_today(Position& position, double by) {
    position.maturity -= by;
}

void move_rate(Position& position, double by) {
    position.rate += by;
}

struct Differencer {
    Formula formula;
    const Position& position;
    double price;
    double usual_change;  // the price's typical change when any input moves by its scale

    [[nodiscard]] double central(const Derivative& wanted, double h) const {
        const auto moved = [&](double by) {
            Position bumped = position;
            wanted.move(bumped, by);
            return formula(bumped, position.maturity - bumped.maturity).value_or(std::nan(""));
        };
        return wanted.order == 1 ? (moved(h) - moved(-h)) / (2 * h)
                                 : (moved(h) - 2 * price + moved(-h)) / h / h;
    }

    // Richardson's extrapolation, with ever smaller steps until it settles or rounding shows. A
    // step is a power of two, so that adding it to the input loses nothing.
    [[nodiscard]] std::optional<double> extrapolated(const Derivative& wanted) const {
        const double tolerance = 1e-6 * usual_change / std::pow(wanted.scale, wanted.order);
        const double rounding = 4 * std::numeric_limits<double>::epsilon() * price;
        double h = std::exp2(std::floor(std::log2(wanted.scale / 16)));
        double coarse = central(wanted, h);
        double before = std::nan("");
        for (int halving = 0; halving < 12; ++halving) {
            h /= 2;
            if (!(rounding / std::pow(h, wanted.order) <= tolerance)) break;
            const double fine = central(wanted, h);
            const double fourth_order = fine + (fine - coarse) / 3;
            const double error = (fourth_order - before) / 15;
            if (std::abs(error) <= tolerance / 100) return fourth_order + error + 0.0;
            coarse = fine;
            before = fourth_order;
        }
        return std::nullopt;
    }
};

}  // namespace

std::optional<GreekValues> greeks_by_differences(Formula formula, const Position& position) {
    const ForwardTerms terms = forward_terms(position);
    const bool is_normal = position.model == Model::bachelier;
    const double total_vol = position.model == Model::heston
                                 ? std::sqrt(mean_total_variance(position))
                                 : terms.total_vol;
    const double log_scale = is_normal ? 1 : std::min(total_vol, 1.0);
    const double spot_scale = is_normal ? total_vol : position.spot * log_scale;
    const auto price = formula(position, 0);
    if (!price || spot_scale <= 1e-5 * std::abs(position.spot)) return std::nullopt;

    const double t = position.maturity;
    const double carry = std::abs(total_carry(position, terms));
    const std::array<Derivative, 5> wanted{{{move_spot, spot_scale},
                                            {move_spot, spot_scale, 2},
                                            {move_vol, total_vol / std::sqrt(t)},
                                            {move_today, t * log_scale / (log_scale + carry)},
                                            {move_rate, log_scale / t}}};
    const double near_the_money =
        position.payoff == Payoff::digital ? terms.discount : terms.yield_factor * spot_scale;
    const Differencer differencer{formula, position, *price,
                                  std::max(near_the_money, *price / 1e3)};
    GreekValues greeks{};
    for (std::size_t i = 0; i < greeks.size(); ++i) {
        const auto greek = differencer.extrapolated(wanted.at(i));
        if (!greek || !std::isfinite(*greek)) return std::nullopt;
        greeks.at(i) = *greek;
    }
    return greeks;
}

}  // namespace optmc::analytic
