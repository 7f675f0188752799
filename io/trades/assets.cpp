// Looks up a trade's assets in the market, and checks that it says enough of them.
#include "io/trades/assets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "io/market/currencies.hpp"
#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// A missing term counts as its default, if it has one.
bool agree_on(Field field, const Terms& a, const Terms& b) {
    if (!a.has(field) && !b.has(field)) return true;
    const std::string_view usual = info(field).fallback;
    if ((!a.has(field) || !b.has(field)) && usual.empty()) return false;
    const auto value_in = [&](const Terms& terms) {
        return terms.has(field) ? terms[field] : parse_value(field, usual);
    };
    if (info(field).domain.kind == Kind::date) return a.get<Date>(field) == b.get<Date>(field);
    return number_in(value_in(a)) == number_in(value_in(b));
}

Underlying underlying_from(const std::string& name, const Terms& terms) {
    const auto number = [&](Field field) {
        return terms.has(field) ? number_in(terms[field]) : required;
    };
    Underlying asset{.name = name,
                     .spot = number(Field::spot),
                     .vol = number(Field::vol),
                     .v0 = number(Field::v0),
                     .kappa = number(Field::kappa),
                     .theta = number(Field::theta),
                     .xi = number(Field::xi),
                     .rho = number(Field::rho),
                     .jump_intensity = number(Field::jump_intensity),
                     .jump_mean = number(Field::jump_mean),
                     .jump_vol = number(Field::jump_vol)};
    if (terms.has(Field::dividend)) asset.dividend = number(Field::dividend);
    if (terms.has(Field::foreign_rate)) asset.foreign_rate = number(Field::foreign_rate);
    return asset;
}

MarketData data_of(std::span<const std::string> names, const Market& market, const Terms& flags) {
    MarketData data{.correlations = market.correlations,
                    .correlation = market.correlation,
                    .curves = market.curves,
                    .today = market.today};
    for (const std::string& name : names) {
        const std::string_view known = name == unnamed_underlying ? std::string_view{} : name;
        Underlying& asset = data.underlyings.emplace_back(
            underlying_from(name, market.fallback_of(known, flags).terms));
        if (const auto* const dividends = market.dividends_of(known))
            asset.cash_dividends = *dividends;
        if (const VolSurface* const surface = market.surface_of(known)) asset.vols = *surface;
        const std::string foreign = find_currency({.underlyings = known}, market).foreign;
        if (!has_named_curve(foreign, market)) continue;
        asset.foreign_currency = foreign;
        asset.foreign_rate.reset();
    }
    return data;
}

void refuse_shared_curve(const std::set<std::string>& currencies, const Market& market) {
    if (currencies.size() < 2 || !market.curves.front().currency.empty()) return;
    throw input_error(codes::ambiguous,
                      {.file = market.curves_name, .field = role_of(Field::curves)},
                      fmt::format("its curve names no currency, and the positions are in {}: add a "
                                  "column currency, and a curve for each",
                                  quoted_list(std::vector(currencies.begin(), currencies.end()))));
}

}  // namespace

Assets::Assets(std::span<const std::string> names, const Market& market, const Terms& flags)
    : market_(&market), flags_(&flags) {
    TermSet in_market;
    in_all_.set();
    for (const std::string& name : names) {
        const Fallback asset = market.fallback_of(name, flags);
        if (!asset.in_market && name.find(',') != std::string::npos) {
            refuse_value(Field::underlyings, name);
        }
        if (!asset.in_market && !market.name.empty()) {
            refuse(codes::missing, Field::underlyings,
                   fmt::format("{} has no row for {}{}: give each underlying one", market.name,
                               in_quotes(name), market.near_name(name)));
        }
        if (names_.empty()) fallback_ = asset;
        names_.emplace_back(market.spelling_of(name));
        in_market |= asset.in_market.value_or(TermSet{});
        from_flags_ |= asset.terms.given() & ~asset.in_market.value_or(TermSet{});
        in_all_ &= asset.terms.given();
        for (const Field field : term_fields) {
            if (!agree_on(field, asset.terms, fallback_.terms)) differing_.set(index_of(field));
            if (asset_terms[index_of(field)] && !fallback_.terms.has(field)) {
                fallback_.terms.set(field, asset.terms[field]);
            }
        }
    }
    fallback_.in_market = in_market;
}

