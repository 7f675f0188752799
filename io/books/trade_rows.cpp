// Joins a row's contract and lists to the flags', and checks the trades that they make.
#include "io/books/trade_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "io/text/text.hpp"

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

void require_start_today(const ListText& start, const Terms& terms) {
    const auto today = terms.get<Date>(Field::valuation_date);
    const std::vector<Time> times = parse_times(start_column, start);
    if (times == std::vector<Time>{0.0} || (today && times == std::vector<Time>{*today})) return;
    throw input_error(
        codes::not_allowed, {.field = start_column},
        fmt::format("{} is not the valuation date: a seasoned trade, or one that starts later, "
                    "cannot be priced, as every path starts today",
                    in_quotes(start.text)));
}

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
                                          bool is_stock) const {
    if (!any()) return nullptr;
    if (is_stock && columns_->contracts().names_file(row)) {
        refuse(codes::conflict, Field::contract, "a stock cannot have one: leave the cell empty");
    }
    if (is_stock) return nullptr;
    const std::string_view underlying = rows.underlying(row);
    RowTrade found{.terms = columns_->read(row)};
    if (const auto index = columns_->contracts().of_row(row)) {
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
    if (takes_flags_underlyings(row, underlying)) take_flag(role_of(Field::underlyings), found);
    found.assets = assets_of(found.terms, *market_, options_->terms);
    return std::make_unique<RowTrade>(std::move(found));
}

void TradeRows::take_flag(std::string_view name, RowTrade& row) const {
    const ListText* const flag = options_->trade.find(name);
    if (flag != nullptr && row.terms.lists.emplace(name, *flag).second) {
        row.flags_used.emplace_back(name);
    }
}

void TradeRows::take_flags(RowTrade& row, const Terms& terms, const Provenance& provenance) const {
    const TermSet before_flags = provenance.own | provenance.in_market.value_or(TermSet{});
    if (!before_flags[index_of(Field::steps)] && needs_dates(terms, row.terms.contract)) {
        take_flag(role_of(Field::dates), row);
    }
    take_flag(role_of(Field::substeps), row);
    if (!row.terms.contract) return;
    take_flag(role_of(Field::initial), row);
    for (const ContractTerm& term : row.terms.contract->terms()) take_flag(term.name, row);
    if (row.contract->payoff == Payoff::contract && row.contract->path.empty()) {
        row.flags_used.emplace_back(role_of(Field::contract));
    }
}

std::optional<Holding> TradeRows::finish(RowTrade* given, Terms& terms,
                                         Provenance& provenance) const {
    settle_payoff(given != nullptr ? given->contract : nullptr, terms, provenance, *market_);
    if (given == nullptr) return std::nullopt;
    RowTrade& row = *given;
    take_flags(row, terms, provenance);
    if (row.contract == nullptr && row.terms.lists.empty()) return std::nullopt;
    if (!options_->takes_trades) {
        refuse(row.contract != nullptr
                   ? Field::payoff
                   : find_field(row.terms.lists.begin()->first).value_or(Field::dates),
               "a contract, a list of dates, substeps or several underlyings cannot be revalued, "
               "having no closed form: price the row with batch");
    }
    const ListText* const start = row.terms.find(start_column);
    if (start != nullptr &&
        (!row.terms.contract || term_of(*row.terms.contract, start_column) == nullptr)) {
        require_start_today(*start, terms);
    }
    TradeHolding made = to_trade({terms, provenance.own, row.terms, row.assets});
    provenance.usable = made.usable;
    provenance.assets = row.assets ? &*row.assets : nullptr;
    provenance.trade_flags = row.flags_used;
    return std::move(made.holding);
}

void TradeRows::validate(Book& book) const {
    for (const BookContract& known : columns_->contracts().all()) {
        if (known.path.empty()) continue;
        book.contract_files.push_back(known.path);
        if (known.contract) book.contracts.push_back(*known.contract);
    }
    if (book.trades.empty()) return;
    std::vector<Trade> trades;
    std::set<std::string> names;
    for (const auto& trade : book.trades) {
        if (!trade) continue;
        trades.push_back(*trade);
        names.insert(trade->underlyings.begin(), trade->underlyings.end());
    }
    book.market =
        market_data_of(std::vector(names.begin(), names.end()), *market_, options_->terms);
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
