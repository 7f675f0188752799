// A priced book: each row's figures, and their totals.
#include "io/output/priced_book.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace optmc::io {
namespace {

Valuation value_of(const Stock& stock, const Settings& settings) {
    const double spot = stock.spot;
    const double loss =
        0 + stock.quantity * stock.multiplier * (stock.premium.value_or(spot) - spot);
    const auto exactly = [](double value) { return Greek{value, 0.0, value}; };
    Valuation valuation{.price = spot,
                        .std_error = 0.0,
                        .price_interval = Interval{spot, spot},
                        .closed_form = spot,
                        .complete = true,
                        .payoff = {spot, spot, spot, 0.0},
                        .loss = {loss, loss, loss}};
    if (settings.greeks) {
        valuation.greeks = Greeks{exactly(1), exactly(0), exactly(0), exactly(0), exactly(0)};
    }
    return valuation;
}

// Neumaier's compensated sum: a hedged book is the small difference of large terms.
class Sum {
public:
    void add(double term, std::optional<double> error) {
        errors_ = errors_ && error ? std::optional{*errors_ + *error} : std::nullopt;
        const double next = sum_ + term;
        lost_ += std::abs(sum_) >= std::abs(term) ? (sum_ - next) + term : (term - next) + sum_;
        sum_ = next;
    }

    void add(const Greek& greek, double factor) {
        add(factor * greek.value,
            greek.std_error ? std::optional{factor * *greek.std_error} : std::nullopt);
    }

    [[nodiscard]] BoundedSum value() const { return {sum_ + lost_, errors_}; }

private:
    double sum_ = 0;
    double lost_ = 0;
    std::optional<double> errors_ = 0.0;
};

class Sums {
public:
    // All but the Greeks that belong to an underlying.
    void add(const PositionRow& row) {
        ++positions_;
        const double size =
            std::abs(row.position.quantity * row.position.multiplier) * row.exchange_rate;
        const auto error = row.valuation.std_error;
        value_.add(converted_value(row), error ? std::optional{size * *error} : std::nullopt);
        for (std::size_t i = theta; row.valuation.greeks && i < greeks_.size(); ++i) {
            greeks_.at(i).add(position_greek(row, named_greeks.at(i)), row.exchange_rate);
        }
    }

    // Delta, gamma and vega. The first two count the underlying's units, and so are not converted.
    void add(const std::array<Greek, 3>& greeks, const CashGreeks& cash, double exchange_rate,
             std::uint32_t underlying) {
        one_underlying_ = !underlying_ || (one_underlying_ && underlying == underlying_);
        underlying_ = underlying;
        for (std::size_t i = 0; i < greeks.size(); ++i) {
            greeks_.at(i).add(greeks.at(i), i == vega ? exchange_rate : 1);
        }
        for (std::size_t i = 0; i < cash.size(); ++i) cash_.at(i).add(cash.at(i), exchange_rate);
    }

    [[nodiscard]] bool is_empty() const { return positions_ == 0 && !underlying_; }

    [[nodiscard]] Total total(const std::string& name, bool with_greeks) const {
        Total total{.name = name,
                    .positions = positions_,
                    .value = value_.value(),
                    .cash = {cash_[0].value(), cash_[1].value()}};
        std::size_t first = one_underlying_ ? 0 : vega;
        if (positions_ > 0 && !underlying_) first = theta;
        for (std::size_t i = first; with_greeks && i < greeks_.size(); ++i) {
            total.greeks.at(i) = greeks_.at(i).value();
        }
        return total;
    }

private:
    static constexpr std::size_t vega = 2;  // as in named_greeks
    static constexpr std::size_t theta = 3;

