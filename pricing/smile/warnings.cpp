#include "pricing/smile/warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "pricing/analytic/black.hpp"
#include "pricing/text/display.hpp"

namespace optmc::smile {
namespace {

constexpr double rounding_of_quotes = 1e-4;
constexpr double notable_miss = 1e-3;
constexpr std::size_t most_named = 8;

double miss_of(const FittedQuote& quote) {
    return std::abs(quote.fitted - quote.quote.vol);
}

// An option on X. libm serves, since no path depends on it.
double price_of(const ExpiryQuotes& quotes, std::size_t i, double sign) {
    return black_price({.sign = sign,
                        .yield = 0,
                        .discount = 1,
                        .yield_factor = 1,
                        .asset = 1,
                        .cash = std::exp(quotes.ks[i]),
                        .total_vol = std::sqrt(quotes.variances[i])});
}

// Whether quote i and the one before it make a spread that pays to be held.
bool has_free_spread(const ExpiryQuotes& quotes, std::size_t i) {
    if (quotes.ks[i] > 0) return price_of(quotes, i, 1) > price_of(quotes, i - 1, 1);
    return price_of(quotes, i, -1) <
           price_of(quotes, i - 1, -1) * std::exp(quotes.ks[i] - quotes.ks[i - 1]);
}

bool has_free_butterfly(const ExpiryQuotes& quotes, std::size_t i) {
    const double sign = quotes.ks[i] > 0 ? 1 : -1;
    const double share = std::expm1(quotes.ks[i] - quotes.ks[i - 1]) /
                         std::expm1(quotes.ks[i + 1] - quotes.ks[i - 1]);
    return price_of(quotes, i, sign) >
           std::lerp(price_of(quotes, i - 1, sign), price_of(quotes, i + 1, sign), share);
}

// The earlier expiry's quotes around k, if the variance is below theirs. Beyond them, it need only
// be below that of a lone quote.
std::vector<std::size_t> crossed_quotes(const ExpiryQuotes& earlier, double k, double variance) {
    const auto high =
        static_cast<std::size_t>(std::ranges::lower_bound(earlier.ks, k) - earlier.ks.begin());
    if (high == 0 || high == earlier.ks.size()) {
        if (variance >= std::ranges::min(earlier.variances)) return {};
        return {high == 0 ? 0 : high - 1};
    }
    const double share = (k - earlier.ks[high - 1]) / (earlier.ks[high] - earlier.ks[high - 1]);
    if (variance >= std::lerp(earlier.variances[high - 1], earlier.variances[high], share))
        return {};
    return {high - 1, high};
}

std::string with_line(const VolQuote& quote) {
    if (quote.line == 0) return place_of(quote);
    return fmt::format("{} on line {}", place_of(quote), quote.line);
}

std::string with_vols(const FittedQuote& quote) {
    return fmt::format("{}, quoted at {:.2f}% and fitted at {:.2f}%", with_line(quote.quote),
                       100 * quote.quote.vol, 100 * quote.fitted);
}

template <class Item, class Words>
std::string listed(const std::vector<Item>& items, Words words) {
    std::string list;
    for (std::size_t i = 0; i < std::min(items.size(), most_named); ++i)
        list += (i > 0 ? "; " : "") + words(items[i]);
    if (items.size() > most_named) list += fmt::format("; and {} more", items.size() - most_named);
    return list;
}

std::string count_of_quotes(std::size_t count) {
    return fmt::format("{} vol quote{}", count, count == 1 ? "" : "s");
}

}  // namespace

std::vector<Arbitrage> arbitrage_of(const QuoteFit& fit,
                                    const std::vector<ExpiryQuotes>& expiries) {
    const auto miss = [&](std::size_t quote) { return miss_of(fit.quotes[quote]); };
    // Of the quotes that make an arbitrage, the one that the fit misses most is blamed.
    std::map<std::size_t, bool> blamed;
    const auto blame = [&](const std::vector<std::size_t>& quotes, bool is_calendar) {
        const std::size_t worst = std::ranges::max(quotes, {}, miss);
        if (miss(worst) > rounding_of_quotes) blamed.emplace(worst, is_calendar);
    };
    for (std::size_t expiry = 0; expiry < expiries.size(); ++expiry) {
        const ExpiryQuotes& quotes = expiries[expiry];
        for (std::size_t i = 0; i < quotes.ks.size(); ++i) {
            const std::size_t own = fit.starts[expiry] + i;
            if (i > 0 && has_free_spread(quotes, i)) blame({own - 1, own}, false);
            if (i > 0 && i + 1 < quotes.ks.size() && has_free_butterfly(quotes, i))
                blame({own - 1, own, own + 1}, false);
            if (expiry == 0) continue;
            auto crossed = crossed_quotes(expiries[expiry - 1], quotes.ks[i], quotes.variances[i]);
            if (crossed.empty()) continue;
            for (std::size_t& quote : crossed) quote += fit.starts[expiry - 1];
            crossed.push_back(own);
            blame(crossed, true);
        }
    }
    std::vector<Arbitrage> found;
    found.reserve(blamed.size());
    for (const auto& [quote, is_calendar] : blamed) found.push_back({quote, is_calendar});
    std::ranges::stable_sort(found, {}, [&](const Arbitrage& one) { return -miss(one.quote); });
    return found;
}

std::string place_of(const VolQuote& quote) {
    const double days = std::round(quote.time * 365);
    if (std::abs(quote.time * 365 - days) > 1e-6 || std::abs(days) > 1e6)
        return fmt::format("strike {:.8g} in {:.6g} years", quote.strike, quote.time);
    return fmt::format("strike {:.8g} in {:.0f} day{}", quote.strike, days, days == 1 ? "" : "s");
}

std::vector<Diagnostic> warnings_of(const QuoteFit& fit, std::size_t limited_nodes,
                                    const std::string& underlying) {
    std::vector<Diagnostic> warnings;
    const auto warn = [&](const char* code, std::size_t line, std::string text) {
        warnings.push_back({.code = code,
                            .field = "vols",
                            .file = fit.name,
                            .line = line,
                            .message = std::move(text)});
    };
    const std::string owner = underlying.empty() ? "" : " of " + in_quotes(underlying);
    if (!fit.left_out.empty()) {
        warn("quotes-left-out", fit.left_out.front().quote.line,
             fmt::format("the fit leaves out {}{}: {}", count_of_quotes(fit.left_out.size()), owner,
                         listed(fit.left_out, [](const LeftOut& one) {
                             return fmt::format("{}, as {}", with_line(one.quote), one.why);
                         })));
    }

    const Misfit misfit = misfit_of(fit.quotes);
    const FittedQuote& worst = *std::ranges::max_element(fit.quotes, {}, miss_of);
    const auto error = [&] {
        return fmt::format(
            "misses the quotes by {:.2f} vol points (root mean square), and by {:.2f} at most",
            100 * misfit.rms, 100 * misfit.largest);
    };
    if (!fit.arbitrage.empty()) {
        warn("vol-arbitrage", fit.quotes[fit.arbitrage.front().quote].quote.line,
             fmt::format("there is arbitrage in {}{}: {}. Local vol follows a fit without it, "
                         "which {}",
                         count_of_quotes(fit.arbitrage.size()), owner,
                         listed(fit.arbitrage,
                                [&](const Arbitrage& one) {
                                    return fmt::format("{} ({})", with_vols(fit.quotes[one.quote]),
                                                       one.is_calendar ? "calendar" : "butterfly");
                                }),
                         error()));
    }
    const bool is_named = !fit.arbitrage.empty() && &fit.quotes[fit.arbitrage[0].quote] == &worst;
    if (miss_of(worst) > notable_miss && !is_named) {
        warn("vol-misfit", worst.quote.line,
             fmt::format("local vol follows a smooth fit to the vols{}, which {}: {}", owner,
                         error(), with_vols(worst)));
    }
    if (limited_nodes > 0) {
        warn("vol-misfit", 0,
             fmt::format("the fit to the vols{} is so near to arbitrage that its local vol was "
                         "limited at {} points of its table: check the quotes",
                         owner, limited_nodes));
    }
    return warnings;
}

}  // namespace optmc::smile
