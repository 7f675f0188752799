#include "pricing/smile/slopes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace optmc::smile {
namespace {

constexpr double nudge = 0x1p-22;        // a share of a number, for a derivative by it
constexpr double least_slope = 0x1p-20;  // as a share of the largest

inline BySet plus(BySet sum, const BySet& terms, double times) {
#pragma GCC unroll 8
    for (int set = 0; set < sets_at_once; ++set) sum[set] += times * terms[set];
    return sum;
}

}  // namespace

double dot(const ByVariances& a, const ByVariances& b) {
    double sum = a.later_rate * b.later_rate;
    for (std::size_t i = 0; i < a.smiles.size(); ++i)
        sum = std::inner_product(a.smiles[i].begin(), a.smiles[i].end(), b.smiles[i].begin(), sum);
    return sum;
}

Slopes::Slopes(const QuoteFit& fit, const LocalVols& table)
    : fit_(fit), slices_(slopes_of(table, fit.variances)) {
    const Knots& knots = *fit.variances.knots;
    const Coefficients today(knots.size());
    for (std::size_t i = 0; i < fit.expiries.size(); ++i) {
        const Smile& smile = fit.variances.smiles[i];
        const ExpiryQuotes& quotes = fit.expiries[i];
        Smoother smoother(knots, quotes, i > 0 ? fit.variances.smiles[i - 1].variance : today);
        Expiry& expiry = expiries_.emplace_back(
            Expiry{smoother.terms_around(smile.variance), LeastSquares(knots.size())});
        for (const Term& term : expiry.terms) expiry.equations.add(term.row, 0, term.weight);
        expiry.equations.eliminate();
        for (std::size_t n = 0; n < quotes.ks.size(); ++n) {
            const VolQuote& quote = fit.quotes[fit.starts[i] + n].quote;
            const double less = quote.vol * (1 - nudge) * std::sqrt(quotes.years);
            const double total_vol = smile.price.total_vol_of_x(quote.strike, less).value_or(0);
            variance_by_vol_.push_back((quotes.variances[n] - total_vol * total_vol) /
                                       (nudge * quote.vol));
        }
    }
}

ByVariances Slopes::zeros() const {
    return {std::vector(expiries_.size(), Coefficients(fit_.variances.knots->size()))};
}

// The transpose of Variances::at, for all of a slice's nodes.
void Slopes::add_slice(const SliceSlopes& slice, const ByNodes& by_nodes,
                       SetsByVariances& sets) const {
    std::size_t first = 0;  // these two bound the nodes that any path has read
    std::size_t end = by_nodes.size();
    while (first < end && by_nodes[first] == BySet{}) ++first;
    while (first < end && by_nodes[end - 1] == BySet{}) --end;
    if (first == end) return;
    std::array<BySet, local_vol_nodes + 2> by_exact{};
    for (std::size_t i = first; i < end; ++i) {
        for (std::size_t n = 0; n < 3; ++n)
            by_exact[i + n] = plus(by_exact[i + n], by_nodes[i], slice.nodes[i + 1].by_exact[n]);
    }
    std::vector<BySet> by_spline(fit_.variances.knots->size());
    std::vector<BySet> by_rate(by_spline.size());
    first = std::max<std::size_t>(first, 1) - 1;
    end = std::min(end + 3, by_exact.size());
    for (std::size_t i = first; i < end; ++i) {
        BySet by_value{};
        for (const std::size_t beside : {i - 1, i + 1}) {
            if (beside < by_exact.size())
                by_value = plus(by_value, by_exact[beside], slice.nodes[beside].by_neighbours);
        }
        const NodeSlopes& node = slice.nodes[i];
        for (std::size_t n = 0, j = node.value.first; n < 4; ++n, ++j) {
            const double weight = node.value.weights[n];
            by_spline[j] =
                plus(plus(by_spline[j], by_value, weight), by_exact[i], node.by_spline.weights[n]);
            by_rate[j] = plus(by_rate[j], by_exact[i], node.by_rate * weight);
        }
    }

    const std::vector<Smile>& smiles = fit_.variances.smiles;
    const std::size_t next = fit_.variances.next_smile(slice.time);
    const double start = next > 0 ? smiles[next - 1].time : fit_.variances.forwards.today;
    const double per_year = next < smiles.size() ? 1 / (smiles[next].time - start) : 0;
    for (int set = 0; ByVariances & by : sets) {
        for (std::size_t j = slice.nodes[first].value.first;
             j < slice.nodes[end - 1].value.first + 4; ++j) {
            const double by_growth = by_spline[j][set] * (slice.time - start) + by_rate[j][set];
            if (next > 0) by.smiles[next - 1][j] += by_spline[j][set] - by_growth * per_year;
            if (next < smiles.size()) {
                by.smiles[next][j] += by_growth * per_year;
            } else {
                by.later_rate += by_growth;
            }
        }
        ++set;
    }
}

SetsByVariances Slopes::by_variances(std::size_t slices,
                                     const std::function<ByNodes(std::size_t)>& by_nodes) const {
    SetsByVariances sets;
    sets.fill(zeros());
    for (std::size_t i = 0; i < slices; ++i) add_slice(slices_[i], by_nodes(i), sets);
    return sets;
}

