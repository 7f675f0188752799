// The market that trades are priced on. docs/market.md has every convention.
//
// Its times are in years from today, at 365 days a year.
#pragma once

#include <chrono>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "optmc/export.h"
#include "optmc/position.hpp"

namespace optmc {

// The logarithm of the discount factor is linear in time, from 0 today. Past the last pillar the
// last forward rate goes on.
struct Curve {
    std::string currency{};       // a curve with none serves every currency, and must be alone
    std::vector<double> times{};  // of the pillars: above 0, and rising
    std::vector<double> rates{};  // their zero rates, continuously compounded
};

// Those after today and up to a trade's expiry count. A price on the ex-date is ex-dividend.
struct CashDividend {
    double time = 0;  // of the ex-date
    double amount = 0;
};

// A past close.
struct Fixing {
    double time = 0;  // 0 or less
    double price = 0;
};

// The Black vol of a European option on the forward.
struct VolQuote {
    double time = 0;  // of the expiry
    double strike = 0;
    double vol = 0;
    std::size_t line = 0;  // in its file, for messages alone
};

enum class StrikeUnit { price, moneyness };  // a moneyness is the strike over the spot

struct SurfaceFits;

// One underlying's vol quotes. Copies share them and their fit, which is made when first needed.
class VolSurface {
public:
    // Throws InputError if there is no quote, or for one that is out of range or repeated. Messages
    // call the quotes `name`, which is usually their file's.
    OPTMC_API explicit VolSurface(std::vector<VolQuote> quotes, StrikeUnit unit = StrikeUnit::price,
                                  std::string name = "vols");

    [[nodiscard]] OPTMC_API const std::vector<VolQuote>& quotes() const;  // by time, then strike
    [[nodiscard]] OPTMC_API StrikeUnit unit() const;
    [[nodiscard]] OPTMC_API const std::string& name() const;

    [[nodiscard]] SurfaceFits& fits() const { return *fits_; }  // for the library alone

private:
    std::shared_ptr<SurfaceFits> fits_;
};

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

    std::string foreign_currency{};  // if it is a currency: its curve stands in for `foreign_rate`
    std::vector<CashDividend> cash_dividends{};  // beside any `dividend` yield
    std::optional<VolSurface> vols{};            // they stand in for `vol`
    std::vector<Fixing> fixings{};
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
    std::vector<Curve> curves{};
    std::optional<std::chrono::year_month_day> today{};  // lets messages name dates
};

}  // namespace optmc