void Assets::check(const Terms& terms, TermSet own, TermNeeds needs, bool takes_surfaces) const {
    if ((own & maturity_terms).any()) own |= maturity_terms;
    // The model comes first, as it decides which of the other terms matter.
    const auto require_shared = [&](Field field) {
        if (own[index_of(field)] || !differing_[index_of(field)]) return;
        refuse(codes::conflict, field,
               fmt::format("a trade has one, and {} does not give the same to {}: give the trade "
                           "its own in a book, or make them agree",
                           market_->name, quoted_list(names_)));
    };
    require_shared(Field::model);
    for (const Field field : term_fields) {
        const std::size_t index = index_of(field);
        if (!needs.usable[index]) continue;
        if (!asset_terms[index]) {
            require_shared(field);
        } else if (own[index] && (differing_[index] || !agree_on(field, terms, fallback_.terms))) {
            refuse(codes::conflict, field,
                   message("{} is not allowed beside underlyings, each of which takes its own from "
                           "the {} file or a flag: leave the cell empty",
                           number_in(terms[field]), mention(Field::market)));
        } else if (needs.required[index] && !in_all_[index]) {
            require_in_each(field, takes_surfaces);
        }
    }
    if (names_.size() == 1) return;
    const std::string conflict =
        find_currency({.underlyings = joined_names(names_)}, *market_).conflict;
    if (!conflict.empty()) refuse(codes::conflict, Field::currency, conflict);
    check_correlations();
}

void Assets::require_in_each(Field field, bool takes_surfaces) const {
    const auto lacking = std::ranges::find_if(names_, [&](const std::string& name) {
        if (field == Field::vol && takes_surfaces && market_->surface_of(name) != nullptr)
            return false;
        return !market_->fallback_of(name, *flags_).terms.has(field);
    });
    if (lacking == names_.end()) return;
    const Message file = market_->name.empty() ? message("a {} file", mention(Field::market))
                                               : Message{market_->name};
    refuse(codes::missing, Field::underlyings,
           message("{} has no {}: give it one in {}, or give {} for all that lack it",
                   in_quotes(*lacking), info(field).name, file, mention(field)));
}

void Assets::check_correlations() const {
    if (market_->correlation) return;
    if (market_->correlations_name.empty()) {
        refuse(codes::missing, Field::correlations,
               message("missing: several underlyings need {} FILE, or {} for every pair",
                       mention(Field::correlations), mention(Field::correlation)));
    }
    const std::vector<std::string>& known = market_->correlations.underlyings;
    for (const std::string& name : names_) {
        if (std::ranges::find(known, name) != known.end()) continue;
        refuse(codes::missing, Field::correlations,
               fmt::format("{} has no row for {}: give each underlying one",
                           market_->correlations_name, in_quotes(name)));
    }
}

std::string joined_names(std::span<const std::string> names) {
    return fmt::to_string(fmt::join(names, ";"));
}

std::vector<std::string> single_names(std::span<const std::string> names, const Market& market) {
    std::vector<std::string> singles;
    std::set<std::string> keys;
    for (const std::string& list : names) {
        for (const std::string_view name : split(list, ';')) {
            if (keys.insert(market.key_of_name(name)).second) singles.emplace_back(name);
        }
    }
    return singles;
}

std::shared_ptr<const MarketData> market_data_of(std::span<const std::string> names,
                                                 const Market& market, const Terms& flags) {
    return std::make_shared<const MarketData>(data_of(names, market, flags));
}

std::shared_ptr<const MarketData> market_data_for(
    std::span<const std::shared_ptr<const DatedTrade>> trades, std::span<const std::string> held,
    const Market& market, const BookOptions& options, Diagnostics& diagnostics) {
    std::set<std::string> names;
    std::set<std::string> currencies;
    std::set<std::optional<Date>> days;
    bool takes_fixings = false;
    for (const auto& trade : trades) {
        if (!trade) continue;
        names.insert(trade->underlyings.begin(), trade->underlyings.end());
        if (!trade->underlying.empty()) names.insert(trade->underlying);
        if (!trade->currency.empty()) currencies.insert(trade->currency);
        if (trade->today) days.insert(trade->today);
        takes_fixings = takes_fixings || std::ranges::count(trade->tables, Field::fixings) > 0;
    }
    refuse_shared_curve(currencies, market);
    MarketData data = data_of(std::vector(names.begin(), names.end()), market, options.terms);
    if (!market.is_dated && !takes_fixings)
        data.today = days.size() == 1 ? *days.begin() : std::nullopt;
    if (takes_fixings) {
        FixingsByName fixings = read_fixings(held, market, options.conventions, diagnostics);
        for (Underlying& asset : data.underlyings) {
            asset.fixings =
                fixings[market.key_of_name(asset.name == unnamed_underlying ? "" : asset.name)];
        }
    }
    return std::make_shared<const MarketData>(std::move(data));
}

InputError with_market_file(const InputError& error, const Market& market) {
    Diagnostic fault = error.diagnostic();
    if (fault.field == info(Field::correlations).name) fault.file = market.correlations_name;
    return InputError{std::move(fault)};
}

}  // namespace optmc::io
