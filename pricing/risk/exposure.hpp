// A book's entries, checked, and sorted into the ways in which they are valued.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "optmc/risk.hpp"
#include "pricing/horizon/held_trade.hpp"

namespace optmc {

// Calls work(i) for each i below `items`, on any threads. It rethrows the first item's failure.
using ForEach =
    std::function<void(std::size_t items, const std::function<void(std::size_t)>& work)>;

void one_by_one(std::size_t items, const std::function<void(std::size_t)>& work);

// "position 'T1'", "the position at index 3".
std::string label_of(std::span<const BookEntry> book, std::size_t index);

// Runs a step for one entry, and rethrows its InputError with the entry's name.
void for_entry(std::span<const BookEntry> book, std::size_t index,
               const std::function<void()>& step);

// An entry as a trade of its own. It must not be a stock.
Trade trade_of(const BookEntry& entry);

// The underlyings that move an entry.
std::span<const std::string> underlyings_of(const BookEntry& entry);

// The quantity, times the multiplier and today's exchange rate. Throws InputError.
double units_of(const BookEntry& entry);

// With none of the first two, it is a stock.
struct Exposure {
    const Position* option = nullptr;  // a European with a formula, on a flat market
    std::shared_ptr<const HeldTrade> trade{};
    std::string key{};     // the trade's
    bool has_legs = true;  // whether its value is a formula of its moves (leg.hpp)
    bool has_vol = false;

    std::shared_ptr<const Position> flat{};  // today's, of a trade that has legs and is an option

    [[nodiscard]] bool is_stock() const { return option == nullptr && trade == nullptr; }
    [[nodiscard]] double maturity() const {
        return option != nullptr ? option->maturity : trade->trade().position.maturity;
    }
};

// Throws InputError for the first bad entry, and for an underlying with two spots. The results
// refer to the book and the market.
std::vector<Exposure> exposures_of(std::span<const BookEntry> book, const MarketIndex& market,
                                   const ForEach& for_each);

// The first warning of each kind that the trades have today, with the number of others.
std::vector<Diagnostic> warnings_of(std::span<const BookEntry> book,
                                    const std::function<const HeldTrade*(std::size_t)>& trade_at);

}  // namespace optmc
