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
#include "optmc/market.hpp"
#include "optmc/position.hpp"

namespace optmc {

inline constexpr std::size_t max_trade_underlyings = 1'000;
inline constexpr std::size_t max_underlyings_with_greeks = 50;

// How a price falls by its cash dividends.
enum class DividendModel {
    escrowed,  // the price less the value of the dividends to expiry follows the model
    spot,      // the price drops by each amount, but not below 0
};

// A trade that is no option buys the asset at expiry, for its `strike`. It is valued exactly.
enum class LinearType {
    forward,  // is worth the discounted difference
    future,   // is worth the difference itself, which is settled daily
};

// Its times are in years from today, and a time up to 0 is past.
struct Trade {
    // With `underlyings` it leaves out the fields of Underlying, which come from the market. If
    // it leaves out the `rate`, that comes from the market's curve.
    Position position{};
    std::optional<Contract> contract{};                  // in place of the position's `payoff`
    std::map<std::string, std::vector<double>> terms{};  // by name; a schedule's are in years
    std::vector<std::string> underlyings{};
    std::vector<double> weights{};  // equal, adding up to 1, unless given
    std::vector<double> initial{};  // the prices that the trade was struck at; else the spots
    std::vector<double> dates{};    // in place of `steps`: rising years, up to the maturity
    std::optional<std::uint32_t> substeps{};  // the model's steps from one date to the next
    std::string id{};                         // for messages alone

    // In place of `underlyings`, for a position that has terms of its own: the market's row that
    // gives it dividends, fixings, and a surface if it leaves out the `vol`.
    std::string underlying{};
    std::string currency{};          // picks the curve
    std::string foreign_currency{};  // picks the curve for a `foreign_rate` that is left out
    std::optional<DividendModel> dividend_model{};  // escrowed, unless given
    double market_years = 1;  // in one of the trade's years, if its day count is not act/365f
    std::optional<LinearType> linear_type{};
    double rebate = 0;  // a barrier's: at the hit for a knock-out, and at expiry for a knock-in

    // `steps` divides the time from `start` to expiry. Past dates take the market's fixings.
    std::optional<double> start{};

    // A seasoned trade's past, in place of fixings. `steps` or `dates` are then those to come.
    std::optional<bool> knocked{};                // whether a barrier has been hit
    std::vector<double> extreme{};                // each asset's lowest or highest price so far
    std::optional<std::uint32_t> fixings_done{};  // an average's
    std::optional<double> average_so_far{};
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
