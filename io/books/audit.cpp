// Warns of terms that were filled in from a fallback, and of terms that no position used.
#include "io/books/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <utility>
#include <vector>

#include "io/text/numbers.hpp"
#include "io/text/text.hpp"
#include "io/trades/market_use.hpp"

namespace optmc::io {
namespace {

// This sorts hashes, which for a million ids takes a third of the time and memory of a set.
void warn_of_repeated_ids(const Book& book, Diagnostics& diagnostics) {
    std::vector<std::pair<std::size_t, std::size_t>> by_hash;
    by_hash.reserve(book.entries.size());
    // Only the few ids that share a bucket need sorting.
    const std::size_t mask = std::bit_ceil(16 * book.entries.size()) - 1;
    std::vector<bool> is_used(mask + 1);
    std::vector<bool> is_shared(mask + 1);
    for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
        if (is_missing(book.id(entry))) continue;
        const std::size_t hash = std::hash<std::string_view>{}(book.id(entry));
        (is_used[hash & mask] ? is_shared : is_used)[hash & mask] = true;
        by_hash.emplace_back(hash, entry);
    }
    std::erase_if(by_hash, [&](const auto& one) { return !is_shared[one.first & mask]; });
    std::ranges::sort(by_hash);
    std::vector<std::size_t> repeats;
    for (std::size_t i = 1; i < by_hash.size(); ++i) {
        if (by_hash[i].first == by_hash[i - 1].first &&
            book.id(by_hash[i].second) == book.id(by_hash[i - 1].second)) {
            repeats.push_back(by_hash[i].second);
        }
    }
    std::ranges::sort(repeats);
    Occurrences where;
    for (const std::size_t entry : repeats) where.add(book.entries[entry].line, book.id(entry));
    if (where) {
        diagnostics.warn_at(
            where, codes::repeated, {.file = book.name, .field = role_of(Field::id)},
            fmt::format("an id is repeated, first {}; each row is a position of its own",
                        in_quotes(book.id(repeats.front()))));
    }
}

// Books often put 0 in a cell that does not apply, so an unused 0 draws no warning.
bool is_zero(const Terms& terms, Field field) {
    switch (info(field).domain.kind) {
        case Kind::annual: return terms.get<Annual>(field).value_or(Annual{}).fraction == 0;
        case Kind::number: return terms.get<double>(field) == 0.0;
        default: return false;
    }
}

}  // namespace

void Audit::add(const Provenance& position) {
    const RowTerms& row = position.row;
    const TermSet own = position.own;
    const TermSet in_market = position.in_market.value_or(TermSet{});
    const TermSet usable = row.is_stock      ? stock_terms & (own | ~term_set({Field::multiplier}))
                           : position.usable ? *position.usable
                                             : usable_terms(position.resolved);
    const TermSet used = position.resolved.given() & usable;
    used_from_rows_ |= (used & own) | (row.is_stock ? term_set({Field::type}) : TermSet{});
    used_from_market_ |= used & ~own & in_market;
    used_from_flags_ |= used & ~own & ~in_market;
    has_trades_ = has_trades_ || position.usable;
    used_trade_flags_.insert(position.trade_flags.begin(), position.trade_flags.end());

    TermSet answered = (own & maturity_terms).any() ? own | maturity_terms : own;
    answered |= position.from_tables;
    for (std::size_t index = 0; position.flat.any() && index < term_count; ++index) {
        if (position.flat[index]) flat_[static_cast<Field>(index)].add(position.line, position.id);
    }
    for (const Field field : position.unused_details)
        unused_details_[field].add(position.line, position.id);
    if (position.assets != nullptr) {
        used_from_flags_ |= used & ~own & position.assets->from_flags();
        answered |= asset_terms;
    }
    TermSet missing = sheet_->terms() & usable & ~answered;
    if (!position.resolved.has(Field::steps)) {
        missing.reset(index_of(Field::steps));  // a vanilla does not need steps
    }
    if (row.linear_type) missing.reset(index_of(Field::payoff));
    if (row.linear_type || !may_be_exercised(payoff_of(position.resolved)))
        missing.reset(index_of(Field::exercise));
    for (std::size_t index = 0; missing.any() && index < term_count; ++index) {
        if (missing[index]) missing_.at(index).add(position.line, position.id);
    }
    const TermSet unused = own & ~usable & ~term_set({Field::valuation_date, Field::day_count});
    for (std::size_t index = 0; unused.any() && index < term_count; ++index) {
        if (unused[index] && !is_zero(row.terms, static_cast<Field>(index))) {
            unused_.at(index).add(position.line, position.id);
        }
    }
    if (!position.in_market && (market_->terms & usable & ~answered).any()) {
        first_not_in_market_ =
            not_in_market_ ? first_not_in_market_ : std::string{position.underlying};
        not_in_market_.add(position.line, position.id);
    }
    add_doubts(position, used);
}

