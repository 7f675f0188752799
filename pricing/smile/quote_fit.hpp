// A surface's quotes on given forwards: those that can be used, their fit, and their faults.
#pragma once

#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "pricing/smile/smoothing.hpp"
#include "pricing/smile/surface.hpp"
#include "pricing/smile/variances.hpp"
#include "rng/lanes/lanes.hpp"

namespace optmc::smile {

struct LeftOut {
    VolQuote quote;
    std::string_view why;
};

struct Arbitrage {
    std::size_t quote;  // its place among those that were fitted
    bool is_calendar;   // or else it is among the strikes of one expiry
};

struct QuoteFit {
    // Throws InputError if no quote can be used.
    QuoteFit(const VolSurface& surface, const Forwards& forwards);

    // The fit's vols, corrected to pass through the quotes.
    [[nodiscard]] double black_vol(double time, double strike) const;

    // The same on slightly different forwards, from quoted(expiry, strike) at the quoted expiries.
    [[nodiscard]] double black_vol(double time, double strike, const Forwards& forwards,
                                   const std::function<double(std::size_t, double)>& quoted) const;
    [[nodiscard]] double quoted_vol(std::size_t expiry, double strike) const;

    // The places of the quotes on each side of a strike. They are the same on a quote or beyond
    // all.
    [[nodiscard]] Pair<std::size_t> quotes_around(std::size_t expiry, double strike) const;

    // A quote that the fit left out still gives its own vol.
    [[nodiscard]] const VolQuote* left_out_at(double time, double strike) const;

    std::string name;
    Variances variances;
    std::vector<ExpiryQuotes> expiries;
    std::vector<FittedQuote> quotes;
    std::vector<std::size_t> starts;  // of each expiry's quotes, and then their count
    std::vector<LeftOut> left_out;
    std::vector<Arbitrage> arbitrage;  // the worst fitted first
};

inline bool is_struck_at(const VolQuote& quote, double strike) {
    return std::abs(quote.strike - strike) <= 1e-14 * strike;
}

// The surface's quotes, each with its strike as a price.
std::vector<VolQuote> priced_quotes(const VolSurface& surface, double spot);

[[noreturn]] void refuse_unusable(const std::string& name, const LeftOut& first);

inline constexpr std::string_view has_expired = "it has expired";

}  // namespace optmc::smile
