// Works out which terms a trade needs, and gives its contract their values.
#include "io/trades/to_trade.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "io/text/text.hpp"

namespace optmc::io {
namespace {

// The terms of a contract that Trade keeps in its position.
constexpr std::array level_fields{Field::strike, Field::barrier};

// The numeric field of a position that has exactly this name.
std::optional<Field> field_of_term(const ContractTerm& term) {
    const auto field = find_field(term.name);
    if (term.is_schedule || !field || info(*field).name != term.name) return std::nullopt;
    const Kind kind = info(*field).domain.kind;
    const bool is_numeric = kind == Kind::number || kind == Kind::annual || kind == Kind::count;
    return is_numeric && index_of(*field) < term_count ? field : std::nullopt;
}

// A strike or a barrier that was given as a term takes the place of the market's. If it is a list,
// it stays a term.
Terms with_level_terms(const TradeSources& sources) {
    Terms terms = sources.terms;
    for (const Field field : level_fields) {
        const ListText* const list = sources.trade.find(field);
        if (list == nullptr || sources.own[index_of(field)]) continue;
        const std::vector<double> values = parse_numbers(info(field).name, *list);
        terms.set(field, values.size() == 1 ? Value{values.front()} : Value{});
    }
    return terms;
}

TermNeeds contract_needs(const Terms& terms, const TradeSources& sources,
                         const Contract& contract) {
    constexpr std::size_t monitoring = index_of(Field::monitoring);
    TermSet usable = usable_terms(terms);
    TermSet optional;
    usable[index_of(Field::type)] = contract.uses_type();
    usable.reset(index_of(Field::barrier_type));
    // A row that asks for continuous monitoring must not be priced on its dates: validate refuses
    // it.
    usable[monitoring] = contract.uses_extremes() || sources.own[monitoring] ||
                         terms.get<Monitoring>(Field::monitoring) == Monitoring::discrete;
    optional[monitoring] = payoff_of(terms) == Payoff::contract;
    for (const Field field : level_fields) {
        const ContractTerm* const term = term_of(contract, info(field).name);
        usable[index_of(field)] = term != nullptr;
        optional[index_of(field)] =
            term != nullptr && (term->has_default || sources.trade.find(field) != nullptr);
    }
    TermNeeds needs = needs_of(terms, usable);
    needs.required &= ~optional;
    return needs;
}

TermNeeds trade_needs(const Terms& terms, const TradeSources& sources) {
    const TradeTerms& trade = sources.trade;
    TermNeeds needs = trade.contract ? contract_needs(terms, sources, *trade.contract)
                                     : needs_of(terms, usable_terms(terms));
    const bool lists_dates = trade.find(Field::dates) != nullptr;
    needs.usable[index_of(Field::steps)] = !lists_dates;
    needs.required[index_of(Field::steps)] = !lists_dates && needs_dates(terms, trade.contract);
    return needs;
}

void refuse_contradictions(const TradeSources& sources) {
    if (sources.own[index_of(Field::steps)] && sources.trade.find(Field::dates) != nullptr) {
        refuse(codes::conflict, Field::dates, "cannot be given with steps: use one of them");
    }
    if (payoff_of(sources.terms) == Payoff::contract && !sources.trade.contract) {
        refuse(codes::missing, Field::contract,
               "missing: give the file of the text that the payoff 'contract' stands for");
    }
}

void add_lists(const TradeTerms& given, const Terms& terms, DatedTrade& trade) {
    for (const auto& [field, member] :
         {std::pair{Field::weights, &Trade::weights}, std::pair{Field::initial, &Trade::initial}}) {
        if (const ListText* const list = given.find(field)) {
            trade.*member = parse_numbers(info(field).name, *list);
        }
    }
    if (const ListText* const list = given.find(Field::dates)) {
        trade.dates = years_of(info(Field::dates).name, *list, terms, trade.calendar);
    }
    if (const ListText* const list = given.find(Field::substeps)) {
        const auto counts =
            list->style ? parse_numbers(info(Field::substeps).name, *list) : std::vector<double>{};
        trade.substeps =
            value_as<std::uint32_t>(counts.size() == 1 ? number_value(Field::substeps, counts[0])
                                                       : parse_value(Field::substeps, list->text));
    }
}

[[noreturn]] void refuse_missing_terms(const std::vector<const ContractTerm*>& missing) {
    const ContractTerm& first = *missing.front();
    Message problem =
        message("missing: the contract needs it: give {} {}={}, or in a book a column of that name",
                mention(Field::term), first.name, first.is_schedule ? "DATES" : "VALUE");
    for (std::size_t i = 1; i < missing.size(); ++i) {
        append(problem, (i == 1 ? "; also missing: " : ", ") + missing[i]->name);
    }
    throw input_error(codes::missing, {.field = first.name}, std::move(problem));
}

// Returns the fields of the position that gave terms their values.
TermSet add_terms(const TradeSources& sources, const Contract& contract, DatedTrade& trade) {
    TermSet read;
    std::vector<const ContractTerm*> missing;
    for (const ContractTerm& term : contract.terms()) {
        const auto field = field_of_term(term);
        const ListText* const list = sources.trade.find(term.name);
        const bool is_level = std::ranges::count(level_fields, field) > 0;
        if (field && is_level && (list == nullptr || sources.terms.has(*field))) continue;
        if (term.name == info(Field::weights).name) continue;
        const bool is_of_each_asset = field && sources.assets && asset_terms[index_of(*field)];
        if (field && !is_of_each_asset && sources.terms.has(*field) &&
            (list == nullptr || sources.own[index_of(*field)])) {
            trade.terms[term.name] = {number_in(sources.terms[*field])};
            read.set(index_of(*field));
        } else if (list != nullptr) {
            trade.terms[term.name] = term.is_schedule
                                         ? years_of(term.name, *list, sources.terms, trade.calendar)
                                         : parse_numbers(term.name, *list);
        } else if (field == Field::maturity) {
            trade.terms[term.name] = {trade.position.maturity};
        } else if (!term.has_default) {
            missing.push_back(&term);
        }
    }
    if (!missing.empty()) refuse_missing_terms(missing);
    return read;
}

}  // namespace

std::optional<Assets> assets_of(const TradeTerms& trade, const Market& market, const Terms& flags) {
    const ListText* const list = trade.find(Field::underlyings);
    if (list == nullptr) return std::nullopt;
    return Assets{parse_names(info(Field::underlyings).name, *list), market, flags};
}

bool needs_dates(const Terms& terms, const std::optional<Contract>& contract) {
    const auto monitoring = terms.get<Monitoring>(Field::monitoring);
    if (!contract) return has_dates(payoff_of(terms), monitoring);
    return contract->uses_dates() ||
           (contract->uses_extremes() && monitoring == Monitoring::discrete);
}

std::vector<double> years_of(std::string_view name, const ListText& list, const Terms& terms,
                             std::map<double, Date>& calendar) {
    const auto refuse_past = [&](const std::string& time, const std::string& today) {
        throw input_error(
            codes::not_allowed, {.field = name},
            fmt::format("{} is not after {}: a seasoned trade needs its past fixings, which "
                        "cannot be given, so use only later dates",
                        time, today));
    };
    const auto today = terms.get<Date>(Field::valuation_date);
    const auto day_count = terms.get<DayCount>(Field::day_count).value_or(DayCount::actual_365);
    std::vector<double> years;
    for (const Time& time : parse_times(name, list)) {
        const Date* const date = std::get_if<Date>(&time);
        if (date == nullptr) {
            years.push_back(std::get<double>(time));
            if (years.back() <= 0) refuse_past(fmt::to_string(years.back()), "today");
        } else if (!today) {
            refuse(codes::missing, Field::valuation_date,
                   fmt::format("missing: give {} (the {} are counted from it, and it never "
                               "defaults to today)",
                               allowed(Field::valuation_date),
                               name == "dates" ? "dates" : fmt::format("dates of {}", name)));
        } else {
            if (*date <= *today) {
                refuse_past(format_date(*date), "the valuation date, " + format_date(*today));
            }
            calendar.emplace(years.emplace_back(years_between(*today, *date, day_count)), *date);
        }
    }
    return years;
}

TradeHolding to_trade(const TradeSources& sources) {
    refuse_contradictions(sources);
    const Terms terms = with_level_terms(sources);
    const TermNeeds needs = trade_needs(terms, sources);
    const TermSet stored = sources.assets ? ~asset_terms : ~TermSet{};
    if (sources.assets) sources.assets->check(terms, sources.own, needs);
    TradeHolding made{to_holding(terms, {needs.usable & stored, needs.required & stored}),
                      needs.usable};

    DatedTrade trade;
    trade.position = made.holding.position;
    if (trade.position.payoff == Payoff::contract) trade.contract = sources.trade.contract;
    if (sources.assets) trade.underlyings = sources.assets->names();
    add_lists(sources.trade, terms, trade);
    if (sources.trade.contract)
        made.usable |= add_terms({terms, sources.own, sources.trade, sources.assets},
                                 *sources.trade.contract, trade);
    if (!trade.calendar.empty()) made.usable |= term_set({Field::valuation_date, Field::day_count});
    if (const auto& dates = made.holding.dates) {
        if (!trade.calendar.empty() && trade.calendar.rbegin()->second > dates->expiry) {
            refuse(Field::expiry,
                   fmt::format("{} is before the trade's last date, {}: use that or a later one",
                               format_date(dates->expiry),
                               format_date(trade.calendar.rbegin()->second)));
        }
        trade.calendar.emplace(trade.position.maturity, dates->expiry);
    }
    made.holding.trade = std::make_shared<const DatedTrade>(std::move(trade));
    return made;
}

}  // namespace optmc::io
