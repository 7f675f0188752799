#include "pricing/risk/shocks.hpp"

#include <cmath>

#include "pricing/require.hpp"
#include "pricing/risk/exposure.hpp"

namespace optmc {

BookNames::BookNames(std::span<const BookEntry> book) {
    for (const BookEntry& entry : book) {
        for (const std::string& name : underlyings_of(entry)) underlyings.insert(name);
        if (!entry.conversion.pair.empty()) pairs.insert(entry.conversion.pair);
    }
}

Shocks::Shocks(const StressScenario& scenario, const BookNames& names) : names_(names) {
    for (const Shock& shock : scenario.shocks) {
        const auto check = [&](bool holds, std::string_view what, std::string_view allowed) {
            if (!holds)
                refuse("shocks", fmt::format("{} in the scenario '{}'", what, scenario.name),
                       allowed);
        };
        const std::string& name = shock.underlying;
        check(shock.spot > -1 && shock.spot <= 100, fmt::format("a spot shock of {}", shock.spot),
              "a relative change above -1 and up to 100, such as -0.2 or -20%");
        check(std::abs(shock.vol) <= 5, fmt::format("a vol shock of {}", shock.vol),
              "a change from -5 to 5, such as 0.1 or 10%");
        check(std::abs(shock.rate) <= 1, fmt::format("a rate shock of {}", shock.rate),
              "a change from -1 to 1, such as 0.01 or 1%");
        check(name.empty() || names.underlyings.contains(name) || names.pairs.contains(name),
              fmt::format("a shock of '{}'", name),
              "only the book's underlyings, as it spells them");
        check(shocks_.emplace(name, &shock).second,
              fmt::format("a second shock of '{}'", name.empty() ? "*" : name),
              "one for each underlying");
    }
}

// A pair that only converts values moves only if it is named.
Shock Shocks::shock_of(std::string_view underlying) const {
    auto found = shocks_.find(underlying);
    if (found == shocks_.end() && names_.underlyings.contains(underlying)) found = shocks_.find("");
    if (found == shocks_.end()) return {};
    return {.spot = found->second->spot, .vol = found->second->vol, .rate = found->second->rate};
}

MarketChange Shocks::change_of(const BookEntry& entry) const {
    const std::span<const std::string> underlyings = underlyings_of(entry);
    MarketChange change{.rate_shift = shock_of(underlyings[0]).rate};
    for (const std::string& name : underlyings) {
        const Shock shock = shock_of(name);
        change.assets.push_back({.growth = 1 + shock.spot, .vol_shift = shock.vol});
    }
    return change;
}

double Shocks::exchange_growth(const BookEntry& entry) const {
    const auto& [rate, pair, is_inverse] = entry.conversion;
    const double growth = pair.empty() ? 1 : 1 + shock_of(pair).spot;
    return is_inverse ? 1 / growth : growth;
}

}  // namespace optmc