// A smile follows its own quotes, and the smile before it.
std::vector<double> Slopes::by_quotes(ByVariances by) const {
    fit_.variances.knots->at(0).value.add_to(by.smiles.back(),
                                             by.later_rate / fit_.expiries.back().years);
    std::vector<double> by_vols(fit_.quotes.size());
    for (std::size_t i = expiries_.size(); i-- > 0;) {
        if (std::ranges::count(by.smiles[i], 0.0) == std::ssize(by.smiles[i])) continue;
        const Coefficients pull = expiries_[i].equations.solve_for(std::move(by.smiles[i]));
        std::size_t quote = fit_.starts[i];
        for (const Term& term : expiries_[i].terms) {
            const double by_target = term.weight * term.row.of(pull);
            if (quote < fit_.starts[i + 1]) {
                by_vols[quote] = by_target * variance_by_vol_[quote];
                ++quote;
            } else if (term.follows_earlier && i > 0) {
                term.row.add_to(by.smiles[i - 1], by_target);
            }
        }
    }
    return by_vols;
}

ByVariances Slopes::change_on(const Forwards& forwards) const {
    const Variances& before = fit_.variances;
    const Variances after = before.moved(forwards, 0);
    ByVariances change = zeros();
    change.later_rate = after.later_rate - before.later_rate;
    for (std::size_t i = 0; i < before.smiles.size(); ++i) {
        std::ranges::transform(after.smiles[i].variance, before.smiles[i].variance,
                               change.smiles[i].begin(), std::minus{});
    }
    return change;
}

double Slopes::black_vol_on(const Forwards& forwards, double time, double strike) const {
    return fit_.black_vol(time, strike, forwards, std::bind_front(&QuoteFit::quoted_vol, &fit_));
}

void Slopes::add_fitted_vol(std::size_t expiry, double strike, double times,
                            ByVariances& by) const {
    const Smile& smile = fit_.variances.smiles[expiry];
    strike = smile.price.with_time_value(strike);
    const Row row = fit_.variances.knots->at(smile.price.k_of(strike)).value;
    const double variance = row.of(smile.variance);
    const double rise = smile.price.black_total_vol(strike, std::sqrt(variance * (1 + nudge))) -
                        smile.price.black_total_vol(strike, std::sqrt(variance * (1 - nudge)));
    row.add_to(by.smiles[expiry],
               times * rise / (2 * nudge * variance) / std::sqrt(fit_.expiries[expiry].years));
}

// The transpose of QuoteFit::quoted_vol.
void Slopes::add_quoted_vol(std::size_t expiry, double strike, double times, ByVariances& by,
                            std::vector<double>& by_own_quotes) const {
    const auto [below, above] = fit_.quotes_around(expiry, strike);
    const double low = fit_.quotes[below].quote.strike;
    if (is_struck_at(fit_.quotes[above].quote, strike)) {
        by_own_quotes[above] += times;
        return;
    }
    const double fitted = fit_.variances.black_vol(fit_.variances.smiles[expiry].time, strike);
    const double share =
        below == above ? 0 : (strike - low) / (fit_.quotes[above].quote.strike - low);
    for (const auto& [place, weight] : {std::pair{below, 1 - share}, std::pair{above, share}}) {
        const FittedQuote& one = fit_.quotes[place];
        const double by_ratio = times * weight * fitted / one.fitted;
        by_own_quotes[place] += by_ratio;
        add_fitted_vol(expiry, one.quote.strike, -by_ratio * one.quote.vol / one.fitted, by);
    }
    add_fitted_vol(expiry, strike, times * fit_.quoted_vol(expiry, strike) / fitted, by);
}

std::vector<QuoteSlope> Slopes::of_black_vol(double time, double strike) const {
    if (const VolQuote* const quote = fit_.left_out_at(time, strike)) return {{*quote, 1}};
    using Place = std::pair<std::size_t, double>;
    std::vector<Place> read;
    const auto vol_with = [&](const Place& moved, double by) {
        return fit_.black_vol(time, strike, fit_.variances.forwards, [&](std::size_t i, double at) {
            if (by == 0 && std::ranges::count(read, Place{i, at}) == 0) read.emplace_back(i, at);
            return fit_.quoted_vol(i, at) + (Place{i, at} == moved ? by : 0);
        });
    };
    vol_with({}, 0);

    ByVariances by = zeros();
    std::vector<double> own(fit_.quotes.size());
    for (const Place& place : read) {
        const double slope = (vol_with(place, nudge) - vol_with(place, -nudge)) / (2 * nudge);
        add_quoted_vol(place.first, place.second, slope, by, own);
    }
    std::vector<double> all = by_quotes(std::move(by));
    double largest = 0;
    for (std::size_t i = 0; i < all.size(); ++i)
        largest = std::max(largest, std::abs(all[i] += own[i]));
    std::vector<QuoteSlope> slopes;
    for (std::size_t i = 0; i < all.size(); ++i) {
        if (std::abs(all[i]) > least_slope * largest)
            slopes.push_back({fit_.quotes[i].quote, all[i]});
    }
    return slopes;
}

}  // namespace optmc::smile
