// The past closes of a trade's assets, by day.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "pricing/trades/market_index.hpp"

namespace optmc {

// Its times are the trade's, and each is taken to the nearest day. Every function throws
// InputError.
class Closes {
public:
    // `rows` has each asset's row of the market, or null. The arguments must outlive this.
    Closes(const Trade& trade, const MarketIndex& market, std::vector<const Underlying*> rows);

    [[nodiscard]] std::optional<double> find(std::size_t asset, double time) const;

    // `or_else` completes the message for a close that is missing: "add it, or give ...".
    [[nodiscard]] double on(std::size_t asset, double time, std::string_view or_else) const;

    // The fixings after `from` and up to `to`.
    [[nodiscard]] std::vector<double> between(std::size_t asset, double from, double to) const;

    // The closes from one time to another, both included, that lie in any time that has elapsed.
    [[nodiscard]] std::span<const double> elapsed_between(std::size_t asset, double from,
                                                          double to) const;

    // Warns if more than a week passes without a close, from that time to today.
    [[nodiscard]] std::optional<Diagnostic> gap_since(std::size_t asset, double time) const;

    // Warns if the latest close is over ten times the spot, or under a tenth of it.
    [[nodiscard]] std::optional<Diagnostic> other_unit(std::size_t asset, double spot) const;

private:
    [[nodiscard]] int day_of(double time) const;
    [[nodiscard]] const std::map<int, double>& by_day(std::size_t asset) const;

    const Trade& trade_;
    const MarketIndex& market_;
    std::vector<const Underlying*> rows_;
    mutable std::map<std::size_t, std::map<int, double>> by_day_;  // of the assets asked for so far
};

}  // namespace optmc
