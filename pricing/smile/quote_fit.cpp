#include "pricing/smile/quote_fit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "optmc/errors.hpp"
#include "pricing/smile/fit.hpp"
#include "pricing/smile/warnings.hpp"

namespace optmc::smile {
namespace {

// Why the quote cannot be fitted, or else its total vol as an option on X.
struct QuoteOfX {
    std::string_view fault{};
    double total_vol = 0;
};

QuoteOfX quote_of_x(const VolQuote& quote, const PriceOfX& price, double years) {
    if (years <= same_time) return {.fault = has_expired};
    if (quote.strike <= price.dividends)
        return {.fault = "its strike is not above the value of the later dividends"};
    const double total_vol = quote.vol * std::sqrt(years);
    if (quote.vol < 1e-4 || total_vol > 10) return {.fault = "its vol is too extreme to fit"};
    if (!(std::abs(price.k_of(quote.strike)) < 30))
        return {.fault = "its strike is too far from the forward"};
    const auto of_x = price.total_vol_of_x(quote.strike, total_vol);
    if (!of_x) return {.fault = "its price is more than the later dividends allow"};
    return {.total_vol = *of_x};
}

}  // namespace

std::vector<VolQuote> priced_quotes(const VolSurface& surface, double spot) {
    std::vector<VolQuote> quotes = surface.quotes();
    if (surface.unit() == StrikeUnit::moneyness) {
        for (VolQuote& quote : quotes) quote.strike *= spot;
    }
    return quotes;
}

void refuse_unusable(const std::string& name, const LeftOut& first) {
    throw InputError({.code = "missing",
                      .field = "vols",
                      .file = name,
                      .line = first.quote.line,
                      .message = fmt::format("no quote can be used: the first, at {}, cannot "
                                             "because {}",
                                             place_of(first.quote), first.why)});
}

QuoteFit::QuoteFit(const VolSurface& surface, const Forwards& forwards)
    : name(surface.name()), variances{.knots = {}, .forwards = forwards, .smiles = {}} {
    std::vector<Smile>& smiles = variances.smiles;
    double time = forwards.today;
    PriceOfX price(forwards, time);
    for (const VolQuote& quote : priced_quotes(surface, forwards.spot)) {
        if (quote.time > time) price = PriceOfX(forwards, time = quote.time);
        const double years = quote.time - forwards.today;
        const auto [fault, total_vol] = quote_of_x(quote, price, years);
        if (!fault.empty()) {
            left_out.push_back({quote, fault});
            continue;
        }
        const double k = price.k_of(quote.strike);
        if (smiles.empty() || time > smiles.back().time) {
            smiles.push_back({time, price, k, k, {}});
            expiries.push_back({.years = years});
            starts.push_back(quotes.size());
        }
        smiles.back().highest_k = k;
        expiries.back().ks.push_back(k);
        expiries.back().variances.push_back(total_vol * total_vol);
        quotes.push_back({.quote = quote});
    }
    if (quotes.empty()) refuse_unusable(name, left_out.front());
    starts.push_back(quotes.size());

    variances.knots = std::make_shared<const Knots>(knots_for(expiries));
    std::vector<Coefficients> fitted = fit_smiles(*variances.knots, expiries);
    for (std::size_t i = 0; i < smiles.size(); ++i) {
        smiles[i].variance = std::move(fitted[i]);
        for (std::size_t n = 0; n < expiries[i].ks.size(); ++n) {
            FittedQuote& quote = quotes[starts[i] + n];
            const double variance =
                variances.knots->at(expiries[i].ks[n]).value.of(smiles[i].variance);
            quote.fitted =
                smiles[i].price.black_total_vol(quote.quote.strike, std::sqrt(variance)) /
                std::sqrt(expiries[i].years);
        }
    }
    variances.later_rate = variances.at(0, smiles.back().time).shape.value / expiries.back().years;
    arbitrage = arbitrage_of(*this, expiries);
}

Pair<std::size_t> QuoteFit::quotes_around(std::size_t expiry, double strike) const {
    const auto own = std::span{quotes}.subspan(starts[expiry], starts[expiry + 1] - starts[expiry]);
    const auto is_below = [&](const FittedQuote& q) {
        return q.quote.strike < strike * (1 - 1e-14);
    };
    const std::size_t above =
        starts[expiry] + (std::ranges::partition_point(own, is_below) - own.begin());
    const std::size_t high = std::min(above, starts[expiry + 1] - 1);
    const bool is_alone = above == starts[expiry] || is_struck_at(quotes[high].quote, strike);
    return {is_alone ? high : above - 1, high};
}

// The ratio of quote to fit is linear between the strikes.
double QuoteFit::quoted_vol(std::size_t expiry, double strike) const {
    const auto [below, above] = quotes_around(expiry, strike);
    const FittedQuote& low = quotes[below];
    const FittedQuote& high = quotes[above];
    if (is_struck_at(high.quote, strike)) return high.quote.vol;
    double ratio = low.quote.vol / low.fitted;
    if (below != above) {
        ratio += (high.quote.vol / high.fitted - ratio) * (strike - low.quote.strike) /
                 (high.quote.strike - low.quote.strike);
    }
    return ratio * variances.black_vol(variances.smiles[expiry].time, strike);
}

const VolQuote* QuoteFit::left_out_at(double time, double strike) const {
    for (const auto& [quote, why] : left_out) {
        const bool is_here = std::abs(quote.time - time) <= same_time && quote.strike == strike;
        if (is_here && why != has_expired) return &quote;
    }
    return nullptr;
}

double QuoteFit::black_vol(double time, double strike) const {
    return black_vol(time, strike, variances.forwards,
                     std::bind_front(&QuoteFit::quoted_vol, this));
}

// Between expiries, Black's total variance is linear in time at a fixed strike over the forward.
double QuoteFit::black_vol(double time, double strike, const Forwards& forwards,
                           const std::function<double(std::size_t, double)>& quoted) const {
    if (const VolQuote* const quote = left_out_at(time, strike)) return quote->vol;
    const std::vector<Smile>& smiles = variances.smiles;
    const std::size_t next = variances.next_smile(time);
    if (next < smiles.size() && smiles[next].time <= time + same_time) return quoted(next, strike);
    const double moneyness = strike / forwards.forward(time);
    const auto vol_at = [&](std::size_t expiry) {
        return quoted(expiry, moneyness * forwards.forward(smiles[expiry].time));
    };
    if (next == 0) return vol_at(0);

    const double today = variances.forwards.today;
    const auto total_variance = [&](double vol, std::size_t expiry) {
        return vol * vol * (smiles[expiry].time - today);
    };
    const Smile& early = smiles[next - 1];
    const double before = total_variance(vol_at(next - 1), next - 1);
    double rate = 0;
    if (next == smiles.size()) {
        const double money = quoted(next - 1, forwards.forward(early.time));
        rate = money * money;
    } else {
        rate = (total_variance(vol_at(next), next) - before) / (smiles[next].time - early.time);
    }
    return std::sqrt((before + rate * (time - early.time)) / (time - today));
}

}  // namespace optmc::smile
