// A priced book: each row's numbers, and their sums.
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
    void add(double term) {
        const double next = sum_ + term;
        lost_ += std::abs(sum_) >= std::abs(term) ? (sum_ - next) + term : (term - next) + sum_;
        sum_ = next;
    }

    [[nodiscard]] double value() const { return sum_ + lost_; }

private:
    double sum_ = 0;
    double lost_ = 0;
};

struct Sums {
    std::size_t positions = 0;
    Sum value;
    std::array<Sum, named_greeks.size()> greeks;

    void add(const Position& position, const Valuation& valuation) {
        ++positions;
        value.add(position_value(position, valuation));
        for (std::size_t i = 0; valuation.greeks && i < greeks.size(); ++i) {
            greeks.at(i).add(position_greek(position, *valuation.greeks, named_greeks.at(i)));
        }
    }

    [[nodiscard]] Total total(bool with_greeks) const {
        Total total{.positions = positions, .value = value.value()};
        for (std::size_t i = 0; with_greeks && i < greeks.size(); ++i) {
            total.greeks.at(i) = greeks.at(i).value();
        }
        return total;
    }
};

}  // namespace

Valuation PricedBook::valuation(std::size_t entry) const {
    const Entry& at = book.entries[entry];
    switch (at.kind) {
        case Entry::Kind::option: return result.positions[at.index];
        case Entry::Kind::stock: return value_of(book.stocks[at.index], settings);
        default: return {};
    }
}

bool PricedBook::is_complete() const {
    return book.errors.empty() && std::ranges::all_of(result.positions, &Valuation::complete);
}

Totals PricedBook::totals() const {
    std::vector<Sums> by_underlying(book.underlyings.size());
    Sums whole;
    for (std::size_t entry = 0; entry < book.entries.size(); ++entry) {
        if (const Valuation numbers = valuation(entry); has_figures(numbers)) {
            const Position position = book.position(entry);
            by_underlying[book.entries[entry].underlying].add(position, numbers);
            whole.add(position, numbers);
        }
    }
    Totals totals{.by_underlying = {}, .book = whole.total(settings.greeks)};
    for (const Sums& sums : by_underlying) {
        totals.by_underlying.push_back(sums.total(settings.greeks));
    }
    if (std::ranges::count_if(by_underlying, [](const Sums& s) { return s.positions > 0; }) > 1) {
        totals.book.greeks[0] = totals.book.greeks[1] = std::nullopt;
    }
    return totals;
}

}  // namespace optmc::io