    std::size_t positions_ = 0;
    std::optional<std::uint32_t> underlying_;
    bool one_underlying_ = true;
    Sum value_;
    std::array<Sum, named_greeks.size()> greeks_;
    std::array<Sum, cash_greek_names.size()> cash_;
};

// Groups with no figures are left out.
template <class NameOf>
std::vector<Total> totals_of(const std::vector<Sums>& sums, bool with_greeks,
                             NameOf name_of_group) {
    std::vector<Total> totals;
    for (std::size_t group = 0; group < sums.size(); ++group) {
        if (sums[group].is_empty()) continue;
        totals.push_back(sums[group].total(name_of_group(group), with_greeks));
        totals.back().group = group;
    }
    return totals;
}

}  // namespace

struct PricedBook::Totals {
    std::size_t entries_summed = 0;  // of the good ones
    Sums of_book;
    std::vector<Sums> of_underlyings;
    std::vector<Sums> of_groups;

    std::optional<Total> total;  // these three once every entry has been summed
    std::vector<Total> by_underlying;
    std::vector<Total> by_group;
};

PricedBook::~PricedBook() = default;

PricedBook::PricedBook(const Book& rows, const Settings& used, const BatchResult& priced)
    : book(rows),
      settings(used),
      result(priced),
      groups(book),
      // Ranks other than 0 have the results of trades, but no book.
      options_(book.options.unpacked(0, std::min(result.positions.size(), book.options.size()))),
      stocks_(book.stocks.size()),
      complete_(book.errors.empty() && std::ranges::all_of(result.positions, &Valuation::complete)),
      all_formulas_(!result.positions.empty() &&
                    std::ranges::all_of(result.positions, is_formula_alone)),
      underlyings_(book.underlyings),
      totals_(std::make_unique<Totals>()) {
    for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
        const Entry& at = book.entries[entry];
        if (at.kind != Entry::Kind::bad) good_entries_.push_back(entry);
        if (at.kind == Entry::Kind::stock) {
            stocks_[at.index] = {book.position(entry), value_of(book.stocks[at.index], settings)};
        }
    }
    if (!book.trades.empty()) {
        name_underlyings_of_trades();
        find_terms_of_trades();
    }
    if (settings.sensitivities) sum_sensitivities();
}

void PricedBook::move_on_to(std::size_t first_option) {
    first_option_ = first_option;
    options_ = book.options.unpacked(first_option, result.positions.size());
    complete_ = complete_ && std::ranges::all_of(result.positions, &Valuation::complete);
}

void PricedBook::sum_sensitivities() {
    const std::vector<std::string> underlyings = underlyings_of_sensitivities(book);
    for (const std::size_t entry : good_entries_) {
        const Entry& at = book.entries[entry];
        if (at.kind != Entry::Kind::stock) continue;
        const Sensitivity by_spot{
            .input = "spot", .underlying = underlyings[entry], .value = 1, .std_error = 0.0};
        stocks_[at.index].valuation.sensitivities.emplace(1, by_spot);
    }
    sensitivities_ = total_sensitivities(*this);
}

void PricedBook::find_terms_of_trades() {
    const MarketIndex market{*book.market};
    used_.reserve(book.trades.size());
    for (const auto& trade : book.trades) {
        used_.push_back(trade ? terms_used(*trade, market) : TermsUsed{});
    }
}

void PricedBook::name_underlyings_of_trades() {
    for (std::uint32_t i = 0; i < underlyings_.size(); ++i) numbers_.emplace(underlyings_[i], i);
    for (const Valuation& valuation : result.positions) {
        for (const UnderlyingGreeks& one : greeks_by_underlying(valuation)) {
            const auto next = static_cast<std::uint32_t>(underlyings_.size());
            if (numbers_.try_emplace(one.underlying, next).second)
                underlyings_.push_back(one.underlying);
        }
    }
}

const Total& PricedBook::total() const {
    return totals().total.value();
}

const std::vector<Total>& PricedBook::by_underlying() const {
    return totals().by_underlying;
}

const std::vector<Total>& PricedBook::by_group() const {
    return totals().by_group;
}

