// A trade and its market: a position with what needs lists, such as a contract or several assets.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "optmc/contract.hpp"
#include "optmc/diagnostic.hpp"
#include "optmc/export.h"
#include "optmc/position.hpp"

namespace optmc {

inline constexpr std::size_t max_trade_underlyings = 1'000;
inline constexpr std::size_t max_underlyings_with_greeks = 50;

// One asset's terms, named as in Position. A trade takes those that its model uses.
struct Underlying {
    std::string name{};
    double spot = required;
    double vol = required;
    double dividend = 0;
    std::optional<double> foreign_rate{};

    double v0 = required;
    double kappa = required;
    double theta = required;
    double xi = required;
    double rho = required;

    double jump_intensity = required;
    double jump_mean = required;
    double jump_vol = required;
};

// The correlations of the underlyings' moves. The matrix may be singular.
struct Correlations {
    std::vector<std::string> underlyings{};
    std::vector<double> values{};  // row by row, in that order
};

struct MarketData {
    std::vector<Underlying> underlyings{};
    Correlations correlations{};
    std::optional<double> correlation{};  // of every pair, in place of `correlations`
};

struct Trade {
    // With `underlyings` it leaves out the fields of Underlying, which come from the market.
    Position position{};
    std::optional<Contract> contract{};                  // in place of the position's `payoff`
    std::map<std::string, std::vector<double>> terms{};  // by name; a schedule's are in years
    std::vector<std::string> underlyings{};
    std::vector<double> weights{};  // equal, adding up to 1, unless given
    std::vector<double> initial{};  // the prices that the trade was struck at; else the spots
    std::vector<double> dates{};    // in place of `steps`: rising years, up to the maturity
    std::optional<std::uint32_t> substeps{};  // the model's steps from one date to the next
    std::string id{};                         // for messages alone
};

// The prices on some paths of a trade.
struct Paths {
    std::vector<double> times{};  // of the dates, in years
    std::size_t underlyings = 1;
    std::vector<double> prices{};  // by path, then date, then underlying
};

// Throws InputError for the first fault in the trade, or in what it takes from the market.
OPTMC_API void validate(const Trade& trade, const MarketData& market = {});

// The same for each trade. Checking the market only once, it is quicker for a book.
// Returns each trade's fault, if it has one, and throws for a fault in the market as a whole.
OPTMC_API std::vector<std::optional<Diagnostic>> faults_of(std::span<const Trade> trades,
                                                           const MarketData& market);

}  // namespace optmc
