// Looks up a trade's assets in the market, and checks that it says enough of them.
#include "io/trades/assets.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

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

void Assets::check(const Terms& terms, TermSet own, TermNeeds needs) const {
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
            refuse_lacking(field);
        }
    }
    if (names_.size() > 1) check_correlations();
}

void Assets::refuse_lacking(Field field) const {
    const auto lacking = std::ranges::find_if(names_, [&](const std::string& name) {
        return !market_->fallback_of(name, *flags_).terms.has(field);
    });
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

std::shared_ptr<const MarketData> market_data_of(std::span<const std::string> names,
                                                 const Market& market, const Terms& flags) {
    MarketData data{.correlations = market.correlations, .correlation = market.correlation};
    for (const std::string& name : names) {
        data.underlyings.push_back(underlying_from(name, market.fallback_of(name, flags).terms));
    }
    return std::make_shared<const MarketData>(std::move(data));
}

InputError with_market_file(const InputError& error, const Market& market) {
    Diagnostic fault = error.diagnostic();
    if (fault.field == info(Field::correlations).name) fault.file = market.correlations_name;
    return InputError{std::move(fault)};
}

}  // namespace optmc::io