void Audit::add_doubts(const Provenance& position, TermSet used) {
    const RowTerms& row = position.row;
    if (row.is_listed && !position.resolved.has(Field::exercise))
        maybe_american_.add(position.line, position.id);
    if (has_symbols_ && !row.is_listed && !row.is_stock && !used[index_of(Field::multiplier)]) {
        unlisted_.add(position.line, position.id);
    }
    if (position.multiplier_assumed) multiplier_assumed_.add(position.line, position.id);
    if (position.maturities_differ) maturities_differ_.add(position.line, position.id);
    if (row.has_strike) stock_with_strike_.add(position.line, position.id);
}

void Audit::add(const Audit& later_rows) {
    has_trades_ = has_trades_ || later_rows.has_trades_;
    used_from_rows_ |= later_rows.used_from_rows_;
    used_from_market_ |= later_rows.used_from_market_;
    used_from_flags_ |= later_rows.used_from_flags_;
    used_trade_flags_.insert(later_rows.used_trade_flags_.begin(),
                             later_rows.used_trade_flags_.end());
    for (std::size_t index = 0; index < term_count; ++index) {
        missing_.at(index).add(later_rows.missing_.at(index));
        unused_.at(index).add(later_rows.unused_.at(index));
    }
    for (const auto& [field, rows] : later_rows.flat_) flat_[field].add(rows);
    for (const auto& [field, rows] : later_rows.unused_details_) unused_details_[field].add(rows);
    if (!not_in_market_) first_not_in_market_ = later_rows.first_not_in_market_;
    for (const auto kind :
         {&Audit::not_in_market_, &Audit::maybe_american_, &Audit::unlisted_,
          &Audit::multiplier_assumed_, &Audit::maturities_differ_, &Audit::stock_with_strike_}) {
        (this->*kind).add(later_rows.*kind);
    }
}

void Audit::report(const Book& book, Diagnostics& diagnostics) const {
    warn_of_repeated_ids(book, diagnostics);
    report_rows(diagnostics);
    if (book.bad_rows() == book.entries.size()) return;
    report_unused(diagnostics);
    report_unused_trade_flags(diagnostics);
}

void Audit::report_rows(Diagnostics& diagnostics) const {
    const auto warn = [&](const Occurrences& where, Code code, Field field, const Message& text) {
        diagnostics.warn_at(where, code, sheet_->table().about(role_of(field)), text);
    };
    for (const Field field : term_fields) {
        const std::string label = sheet_->label(role_of(field));
        const Occurrences& missing = missing_.at(index_of(field));
        warn(missing, codes::assumed, field,
             fmt::format(
                 "{}: {} {} missing, and filled from the market file, the flag or the default",
                 label, with_commas(missing.count()),
                 missing.count() == 1 ? "cell is" : "cells are"));
        if (used_from_rows_[index_of(field)]) {
            warn(unused_.at(index_of(field)), codes::unused, field,
                 label + ": not used by the row's model or payoff");
        }
    }
    for (const auto& [field, rows] : flat_)
        warn(rows, codes::assumed, field, flat_warning(field, *market_));
    for (const auto& [field, rows] : unused_details_) {
        warn(rows, codes::unused, field,
             fmt::format("{}: not used by the row's model, payoff or dates", role_of(field)));
    }
    warn(not_in_market_, codes::assumed, Field::underlying,
         fmt::format("the underlying is not in {}, first {}, so flags and defaults apply",
                     market_->name, in_quotes(first_not_in_market_)));
    warn(
        maturities_differ_, codes::conflict, Field::maturity,
        "expiry, days and maturity differ by over a day; the first of these that is given is used");
    warn(unlisted_, codes::assumed, Field::multiplier,
         "no OCC symbol, so the multiplier is 1, and not 100 as in a row that has one");
    warn(multiplier_assumed_, codes::assumed, Field::multiplier,
         message("the contract's name states no multiplier, so it is 100, as for a listed US "
                 "option; give {} or a column to say what it is",
                 mention(Field::multiplier)));
    warn(stock_with_strike_, codes::unused, Field::strike,
         "priced as stock, though it has a strike");
    warn(
        maybe_american_, codes::assumed, Field::exercise,
        message("listed options may be American, and are priced as European: give {0} american, or "
                "{0} european if that is right, or a column exercise for a book that has both",
                mention(Field::exercise)));
}

