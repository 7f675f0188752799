// Works out which terms a trade needs, and gives its contract their values.
#include "io/trades/to_trade.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <utility>

#include "io/text/text.hpp"
#include "io/trades/details.hpp"
#include "pricing/market/forwards.hpp"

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
    const bool lists_dates = trade.find(Field::dates) != nullptr || frequency_of(trade);
    needs.usable[index_of(Field::steps)] = !lists_dates && !sources.linear_type;
    needs.required[index_of(Field::steps)] =
        !lists_dates && !sources.linear_type && needs_dates(terms, trade.contract);
    if (model_of(terms) == Model::local_vol) {
        needs.usable[index_of(Field::foreign_rate)] = sources.use.is_currency;
        needs.required[index_of(Field::foreign_rate)] = sources.use.is_currency;
        needs.usable[index_of(Field::dividend)] = !sources.use.is_currency;
    }
    if (sources.linear_type) {
        needs.usable.reset(index_of(Field::vol));
        needs.required.reset(index_of(Field::vol));
    }
    needs.required &= ~sources.use.from_tables;
    return needs;
}

// The market's tables and a trade's past are on the market's calendar.
bool must_agree_with_market(const TradeSources& sources) {
    const TradeTerms& trade = sources.trade;
    const auto today = sources.terms.get<Date>(Field::valuation_date);
    const auto has_past = [&](const auto& named) {
        const auto& [name, list] = named;
        const ContractTerm* const term = trade.contract ? term_of(*trade.contract, name) : nullptr;
        const bool has_times = term != nullptr ? term->is_schedule : name == role_of(Field::dates);
        return has_times && std::ranges::any_of(parse_times(name, list), [&](const Time& time) {
                   return std::holds_alternative<Date>(time) && std::get<Date>(time) <= today;
               });
    };
    return sources.terms.has(Field::day_count) &&
           (sources.use.any() || frequency_of(trade) || trade.detail(Field::start) != nullptr ||
            std::ranges::any_of(trade.lists, has_past));
}

// Names the curves and the market's row that the trade needs, and lists the tables that it uses.
void add_market_names(const TradeSources& sources, bool is_seasoned, DatedTrade& trade) {
    const MarketUse& use = sources.use;
    const Market& market = sources.market;
    trade.currency = use.currency;
    trade.foreign_currency = use.foreign_currency;
    const auto* const dividends =
        use.has_dividends && !sources.assets ? market.dividends_of(sources.underlying) : nullptr;
    const bool has_dividends =
        dividends != nullptr &&
        dividends->front().time <= trade.position.maturity * trade.market_years + same_time;
    if (!sources.assets && (has_dividends || use.has_surface || is_seasoned)) {
        trade.underlying = sources.underlying.empty() ? unnamed_underlying
                                                      : market.spelling_of(sources.underlying);
    }
    if (sources.linear_type || !(sources.assets ? use.has_dividends : has_dividends))
        trade.dividend_model.reset();
    if ((use.from_tables & term_set({Field::rate, Field::foreign_rate})).any())
        trade.tables.push_back(Field::curves);
    if (use.has_surface) trade.tables.push_back(Field::vols);
    if (is_seasoned && market.fixings) {
        require_market_today(sources.terms, market);
        trade.tables.push_back(Field::fixings);
    }
}

void refuse_contradictions(const TradeSources& sources) {
    if (sources.own[index_of(Field::steps)] && sources.trade.find(Field::dates) != nullptr) {
        refuse(codes::conflict, Field::dates, "cannot be given with steps: use one of them");
    }
    if (sources.trade.monitored &&
        (sources.own[index_of(Field::steps)] || sources.trade.find(Field::dates) != nullptr)) {
        refuse(
            codes::conflict, Field::monitoring,
            fmt::format("{} cannot be given with steps or dates: leave them out, or use discrete",
                        name_of(*sources.trade.monitored)));
    }
    if (payoff_of(sources.terms) == Payoff::contract && !sources.trade.contract) {
        refuse(codes::missing, Field::contract,
               "missing: give the file of the text that the payoff 'contract' stands for");
    }
}

void add_lists(const TradeTerms& given, TradeClock& clock, DatedTrade& trade) {
    for (const auto& [field, member] :
         {std::pair{Field::weights, &Trade::weights}, std::pair{Field::initial, &Trade::initial}}) {
        if (const ListText* const list = given.find(field)) {
            trade.*member = parse_numbers(info(field).name, *list);
        }
    }
    if (const ListText* const list = given.find(Field::dates)) {
        trade.dates = clock.years_of(info(Field::dates).name, *list);
    }
    if (const ListText* const list = given.find(Field::substeps)) {
        trade.substeps = value_as<std::uint32_t>(single_value(Field::substeps, *list));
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
TermSet add_terms(const TradeSources& sources, const Contract& contract, TradeClock& clock,
                  DatedTrade& trade) {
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
            trade.terms[term.name] = term.is_schedule ? clock.years_of(term.name, *list)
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

bool payoff_has_dates(const Terms& terms, const std::optional<Contract>& contract) {
    const auto monitoring = terms.get<Monitoring>(Field::monitoring);
    if (!contract) return has_dates(payoff_of(terms), monitoring);
    return contract->uses_dates() ||
           (contract->uses_extremes() && monitoring == Monitoring::discrete);
}

bool needs_dates(const Terms& terms, const std::optional<Contract>& contract) {
    return payoff_has_dates(terms, contract) ||
           (exercise_of(terms) == Exercise::bermudan && may_be_exercised(payoff_of(terms)));
}

TradeHolding to_trade(const TradeSources& sources) {
    refuse_contradictions(sources);
    const Terms terms = with_level_terms(sources);
    const TermNeeds needs = trade_needs(terms, sources);
    const TermSet stored = sources.assets ? ~asset_terms : ~TermSet{};
    if (sources.assets) sources.assets->check(terms, sources.own, needs, sources.use.has_surface);
    TradeHolding made{to_holding(terms, {needs.usable & stored, needs.required & stored}),
                      needs.usable};

    DatedTrade trade;
    trade.position = made.holding.position;
    if (trade.position.payoff == Payoff::contract) trade.contract = sources.trade.contract;
    if (sources.assets) trade.underlyings = sources.assets->names();
    trade.linear_type = sources.linear_type;
    trade.today = terms.get<Date>(Field::valuation_date);
    TradeClock clock{terms, trade.position.maturity, must_agree_with_market(sources)};
    add_lists(sources.trade, clock, trade);
    if (sources.trade.contract) {
        made.usable |= add_terms(
            {terms, sources.own, sources.trade, sources.assets, sources.market, sources.use},
            *sources.trade.contract, clock, trade);
    }
    add_details(sources, clock, trade);
    trade.calendar = clock.calendar();
    trade.market_years = clock.market_years();
    add_market_names(sources, clock.earliest() <= 0, trade);
    if (sources.trade.detail(Field::start) != nullptr)
        made.usable.set(index_of(Field::valuation_date));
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

bool is_plain(const Trade& trade) {
    const Position& position = trade.position;
    const bool has_lists = !trade.underlyings.empty() || !trade.dates.empty() || trade.substeps;
    const bool takes_tables =
        std::isnan(position.rate) || !trade.underlying.empty() || !trade.foreign_currency.empty();
    const bool has_past = trade.start || trade.knocked || !trade.extreme.empty() ||
                          trade.fixings_done || trade.average_so_far;
    return !is_contract(position.payoff) && position.exercise == Exercise::european && !has_lists &&
           !takes_tables && !has_past && !trade.linear_type && trade.rebate == 0;
}

}  // namespace optmc::io
