// One stress scenario's shocks, checked against a book and found by underlying.
#pragma once

#include <map>
#include <set>
#include <string_view>

#include "optmc/stress.hpp"
#include "pricing/horizon/change.hpp"

namespace optmc {

// The names that a book gives a meaning to.
struct BookNames {
    explicit BookNames(std::span<const BookEntry> book);

    std::set<std::string_view> underlyings;  // of its positions
    std::set<std::string_view> pairs;        // that convert their values
};

class Shocks {
public:
    // Throws InputError. Both arguments must outlive it.
    Shocks(const StressScenario& scenario, const BookNames& names);

    // A trade on several underlyings takes the rate's shock of its first.
    [[nodiscard]] MarketChange change_of(const BookEntry& entry) const;

    // The factor by which the entry's exchange rate grows.
    [[nodiscard]] double exchange_growth(const BookEntry& entry) const;

private:
    [[nodiscard]] Shock shock_of(std::string_view underlying) const;

    const BookNames& names_;
    std::map<std::string_view, const Shock*> shocks_;
};

}  // namespace optmc
