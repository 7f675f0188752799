// Inverts the price, which rises with the vol, by regula falsi within a bracket.
#include <cmath>

#include "pricing/american/formula.hpp"
#include "rng/lanes/lanes.hpp"

namespace optmc::american {
namespace {

// A premium this near a bound, in strikes, is within the formulas' usual error of it.
constexpr double least_time_value = 1e-6;
constexpr double highest_total_vol = 6;

struct Trial {
    double vol;
    double excess;  // of the price over the premium
};

std::string_view fault_of_premium(const Option& option, double premium) {
    if (!std::isfinite(premium)) return "the premium is not a finite number";
    if (premium < 0) return "the premium is negative";
    if (!(option.maturity() > 0)) return "the option has no time left";
    if (!(option.strike > 0)) return "the spot or the strike is not above 0";
    return {};
}

std::string_view fault_of_time_value(const Option& option, double premium, double least) {
    const double doubt = least_time_value * option.strike;
    if (premium > least + doubt) return {};
    const double at_once = option.sign * (option.spot - option.strike);
    if (option.periods.front().is_open && at_once > 0 && premium <= at_once + doubt) {
        return premium < at_once - doubt ? "the premium is below the exercise value"
                                         : "the premium is the exercise value, as at any low vol";
    }
    return premium < least - doubt ? "the premium is below the value at a vol of 0"
                                   : "the premium is too near its bound to tell the vol";
}

}  // namespace

ImpliedVol implied_vol(Option option, double premium) {
    if (const auto fault = fault_of_premium(option, premium); !fault.empty()) return {{}, fault};
    const auto trial = [&](double vol) {
        option.vol = vol;
        return Trial{vol, price_of(option).value_or(required) - premium};
    };
    Trial low = trial(0);
    const std::string_view fault = fault_of_time_value(option, premium, premium + low.excess);
    if (!fault.empty()) return {{}, fault};

    const double highest = highest_total_vol / sqrt(option.maturity());
    Trial high = trial(min(0.3, highest));
    while (high.excess < 0) {
        if (high.vol >= highest) return {{}, "the premium is too high for any likely vol"};
        low = high;
        high = trial(min(2 * high.vol, highest));
    }

    // An end that stays twice has its excess halved (the Illinois rule). The lattice's price has
    // tiny jumps, so the bracket may close on one of them.
    Trial last = high;
    for (int round = 0; round < 100 && !std::isnan(last.excess); ++round) {
        if (std::abs(last.excess) < 1e-11 * option.strike || high.vol - low.vol < 1e-9 * high.vol)
            return {last.vol, {}};
        const double share = low.excess / (low.excess - high.excess);
        const Trial next = trial(low.vol + (high.vol - low.vol) * max(share, 0.01));
        if ((next.excess < 0) == (last.excess < 0)) (next.excess < 0 ? high : low).excess /= 2;
        (next.excess < 0 ? low : high) = last = next;
    }
    return {{}, "there is no formula for terms so extreme"};
}

}  // namespace optmc::american
