// An American or Bermudan vanilla on one lognormal asset, as its formulas see it.
#pragma once

#include <optional>
#include <vector>

#include "pricing/market/forwards.hpp"

namespace optmc::american {

// A stretch of time with constant rates, and no dividend or exercise date before its end.
struct Period {
    double years = 0;
    double rate = 0;
    double yield = 0;
    double dividend = 0;        // in cash, at its end
    bool is_open = false;       // to exercise, from its start until just before that dividend
    bool ends_on_date = false;  // a Bermudan's date or the expiry, whose price is ex-dividend
};

struct Option {
    double sign = 1;  // +1 for a call, -1 for a put
    double spot = 0;
    double strike = 0;
    double vol = 0;
    bool drops = false;      // whether the price drops by its dividends, which are else escrowed
    bool is_future = false;  // whether the yield moves with the rate
    std::vector<Period> periods{};  // from today to expiry; there is at least one

    [[nodiscard]] double maturity() const;
    [[nodiscard]] bool has_dividends() const;

    // Whether it is an American with constant rates and no cash dividends.
    [[nodiscard]] bool is_plain() const {
        return periods.size() == 1 && periods[0].is_open && periods[0].dividend == 0;
    }

    // Today's value of the dividends, unless the price drops by them.
    [[nodiscard]] double escrow() const;

    // What exercise earns in a year, at this price: interest on the strike, less the yield.
    [[nodiscard]] double gain_rate(const Period& period, double price) const {
        return sign * (period.yield * price - period.rate * strike);
    }

    // Whether that is above 0 at some price that is in the money.
    [[nodiscard]] bool may_gain_in(const Period& period) const;
};

// A price, with its first two derivatives by the spot.
struct Value {
    double price = 0;
    double delta = 0;
    double gamma = 0;
    bool is_exercised = false;  // today
};

// When the holder may exercise before expiry.
struct ExerciseTimes {
    std::optional<double> open_from{};  // an American's
    std::vector<double> dates{};        // a Bermudan's; those up to today are past
};

// Cuts the time to expiry at every pillar, ex-date and date of exercise.
std::vector<Period> periods_of(const Forwards& forwards, double expiry, const ExerciseTimes& times);

}  // namespace optmc::american
