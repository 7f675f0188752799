// Joins a row's contract and lists to the flags', and checks the trades that they make.
#include "io/books/trade_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "io/books/unread_columns.hpp"
#include "io/text/text.hpp"
#include "io/trades/details.hpp"

namespace optmc::io {
namespace {

// The payoff must be the contract's, by which the row's cells were read.
void settle_payoff(const BookContract* contract, Terms& terms, Provenance& provenance,
                   const Market& market) {
    const std::size_t index = index_of(Field::payoff);
    const bool is_own = provenance.own[index];
    const Payoff given = payoff_of(terms);
    if (contract == nullptr ? !is_contract(given) : given == contract->payoff) return;
    const bool has_file = contract != nullptr && !contract->path.empty();
    if (has_file && is_own) {
        refuse(codes::conflict, Field::payoff,
               fmt::format("{} cannot be given with a contract's file: use one of them",
                           name_of(given)));
    }
    if (!has_file && (contract == nullptr || terms.has(Field::payoff))) {
        refuse(
            codes::conflict, Field::payoff,
            fmt::format("{} gives {}: for a contract, give the payoff in one column of the book, "
                        "or as a flag",
                        is_own ? "a second column" : market.name, name_of(given)));
    }
    terms.set(Field::payoff, choice_of(Payoff::contract));
    provenance.own[index] = has_file;
}

// A forward has no payoff, whatever the market file or the flags give to the options.
void settle_linear_payoff(Terms& terms, const Provenance& provenance) {
    if (provenance.own[index_of(Field::payoff)] && payoff_of(terms) != Payoff::vanilla) {
        refuse(codes::conflict, Field::payoff,
               fmt::format("{} is not allowed for a forward or a future: leave the cell empty",
                           name_of(payoff_of(terms))));
    }
    terms.set(Field::payoff, choice_of(Payoff::vanilla));
}

// The market file's and the flags' exercise is for the rows that can use it. Their steps are for
// the rows that need dates, and must not become the few dates that stand in for an American's.
void drop_general_terms(const RowTrade* row, Terms& terms, const Provenance& provenance) {
    if (exercise_of(terms) == Exercise::european) return;
    const bool can_use_it = !provenance.row.linear_type && may_be_exercised(payoff_of(terms));
    if (!can_use_it && !provenance.own[index_of(Field::exercise)]) {
        terms.erase(Field::exercise);
    } else if (!provenance.own[index_of(Field::steps)] &&
               !needs_dates(terms, row != nullptr ? row->terms.contract : std::nullopt)) {
        terms.erase(Field::steps);
    }
}

// `risk` revalues positions by formula.
}  // namespace

TradeRows::TradeRows(const TradeColumns& columns, const Market& market, const BookOptions& options)
    : columns_(&columns), market_(&market), options_(&options) {
    std::vector<Contract> contracts;
    for (const BookContract& known : columns.contracts().all()) {
        if (known.fault) return;  // its terms are not known
        if (known.contract) contracts.push_back(*known.contract);
    }
    check_term_flags(options.trade, contracts);
}

bool TradeRows::any() const {
    return !columns_->empty() || !options_->trade.lists.empty();
}

bool TradeRows::takes_flags_underlyings(std::size_t row, std::string_view underlying) const {
    return underlying.empty() && columns_->underlyings(row).empty() &&
           columns_->contracts().of_row(row) && options_->trade.find(Field::underlyings) != nullptr;
}

std::optional<std::string> TradeRows::label(std::size_t row, std::string_view underlying) const {
    const std::string_view list = takes_flags_underlyings(row, underlying)
                                      ? options_->trade.find(Field::underlyings)->text
                                      : columns_->underlyings(row);
    if (list.empty()) return std::nullopt;
    std::vector<std::string> names;
    for (const std::string_view name : list_items(list)) {
        names.emplace_back(market_->spelling_of(name));
    }
    return joined_names(names);
}

std::unique_ptr<RowTrade> TradeRows::read(std::size_t row, const RowReader& rows,
                                          const RowTerms& own) const {
    if (!any() && !own.linear_type && !market_->has_pricing_tables()) return nullptr;
    if ((own.is_stock || own.linear_type) && columns_->contracts().names_file(row)) {
        refuse(codes::conflict, Field::contract,
               fmt::format("a {} cannot have one: leave the cell empty",
                           own.linear_type ? name_of(*own.linear_type) : "stock"));
    }
    if (own.is_stock) return nullptr;
    const std::string_view underlying = rows.underlying(row);
    RowTrade found{.terms = columns_->read(row)};
    if (const auto index = columns_->contracts().of_row(row); index && !own.linear_type) {
        found.contract = &columns_->contracts().all()[*index];
        found.terms.contract = found.contract->contract;
        if (const auto& fault = found.contract->fault) {
            refuse(fault->code, Field::contract, with_place(*fault));
        }
    }
    if (const ListText* const list = found.terms.find(Field::underlyings)) {
        const std::vector<std::string> names = parse_names(role_of(Field::underlyings), *list);
        if (!underlying.empty() && (names.size() > 1 || !same_name(underlying, names.front()))) {
            refuse(codes::conflict, Field::underlyings,
                   fmt::format("cannot be given with the underlying {}: use one of them",
                               in_quotes(underlying)));
        }
        if (names.size() == 1 && found.contract == nullptr) {  // it is the row's underlying
            found.terms.lists.erase(std::string{role_of(Field::underlyings)});
        }
    }
    if (takes_flags_underlyings(row, underlying) && !own.linear_type)
        take_flag(role_of(Field::underlyings), found);
    found.assets = assets_of(found.terms, *market_, options_->terms);
    return std::make_unique<RowTrade>(std::move(found));
}

void TradeRows::take_flag(std::string_view name, RowTrade& row) const {
    const ListText* const flag = options_->trade.find(name);
    if (flag != nullptr && row.terms.lists.emplace(name, *flag).second) {
        row.flags_used.emplace_back(name);
    }
}

// The row's own steps, dates or frequency come before those of the flags.
void TradeRows::take_flags(RowTrade& row, Terms& terms, const Provenance& provenance) const {
    const TermSet before_flags = provenance.own | provenance.in_market.value_or(TermSet{});
    const auto has_dates = [&] {
        return row.terms.find(Field::dates) != nullptr ||
               row.terms.detail(Field::frequency) != nullptr;
    };
    const bool has_steps = before_flags[index_of(Field::steps)] && terms.has(Field::steps);
    const auto monitored = monitored_frequency(terms, row.terms.contract);
    if (provenance.own[index_of(Field::monitoring)] || !(has_dates() || has_steps))
        row.terms.monitored = monitored;
    const bool takes_dates = needs_dates(terms, row.terms.contract);
    if (takes_dates && !has_steps && !has_dates() && !row.terms.monitored)
        take_flag(role_of(Field::dates), row);
    for (const Field field : detail_fields) {
        if (field == Field::frequency && !takes_dates) continue;
        if (options_->trade.detail(field) != nullptr &&
            why_unused_detail(field, terms, row.terms, *market_, has_steps || row.terms.monitored)
                .empty()) {
            take_flag(role_of(field), row);
        }
    }
    if (!provenance.row.linear_type) take_flag(role_of(Field::substeps), row);
    if (!row.terms.contract) return;
    take_flag(role_of(Field::initial), row);
    for (const ContractTerm& term : row.terms.contract->terms()) take_flag(term.name, row);
    if (row.contract->payoff == Payoff::contract && row.contract->path.empty()) {
        row.flags_used.emplace_back(role_of(Field::contract));
    }
}

// A contract's price would change with a rebate or a past, so one that it cannot take is refused.
void TradeRows::drop_unused_details(RowTrade& row, const Terms& terms,
                                    Provenance& provenance) const {
    for (const Field field : detail_fields) {
        const ListText* const list = row.terms.detail(field);
        if (list == nullptr) continue;
        const std::string_view why = why_unused_detail(field, terms, row.terms, *market_,
                                                       provenance.own[index_of(Field::steps)]);
        if (why.empty()) continue;
        if (is_something(list->text)) {
            if (row.contract != nullptr && field != Field::frequency &&
                field != Field::dividend_model) {
                refuse(codes::unused, field,
                       fmt::format("{} is not allowed: {}, or with a contract that has this term",
                                   in_quotes(list->text), why));
            }
            provenance.unused_details.push_back(field);
        }
        row.terms.lists.erase(std::string{role_of(field)});
    }
}

std::optional<Holding> TradeRows::finish(RowTrade* given, Terms& terms,
                                         Provenance& provenance) const {
    const auto linear_type = provenance.row.linear_type;
    if (linear_type) settle_linear_payoff(terms, provenance);
    settle_payoff(given != nullptr ? given->contract : nullptr, terms, provenance, *market_);
    drop_general_terms(given, terms, provenance);
    const bool is_european = exercise_of(terms) == Exercise::european;
    if (given == nullptr && is_european &&
        terms.get<Monitoring>(Field::monitoring) <= Monitoring::discrete)
        return std::nullopt;
    RowTrade plain;
    RowTrade& row = given != nullptr ? *given : plain;
    MarketUse use;
    if (linear_type || market_->has_pricing_tables()) {
        const std::string name{provenance.underlying};
        const TermSet general =
            terms.given() & ~provenance.own & ~provenance.in_market.value_or(TermSet{});
        use = use_market(
            {row.assets ? std::span{row.assets->names()} : std::span{&name, 1}, row.currency,
             provenance.own, row.assets ? row.assets->from_flags() & ~provenance.own : general,
             linear_type.has_value()},
            *market_, terms);
    }
    provenance.from_tables = use.from_tables;
    provenance.flat = use.flat;
    take_flags(row, terms, provenance);
    drop_unused_details(row, terms, provenance);
    if (row.contract == nullptr && row.terms.lists.empty() && !row.terms.monitored &&
        !linear_type && !use.any() && is_european)
        return std::nullopt;
    TradeHolding made = to_trade({terms, provenance.own, row.terms, row.assets, *market_, use,
                                  provenance.underlying, linear_type});
    if (is_plain(*made.holding.trade)) made.holding.trade = nullptr;
    provenance.usable = made.usable;
    provenance.assets = row.assets ? &*row.assets : nullptr;
    provenance.trade_flags = row.flags_used;
    return std::move(made.holding);
}

void TradeRows::validate(Book& book, std::span<const std::string> held,
                         Diagnostics& diagnostics) const {
    for (const BookContract& known : columns_->contracts().all()) {
        if (known.path.empty()) continue;
        book.contract_files.push_back(known.path);
        if (known.contract) book.contracts.push_back(*known.contract);
    }
    if (book.trades.empty()) return;
    std::vector<Trade> trades;
    for (const auto& trade : book.trades) {
        if (trade) trades.push_back(*trade);
    }
    book.market = market_data_for(book.trades, held, *market_, *options_, diagnostics);
    std::vector<std::optional<Diagnostic>> faults;
    try {
        faults = faults_of(trades, *book.market);
    } catch (const InputError& error) {
        throw with_market_file(error, *market_);
    }
    auto next = faults.begin();
    book.refuse_rows([&](std::size_t entry) {
        const std::optional<Diagnostic> fault =
            book.trade(entry) != nullptr ? *next++ : std::nullopt;
        return fault ? std::optional{worded_for_row(*fault)} : std::nullopt;
    });
}

}  // namespace optmc::io