void Audit::report_unused(Diagnostics& diagnostics) const {
    // The market file may be there for its currencies and exchange rates alone.
    const bool converts = options_->report_currency.has_value();
    const bool has_tables = market_->has_pricing_tables() || market_->fixings;
    if (!market_->name.empty() && used_from_market_.none() && !converts &&
        (market_->currencies.empty() || market_->curves.empty())) {
        diagnostics.warn_verbatim(codes::unused, {market_->name},
                                  market_->name + " is used by no position");
    }
    for (const Field field : term_fields) {
        const std::size_t index = index_of(field);
        const Role role = role_of(field);
        if (field == Field::vol && !options_->needs_vols) continue;
        if (sheet_->terms()[index] && !used_from_rows_[index] && !missing_.at(index)) {
            diagnostics.warn(codes::unused, sheet_->table().about(role),
                             sheet_->label(role) + " is used by no position");
        }
        if (market_->terms[index] && !used_from_market_[index] && used_from_market_.any() &&
            !(converts && field == Field::spot)) {
            diagnostics.warn(codes::unused, {.file = market_->name, .field = role},
                             fmt::format("the column for {} is used by no position", role));
        }
        if (options_->terms.has(field) && !used_from_flags_[index] &&
            !(has_tables && field == Field::valuation_date)) {
            warn_of_unused_flag(field, diagnostics);
        }
    }
    const TermSet used = used_from_rows_ | used_from_market_ | used_from_flags_;
    if (options_->vol_unit && !used[index_of(Field::vol)] && market_->surfaces.empty()) {
        warn_of_unused_flag(Field::vol_unit, diagnostics);
    }
    if (options_->rate_unit && !used[index_of(Field::rate)] && market_->curves.empty()) {
        warn_of_unused_flag(Field::rate_unit, diagnostics);
    }
    if (options_->conventions.date_order && !has_trades_ && !has_tables &&
        !sheet_->contracts().has_names() &&
        ((sheet_->terms() | market_->terms) & term_set({Field::expiry, Field::valuation_date}))
            .none()) {
        warn_of_unused_flag(Field::date_order, diagnostics);
    }
}

void Audit::report_unused_trade_flags(Diagnostics& diagnostics) const {
    const TradeTerms& flags = options_->trade;
    const bool has_text = flags.contract && (payoff_of(options_->terms) == Payoff::contract ||
                                             !options_->terms.has(Field::payoff));
    if (has_text && !used_trade_flags_.contains(role_of(Field::contract))) {
        warn_of_unused_flag(Field::contract, diagnostics);
    }
    for (const auto& [name, list] : flags.lists) {
        if (used_trade_flags_.contains(name)) continue;
        diagnostics.warn(codes::unused, {.field = name},
                         fmt::format("the flag for {} is used by no position", name));
    }
}

void warn_of_unused_flag(Field field, Diagnostics& diagnostics) {
    diagnostics.warn(codes::unused, {.field = role_of(field)},
                     message("{} is used by no position", mention(field)));
}

}  // namespace optmc::io