const PricedBook::Totals& PricedBook::totals() const {
    Totals& all = *totals_;
    if (all.total) return all;
    sum_before(book.entries.size());
    all.by_underlying = totals_of(all.of_underlyings, settings.greeks,
                                  [&](std::size_t i) { return underlyings_[i]; });
    all.by_group =
        totals_of(all.of_groups, settings.greeks, [&](std::size_t i) { return groups.name(i); });
    all.total = all.of_book.total("", settings.greeks);
    return all;
}

PositionRow PricedBook::row(std::size_t entry) const {
    const Entry& at = book.entries[entry];
    const std::string_view id = book.id(entry);
    const std::string_view underlying = book.underlyings[at.underlying];
    if (at.kind == Entry::Kind::option) {
        const DatedTrade* const trade = book.trade(entry);
        return {id,
                underlying,
                options_[at.index - first_option_],
                result.positions[at.index - first_option_],
                days_a_year(at.dates),
                {},
                trade,
                trade != nullptr ? &used_[at.index] : nullptr,
                book.exchange_rate(entry)};
    }
    const ValuedPosition& own = at.kind == Entry::Kind::stock ? stocks_[at.index] : bad_row_;
    return {id,
            underlying,
            own.position,
            own.valuation,
            days_a_year(at.dates),
            book.errors_of(at),
            nullptr,
            nullptr,
            book.exchange_rate(entry)};
}

void PricedBook::sum_before(std::size_t entry) const {
    Totals& all = *totals_;
    all.of_underlyings.resize(underlyings_.size());
    all.of_groups.resize(groups.count());
    std::size_t& next = all.entries_summed;
    for (; next < good_entries_.size() && good_entries_[next] < entry; ++next) {
        const std::size_t index = good_entries_[next];
        const PositionRow at = row(index);
        if (!has_figures(at.valuation)) continue;
        const auto add = [&](std::uint32_t underlying, const auto&... terms) {
            all.of_book.add(terms...);
            all.of_underlyings[underlying].add(terms...);
            if (groups.count() > 0) all.of_groups[groups.of(index)].add(terms...);
        };
        const std::uint32_t own = book.entries[index].underlying;
        add(own, at);
        const std::span<const UnderlyingGreeks> several = greeks_by_underlying(at.valuation);
        for (std::size_t i = 0; i < several.size(); ++i) {
            const std::uint32_t underlying = numbers_.at(several[i].underlying);
            add(underlying, position_greeks_by(at, i), cash_greeks_by(at, i), at.exchange_rate,
                underlying);
        }
        if (several.empty() && at.valuation.greeks) {
            const auto greek = [&](std::size_t i) {
                return position_greek(at, named_greeks.at(i));
            };
            add(own, std::array{greek(0), greek(1), greek(2)}, cash_greeks(at), at.exchange_rate,
                own);
        }
    }
}

std::string name_of_entry(const PricedBook& priced, std::size_t entry) {
    const std::string_view id = priced.book.id(entry);
    return id.empty() ? fmt::format("line {}", priced.book.entries[entry].line) : std::string{id};
}

void add_currency_columns(ResultTable& table, const PricedBook& priced) {
    using enum ResultColumn::Type;
    const Book& book = priced.book;
    if (book.currencies.size() == 1 && book.report_currency.empty()) return;
    table.columns.push_back({"currency", text, [&book](std::size_t entry) -> Cell {
                                 return std::string{book.currency(entry)};
                             }});
    if (book.report_currency.empty()) return;
    const auto add = [&](std::string header, double (*figure)(const PositionRow&)) {
        table.columns.push_back({std::move(header), number, [&priced, figure](std::size_t entry) {
                                     const PositionRow row = priced.row(entry);
                                     return has_figures(row.valuation) ? figure(row) : Cell{};
                                 }});
    };
    add("exchange_rate", [](const PositionRow& row) { return row.exchange_rate; });
    add("converted_value", converted_value);
}

}  // namespace optmc::io
