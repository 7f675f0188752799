// What is priced: one holding of one European option.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>

namespace optmc {

enum class OptionType { call, put };

enum class Model {
    black_scholes,     // a stock with a continuous `dividend` yield
    garman_kohlhagen,  // a currency that earns `foreign_rate`
    black76,           // a future: `spot` is the futures price
};

// The value of a required field that has not been given.
inline constexpr double required = std::numeric_limits<double>::quiet_NaN();

inline constexpr std::uint32_t max_steps = 100'000;

// Rates, yields and vol are fractions per year, continuously compounded.
struct Position {
    OptionType type = OptionType::call;
    double spot = required;
    double strike = required;
    double maturity = required;  // years
    double rate = required;
    double vol = required;
    double dividend = 0;                   // black_scholes only
    std::optional<double> foreign_rate{};  // garman_kohlhagen only, which requires it
    Model model = Model::black_scholes;
    std::uint32_t steps = 1;          // equal steps of the random walk; one is exact
    double quantity = 1;              // contracts, negative when written
    double multiplier = 1;            // units per contract
    std::optional<double> premium{};  // paid or received per unit; else the simulated price
};

// Throws InputError for the first field that is missing, out of range or unused by the model.
void validate(const Position& position);

}  // namespace optmc
