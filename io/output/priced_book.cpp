// A priced book: each row's figures, and their totals.
#include "io/output/priced_book.hpp"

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

    [[nodiscard]] BoundedSum value() const { return {sum_ + lost_, errors_}; }

private:
    double sum_ = 0;
    double lost_ = 0;
    std::optional<double> errors_ = 0.0;
};

class Sums {
public:
    void add(const PositionRow& row, std::uint32_t underlying) {
        one_underlying_ = positions_++ == 0 || (one_underlying_ && underlying == underlying_);
        underlying_ = underlying;
        const double size = std::abs(row.position.quantity * row.position.multiplier);
        const auto error = row.valuation.std_error;
        value_.add(position_value(row.position, row.valuation),
                   error ? std::optional{size * *error} : std::nullopt);
        for (std::size_t i = 0; row.valuation.greeks && i < greeks_.size(); ++i) {
            const Greek greek = position_greek(row, named_greeks.at(i));
            greeks_.at(i).add(greek.value, greek.std_error);
        }
    }

    [[nodiscard]] Total total(const std::string& name, bool with_greeks) const {
        Total total{.name = name, .positions = positions_, .value = value_.value()};
        constexpr std::size_t vega = 2;  // delta and gamma come before it
        for (std::size_t i = one_underlying_ ? 0 : vega; with_greeks && i < greeks_.size(); ++i) {
            total.greeks.at(i) = greeks_.at(i).value();
        }
        return total;
    }

private:
    std::size_t positions_ = 0;
    std::uint32_t underlying_ = 0;
    bool one_underlying_ = true;
    Sum value_;
    std::array<Sum, named_greeks.size()> greeks_;
};

}  // namespace

PricedBook::PricedBook(const Book& rows, const Settings& used, const BatchResult& priced)
    : book(rows),
      settings(used),
      result(priced),
      stocks_(book.stocks.size()),
      complete_(book.errors.empty() &&
                std::ranges::all_of(result.positions, &Valuation::complete)) {
    for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
        const Entry& at = book.entries[entry];
        if (at.kind != Entry::Kind::bad) good_entries_.push_back(entry);
        if (at.kind == Entry::Kind::stock) {
            stocks_[at.index] = {book.position(entry), value_of(book.stocks[at.index], settings)};
        }
    }
}

const Total& PricedBook::total() const {
    if (total_) return *total_;
    const std::vector<Total> whole = totals_by({""}, [](std::size_t /*entry*/) { return 0; });
    return total_.emplace(whole.empty() ? Sums{}.total("", settings.greeks) : whole[0]);
}

const std::vector<Total>& PricedBook::by_underlying() const {
    if (by_underlying_) return *by_underlying_;
    const auto underlying_of = [&](std::size_t entry) { return book.entries[entry].underlying; };
    return by_underlying_.emplace(totals_by(book.underlyings, underlying_of));
}

PositionRow PricedBook::row(std::size_t entry) const {
    const Entry& at = book.entries[entry];
    const std::string_view id = book.id(entry);
    const std::string_view underlying = book.underlyings[at.underlying];
    if (at.kind == Entry::Kind::option) {
        return {id, underlying, book.options[at.index], result.positions[at.index],
                days_a_year(at.dates)};
    }
    const ValuedPosition& own = at.kind == Entry::Kind::stock ? stocks_[at.index] : bad_row_;
    return {id, underlying, own.position, own.valuation, days_a_year(at.dates), book.errors_of(at)};
}

std::vector<Total> PricedBook::totals_by(
    const std::vector<std::string>& names,
    const std::function<std::size_t(std::size_t)>& group_of) const {
    std::vector<Sums> sums(names.size());
    for (const std::size_t entry : good_entries_) {
        if (const PositionRow figures = row(entry); has_figures(figures.valuation)) {
            sums[group_of(entry)].add(figures, book.entries[entry].underlying);
        }
    }
    std::vector<Total> totals;
    for (std::size_t group = 0; group < names.size(); ++group) {
        Total total = sums[group].total(names[group], settings.greeks);
        if (total.positions > 0) totals.push_back(std::move(total));
    }
    return totals;
}

}  // namespace optmc::io
