// What is priced: one holding of one option.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

#include "optmc/export.h"

namespace optmc {

enum class OptionType { call, put };

enum class Model {
    black_scholes,     // a stock with a continuous `dividend` yield
    garman_kohlhagen,  // a currency that earns `foreign_rate`
    black76,           // a future: `spot` is the futures price
    bachelier,         // a forward with normal moves: `vol` is in prices, which may be negative
    heston,            // a stock whose variance moves: `v0` to `rho` stand in for `vol`
    merton,            // a stock that also jumps
    local_vol,         // a stock or a currency under Dupire's vol; it needs a Trade, and a surface
};

// The dates are maturity / steps, 2 maturity / steps, and so on to maturity; today is not one.
enum class Payoff {
    vanilla,
    digital,          // pays 1 beyond the strike
    asian,            // on the average over the dates
    asian_geometric,  // on their geometric average
    barrier,          // a vanilla that `barrier` knocks in or out, with no rebate
    lookback,         // struck at the best price seen from today on; it has no `strike`

    // These are contracts (contract.hpp). Those with terms or several assets need a Trade.
    basket,
    best_of,
    worst_of,
    spread,
    lookback_fixed,
    average_strike,
    double_barrier,
    one_touch,
    autocallable,
    cliquet,
    variance_swap,
    tarf,
    contract,  // the trade's own text
};

constexpr bool is_contract(Payoff payoff) {
    return payoff >= Payoff::basket;
}

enum class BarrierType { up_in, up_out, down_in, down_out };
enum class Monitoring { continuous, discrete };

// When the holder may take what the payoff would pay if that day were its expiry.
enum class Exercise {
    european,  // only at expiry
    american,  // at any time, today included
    bermudan,  // on the position's dates too
};

// The value of a number that has no default and has not been given.
inline constexpr double required = std::numeric_limits<double>::quiet_NaN();

inline constexpr std::uint32_t max_steps = 100'000;

// Rates, yields and vol are fractions per year, continuously compounded. A model or a payoff
// requires only the fields that it uses, and refuses the others.
struct Position {
    OptionType type = OptionType::call;
    double spot = required;
    double strike = required;
    double maturity = required;  // years
    double rate = required;
    double vol = required;
    double dividend = 0;                   // black_scholes, heston and merton
    std::optional<double> foreign_rate{};  // garman_kohlhagen
    Model model = Model::black_scholes;
    Payoff payoff = Payoff::vanilla;
    std::optional<std::uint32_t> steps{};  // the dates of a discrete payoff; else see steps_of
    double quantity = 1;                   // contracts, negative when written
    double multiplier = 1;                 // units per contract
    std::optional<double> premium{};       // paid or received per unit; else the simulated price

    double barrier = required;  // a spot at or past it counts as hit
    std::optional<BarrierType> barrier_type{};
    std::optional<Monitoring> monitoring{};  // barriers and lookbacks

    double v0 = required;     // heston: today's variance,
    double kappa = required;  // how fast it reverts,
    double theta = required;  // to what,
    double xi = required;     // its volatility,
    double rho = required;    // and its correlation with the spot

    double jump_intensity = required;  // merton: jumps a year,
    double jump_mean = required;       // and the mean
    double jump_vol = required;        // and standard deviation of a jump's logarithm

    Exercise exercise = Exercise::european;
};

// Throws InputError for the first field that is missing, out of range or not used by the position.
OPTMC_API void validate(const Position& position);

// A valid position's `steps` or, where they are not given, the number that the engine takes.
OPTMC_API std::uint32_t steps_of(const Position& position);

}  // namespace optmc
