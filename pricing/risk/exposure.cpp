#include "pricing/risk/exposure.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "pricing/require.hpp"
#include "pricing/risk/legs.hpp"
#include "pricing/risk/warning_pool.hpp"
#include "pricing/trades/flat.hpp"

namespace optmc {
namespace {

void require_lognormal_spot(double spot) {
    require(spot >= 1e-100 && spot <= 1e100, "spot", spot,
            "a spot from 1e-100 to 1e100, as the moves of risk are lognormal");
}

Exposure trade_exposure(const BookEntry& entry, const MarketIndex& market) {
    Exposure exposure{.trade = std::make_shared<const HeldTrade>(trade_of(entry), market)};
    const Trade& trade = exposure.trade->trade();
    for (const AssetMarket& asset : exposure.trade->assets())
        require_lognormal_spot(asset.flat.spot);
    exposure.has_vol = !trade.linear_type;
    if (!trade.linear_type) {
        const bool may_have_legs = !trade.contract && has_legs(trade.position);
        const std::optional<FlatEquivalent> twin =
            may_have_legs ? twin_of(trade, market) : std::nullopt;
        exposure.has_legs = twin.has_value();
        if (twin) {
            validate_legs(twin->position);
            exposure.flat = std::make_shared<const Position>(twin->position);
            const Forwards& forwards = exposure.trade->assets()[0].forwards;
            if (forwards.rate.is_flat() && forwards.yield.is_flat() && forwards.dividends.empty())
                exposure.option = exposure.flat.get();
        }
    }
    if (exposure.option == nullptr) exposure.key = exposure.trade->key();
    return exposure;
}

Exposure exposure_of(const BookEntry& entry, const MarketIndex& market) {
    units_of(entry);
    const auto* const option = std::get_if<Position>(&entry.terms);
    if (entry.trade || (option != nullptr && !has_legs(*option)))
        return trade_exposure(entry, market);
    if (option == nullptr) return {};
    validate_legs(*option);
    return {.option = option, .has_vol = true};
}

double spot_of(const BookEntry& entry, const Exposure& exposure, std::size_t asset) {
    if (exposure.trade) return exposure.trade->assets()[asset].flat.spot;
    return std::visit([](const auto& terms) { return terms.spot; }, entry.terms);
}

void require_one_spot_each(std::span<const BookEntry> book, std::span<const Exposure> exposures) {
    std::map<std::string_view, std::pair<std::size_t, double>> first_on;
    for (std::size_t i = 0; i < book.size(); ++i) {
        const std::span<const std::string> names = underlyings_of(book[i]);
        for (std::size_t asset = 0; asset < names.size(); ++asset) {
            const double spot = spot_of(book[i], exposures[i], asset);
            const auto [first, first_spot] =
                first_on.try_emplace(names[asset], i, spot).first->second;
            if (first_spot == spot) continue;
            throw InputError(
                "book", fmt::format("the underlying '{}' has two spots, {} for {} and {} for {}: "
                                    "give it one, or give a future a name of its own",
                                    names[asset], first_spot, label_of(book, first), spot,
                                    label_of(book, i)));
        }
    }
    require(first_on.size() <= max_underlyings, "book",
            fmt::format("a book on {} underlyings", first_on.size()), "at most 5000");
}

}  // namespace

void one_by_one(std::size_t items, const std::function<void(std::size_t)>& work) {
    for (std::size_t i = 0; i < items; ++i) work(i);
}

std::string label_of(std::span<const BookEntry> book, std::size_t index) {
    return book[index].id.empty() ? fmt::format("the position at index {}", index)
                                  : fmt::format("position '{}'", book[index].id);
}

void for_entry(std::span<const BookEntry> book, std::size_t index,
               const std::function<void()>& step) {
    try {
        step();
    } catch (const InputError& error) {
        Diagnostic placed = error.diagnostic();
        placed.id = book[index].id;
        placed.message.text += fmt::format(" ({})", label_of(book, index));
        throw InputError(std::move(placed));
    }
}

Trade trade_of(const BookEntry& entry) {
    Trade trade = entry.trade ? *entry.trade : Trade{.position = std::get<Position>(entry.terms)};
    trade.id = entry.id;
    return trade;
}

std::span<const std::string> underlyings_of(const BookEntry& entry) {
    if (entry.trade && !entry.trade->underlyings.empty()) return entry.trade->underlyings;
    return {&entry.underlying, 1};
}

double units_of(const BookEntry& entry) {
    const auto units_in = [](const auto& terms) {
        require(terms.multiplier > 0, "multiplier", terms.multiplier, "a number above 0");
        return terms.quantity * terms.multiplier;
    };
    if (const auto* const stock = std::get_if<Stock>(&entry.terms);
        stock != nullptr && !entry.trade) {
        require(stock->spot >= 1e-100 && stock->spot <= 1e100, "spot", stock->spot,
                "a price from 1e-100 to 1e100");
    }
    const double units =
        entry.trade ? units_in(entry.trade->position) : std::visit(units_in, entry.terms);
    require(std::abs(units) <= 1e100, "quantity", units,
            "a quantity whose product with the multiplier is within -1e100 to 1e100");
    const double rate = entry.conversion.rate;
    require(rate >= 1e-30 && rate <= 1e30, "conversion", rate,
            "an exchange rate from 1e-30 to 1e30");
    return units * rate;
}

std::vector<Exposure> exposures_of(std::span<const BookEntry> book, const MarketIndex& market,
                                   const ForEach& for_each) {
    require(!book.empty() && book.size() <= max_positions, "book",
            fmt::format("a book of {} positions", book.size()), "1 to 10000000");
    std::vector<Exposure> exposures(book.size());
    for_each(book.size(), [&](std::size_t i) {
        for_entry(book, i, [&] { exposures[i] = exposure_of(book[i], market); });
    });
    require_one_spot_each(book, exposures);
    return exposures;
}

std::vector<Diagnostic> warnings_of(std::span<const BookEntry> book,
                                    const std::function<const HeldTrade*(std::size_t)>& trade_at) {
    WarningPool pool;
    for (std::size_t i = 0; i < book.size(); ++i) {
        const HeldTrade* const trade = trade_at(i);
        if (trade == nullptr) continue;
        for (const Diagnostic& warning : trade->warnings())
            pool.add(warning, book[i].id, label_of(book, i));
    }
    return pool.warnings();
}

}  // namespace optmc
