// Makes one holding of the inputs and the market, and refuses the inputs that it would not use.
#include "io/trades/holding.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "io/books/sheet.hpp"
#include "io/text/text.hpp"
#include "io/trades/details.hpp"

namespace optmc::io {
namespace {

[[noreturn]] void refuse_unused_input(Field field, const Inputs& inputs, std::string_view why) {
    refuse(
        codes::unused, field,
        fmt::format("{} would not be used: {}", in_quotes(inputs.text(field).value_or("")), why));
}

// Without a payoff of its own, a holding gets a contract that has its dates and pays nothing.
void complete_for_paths(const Inputs& inputs, Terms& flags, TradeTerms& trade) {
    const ListText* const dates = trade.find(Field::dates);
    if (dates != nullptr && (flags.given() & maturity_terms).none()) {
        const Time last = parse_times(info(Field::dates).name, *dates).back();
        if (const Date* const date = std::get_if<Date>(&last)) {
            flags.set(Field::expiry, *date);
        } else {
            flags.set(Field::maturity, std::get<double>(last));
        }
    }
    if (trade.contract || inputs.has(Field::payoff)) return;
    if (flags.has(Field::strike) && trade.find(Field::underlyings) == nullptr &&
        !inputs.has(Field::frequency)) {
        if (!flags.has(Field::type)) flags.set(Field::type, choice_of(OptionType::call));
        return;
    }
    const bool has_own_dates =
        dates != nullptr || flags.has(Field::steps) || inputs.has(Field::frequency);
    trade.contract = Contract{has_own_dates ? "on dates:\n    pay 0\n" : "on expiry:\n    pay 0\n"};
    flags.set(Field::payoff, choice_of(Payoff::contract));
    flags.erase(Field::type);
    flags.erase(Field::strike);
}

Fallback fallback_for_one(const std::string& underlying, const Market& market, const Terms& flags) {
    if (!market.name.empty() && underlying.empty()) {
        refuse(codes::missing, Field::underlying,
               message("missing: name a row of {}, or several with {}", market.name,
                       mention(Field::underlyings)));
    }
    if (!market.name.empty() && market.find(underlying) == nullptr) {
        refuse(codes::missing, Field::underlying,
               fmt::format("{} has no row for {}{}: give it one", market.name,
                           in_quotes(underlying), market.near_name(underlying)));
    }
    return market.fallback_of(underlying, flags);
}

void check_lists_are_used(const Inputs& inputs, const TradeTerms& trade, bool has_several) {
    check_term_flags(trade,
                     trade.contract ? std::span{&*trade.contract, 1} : std::span<const Contract>{});
    for (const Field field : {Field::weights, Field::initial}) {
        if (trade.find(field) != nullptr && !trade.contract) {
            refuse_unused_input(field, inputs, "it goes only with a contract");
        }
    }
    for (const Field field : {Field::correlations, Field::correlation}) {
        if (inputs.has(field) && !has_several) {
            refuse_unused_input(field, inputs, "it goes only with several underlyings");
        }
    }
}

void check_details_are_used(const Inputs& inputs, const Terms& terms, const TradeTerms& trade,
                            const Market& market) {
    for (const Field field : detail_fields) {
        if (trade.detail(field) == nullptr) continue;
        const std::string_view why =
            why_unused_detail(field, terms, trade, market, inputs.has(Field::steps));
        if (!why.empty()) refuse_unused_input(field, inputs, why);
    }
    if (trade.monitored && inputs.has(Field::steps)) {
        refuse_unused_input(Field::steps, inputs, "the monitoring gives the dates already");
    }
}

// The flag is for this one holding, so it must agree with the market.
FoundCurrency currency_for_one(const Inputs& inputs, const std::string& underlying,
                               const Market& market) {
    const std::string stated = inputs.text(Field::currency).value_or("");
    FoundCurrency found = find_currency({stated, underlying}, market);
    if (!found.overruled.empty() && found.conflict.empty()) {
        refuse_unused_input(Field::currency, inputs,
                            fmt::format("{} gives {}", market.name, printable(found.overruled)));
    }
    return found;
}

void refuse_flat_beside_table(const Inputs& inputs, Model model, const Market& market,
                              const MarketUse& use) {
    if (inputs.has(Field::rate) &&
        (inputs.has(Field::curves) || use.from_tables[index_of(Field::rate)])) {
        refuse(codes::conflict, Field::rate,
               message("cannot be given with {} ({}): use one of them", mention(Field::curves),
                       market.curves_name));
    }
    if (inputs.has(Field::vol) &&
        (inputs.has(Field::vols) || use.from_tables[index_of(Field::vol)] ||
         (use.has_surface && model == Model::local_vol))) {
        refuse(codes::conflict, Field::vol,
               message("cannot be given with {} ({}): use one of them", mention(Field::vols),
                       market.surface_names.file));
    }
}

// `from_flags` are the terms that some asset would take from a flag.
void check_flags_are_used(const Inputs& inputs, const Terms& flags, const Terms& terms,
                          TermSet usable, TermSet from_flags, const Market& market,
                          const MarketUse& use, Diagnostics& diagnostics) {
    if (market.is_dated || market.fixings) usable.set(index_of(Field::valuation_date));
    for (const Field field : term_fields) {
        const std::size_t index = index_of(field);
        if (!flags.has(field) || !inputs.has(field)) continue;
        if (!usable[index]) refuse_unused_input(field, inputs, why_unused(field, terms));
        if (!from_flags[index] || use.from_tables[index]) {
            diagnostics.warn(
                codes::unused, {.field = info(field).name},
                message("{} is not used, as {} gives it and comes first", mention(field),
                        use.from_tables[index] ? market.curves_name : market.name));
        }
    }
    for (const Field field : term_fields) {
        if (!use.flat[index_of(field)]) continue;
        diagnostics.warn(codes::assumed, {.field = info(field).name}, flat_warning(field, market));
    }
}

// A vol's size is judged under the holding's model, so other rows of the market are not judged.
void check_market_vols(const Market& market, const Holding& holding, Diagnostics& diagnostics) {
    if (!market.sheet) return;
    const bool has_list = holding.trade && !holding.trade->underlyings.empty();
    std::set<const Terms*> used;
    for (const std::string& name :
         has_list ? holding.trade->underlyings : std::vector{holding.underlying}) {
        used.insert(market.find(name));
    }
    const std::size_t names = market.sheet->columns().find(Field::underlying).value();
    const auto model_of_row = [&](std::size_t row) -> std::optional<Model> {
        const bool is_used = used.contains(market.find(trim(market.table->cell(row, names).text)));
        return is_used ? std::optional{holding.position.model} : std::nullopt;
    };
    market.sheet->check_vols(model_of_row, diagnostics);
}

}  // namespace

Holding read_holding(const Inputs& inputs, Diagnostics& diagnostics, const Market& market,
                     Purpose purpose) {
    Terms flags = read_terms(inputs, diagnostics);
    TradeTerms trade = read_trade_terms(inputs);
    if (inputs.has(Field::contract)) flags.set(Field::payoff, choice_of(Payoff::contract));
    if (purpose == Purpose::paths) complete_for_paths(inputs, flags, trade);
    const std::optional<Assets> assets = assets_of(trade, market, flags);
    const std::string underlying =
        assets ? joined_names(assets->names()) : inputs.text(Field::underlying).value_or("");
    const Fallback fallback =
        assets ? assets->fallback() : fallback_for_one(underlying, market, flags);
    Terms terms = fallback.terms;
    TermSet in_market = fallback.in_market.value_or(TermSet{});
    if (payoff_of(terms) != payoff_of(flags) && (trade.contract || is_contract(payoff_of(terms)))) {
        refuse(codes::conflict, Field::payoff,
               fmt::format("{} gives {}: for a contract, leave the market's payoff empty",
                           market.name, name_of(payoff_of(terms))));
    }
    // As in a book, the market's exercise and steps are for the positions that need them.
    const auto pass_over_market = [&](Field field) {
        terms.set(field, flags[field]);
        in_market.reset(index_of(field));
    };
    if (!may_be_exercised(payoff_of(terms))) pass_over_market(Field::exercise);
    if (exercise_of(terms) == Exercise::american && !needs_dates(terms, trade.contract))
        pass_over_market(Field::steps);
    check_lists_are_used(inputs, trade, assets && assets->names().size() > 1);
    const TermSet from_flags = assets ? assets->from_flags() : terms.given() & ~in_market;

    const std::vector<std::string> held = assets ? assets->names() : std::vector{underlying};
    check_table_names(held, market, diagnostics);
    const FoundCurrency currency = currency_for_one(inputs, underlying, market);
    const bool stands_in = purpose == Purpose::implied_vol && !assets;
    if (stands_in) terms.set(Field::vol, Annual{stand_in_vol});
    const TermSet own = stands_in ? term_set({Field::vol}) : TermSet{};
    const MarketUse use =
        use_market({.underlyings = held, .currency = currency, .own = own}, market, terms);
    refuse_flat_beside_table(inputs, model_of(terms), market, use);
    trade.monitored = monitored_frequency(terms, trade.contract);
    check_details_are_used(inputs, terms, trade, market);

    auto [holding, usable] = to_trade({terms, {}, trade, assets, market, use, underlying});
    holding.id = inputs.text(Field::id).value_or("");
    holding.underlying = underlying;
    holding.currency = currency.currency;
    if (purpose != Purpose::paths && is_plain(*holding.trade)) {
        holding.trade = nullptr;
    } else {
        holding.market = market_data_for(std::span{&holding.trade, 1}, held, market,
                                         {.terms = flags}, diagnostics);
    }
    check_flags_are_used(inputs, flags, terms, usable, from_flags, market, use, diagnostics);
    if (const auto vol = flags.get<Annual>(Field::vol)) {
        check_unit(Field::vol, *vol, diagnostics, model_of(terms));
    }
    if (usable[index_of(Field::vol)] && terms.has(Field::vol) && !stands_in)
        check_market_vols(market, holding, diagnostics);
    return holding;
}

}  // namespace optmc::io
