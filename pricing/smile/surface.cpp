#include "pricing/smile/surface.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "optmc/errors.hpp"
#include "pricing/float_mode.hpp"
#include "pricing/smile/local_vols.hpp"
#include "pricing/smile/quote_fit.hpp"
#include "pricing/smile/slopes.hpp"
#include "pricing/smile/warnings.hpp"

namespace optmc {

struct FittedSurface::Smiles {
    std::shared_ptr<const smile::QuoteFit> fit;
    smile::Variances variances;  // the fit's, unless they were moved
    double vol_shift;
    smile::LocalVols local_vols;

    struct Later {
        std::once_flag once;
        std::unique_ptr<const smile::Slopes> slopes;
    };
    std::unique_ptr<Later> later = std::make_unique<Later>();
};

struct SurfaceFits {
    std::vector<VolQuote> quotes;
    StrikeUnit unit = StrikeUnit::price;
    std::string name;

    std::mutex mutex;
    std::vector<std::pair<std::vector<double>, FittedSurface>> recent;  // the latest used is last
};

namespace {

constexpr std::size_t most_fits_kept = 8;

[[noreturn]] void refuse_quote(const std::string& name, const VolQuote& quote, const char* code,
                               std::string_view field, std::string problem) {
    throw InputError({.code = code,
                      .field = std::string{field},
                      .file = name,
                      .line = quote.line,
                      .message = std::move(problem)});
}

void validate_quote(const std::string& name, const VolQuote& quote, std::string_view strike) {
    const auto check = [&](bool holds, std::string_view field, double value, const char* allowed) {
        if (holds) return;
        refuse_quote(name, quote, "not-allowed", field,
                     fmt::format("a {} of {} is not allowed: use {}", field, value, allowed));
    };
    check(std::abs(quote.time) <= 1000, "maturity", quote.time, "at most 1000 years");
    check(quote.strike > 0 && std::isfinite(quote.strike), strike, quote.strike,
          "a number above 0");
    check(quote.vol > 0 && quote.vol <= 1e6, "vol", quote.vol, "a fraction above 0, such as 0.2");
}

// All the numbers on which forwards depend.
std::vector<double> key_of(const Forwards& forwards) {
    std::vector<double> key{forwards.spot, forwards.today};
    for (const Rates* rates : {&forwards.rate, &forwards.yield}) {
        key.push_back(rates->integral(1));
        key.push_back(static_cast<double>(rates->pillar_times().size()));
        for (const double time : rates->pillar_times())
            key.insert(key.end(), {time, rates->integral(time)});
    }
    for (const CashDividend& dividend : forwards.dividends)
        key.insert(key.end(), {dividend.time, dividend.amount});
    return key;
}

FittedSurface new_fit(const VolSurface& surface, const Forwards& forwards) {
    const DefaultFloatMode mode;
    const auto fit = std::make_shared<const smile::QuoteFit>(surface, forwards);
    return FittedSurface{std::make_shared<const FittedSurface::Smiles>(
        FittedSurface::Smiles{.fit = fit,
                              .variances = fit->variances,
                              .vol_shift = 0,
                              .local_vols = smile::local_vols_of(fit->variances)})};
}

}  // namespace

VolSurface::VolSurface(std::vector<VolQuote> quotes, StrikeUnit unit, std::string name)
    : fits_(std::make_shared<SurfaceFits>()) {
    if (quotes.empty()) refuse_quote(name, {}, "missing", "vols", "there is no quote");
    const std::string_view strike = unit == StrikeUnit::price ? "strike" : "moneyness";
    for (const VolQuote& quote : quotes) validate_quote(name, quote, strike);
    std::ranges::stable_sort(quotes, {}, &VolQuote::time);
    for (std::size_t i = 1; i < quotes.size(); ++i) {
        if (quotes[i].time <= quotes[i - 1].time + same_time) quotes[i].time = quotes[i - 1].time;
    }
    const auto place = [](const VolQuote& quote) { return std::pair{quote.time, quote.strike}; };
    std::ranges::stable_sort(quotes, {}, place);
    if (const auto first = std::ranges::adjacent_find(quotes, {}, place); first != quotes.end()) {
        refuse_quote(
            name, first[1], "repeated", strike,
            fmt::format("{} is quoted twice{}: give it one vol", smile::place_of(*first),
                        first->line > 0 ? fmt::format(", here and on line {}", first->line) : ""));
    }
    fits_->quotes = std::move(quotes);
    fits_->unit = unit;
    fits_->name = std::move(name);
}

const std::vector<VolQuote>& VolSurface::quotes() const {
    return fits_->quotes;
}

StrikeUnit VolSurface::unit() const {
    return fits_->unit;
}

const std::string& VolSurface::name() const {
    return fits_->name;
}

Misfit misfit_of(std::span<const FittedQuote> quotes) {
    double squares = 0;
    double largest = 0;
    for (const auto& [quote, fitted] : quotes) {
        squares += (fitted - quote.vol) * (fitted - quote.vol);
        largest = std::max(largest, std::abs(fitted - quote.vol));
    }
    return {.rms = std::sqrt(squares / static_cast<double>(quotes.size())), .largest = largest};
}

FittedSurface::FittedSurface(std::shared_ptr<const Smiles> smiles) : smiles_(std::move(smiles)) {}

double FittedSurface::black_vol(double time, double strike) const {
    return smiles_->fit->black_vol(time, strike) + smiles_->vol_shift;
}

double FittedSurface::fitted_vol(double time, double strike) const {
    return smiles_->variances.black_vol(time, strike);
}

const std::vector<LocalVolSlice>& FittedSurface::local_vols() const {
    return smiles_->local_vols.slices;
}

FittedSurface FittedSurface::moved(const Forwards& forwards, double vol_shift,
                                   double stretched) const {
    smile::Variances variances = smiles_->variances.moved(forwards, vol_shift);
    smile::LocalVols table =
        smile::moved_local_vols(smiles_->local_vols, smiles_->variances, variances, stretched);
    return FittedSurface{
        std::make_shared<const Smiles>(Smiles{.fit = smiles_->fit,
                                              .variances = std::move(variances),
                                              .vol_shift = smiles_->vol_shift + vol_shift,
                                              .local_vols = std::move(table)})};
}

const smile::Slopes& FittedSurface::slopes() const {
    Smiles::Later& later = *smiles_->later;
    std::call_once(later.once, [&] {
        later.slopes = std::make_unique<const smile::Slopes>(*smiles_->fit, smiles_->local_vols);
    });
    return *later.slopes;
}

const std::vector<FittedQuote>& FittedSurface::quotes() const {
    return smiles_->fit->quotes;
}

double FittedSurface::first_expiry() const {
    return smiles_->variances.smiles.front().time;
}

double FittedSurface::last_expiry() const {
    return smiles_->variances.smiles.back().time;
}

std::vector<Diagnostic> FittedSurface::warnings(const std::string& underlying) const {
    return smile::warnings_of(*smiles_->fit, smiles_->local_vols.limited, underlying);
}

FittedSurface fit_of(const VolSurface& surface, const Forwards& forwards) {
    std::vector<double> key = key_of(forwards);
    const std::scoped_lock lock(surface.fits().mutex);
    auto& recent = surface.fits().recent;
    const auto kept = std::ranges::find_if(recent, [&](auto& fit) { return fit.first == key; });
    if (kept != recent.end()) {
        std::rotate(kept, kept + 1, recent.end());
    } else {
        recent.emplace_back(std::move(key), new_fit(surface, forwards));
        if (recent.size() > most_fits_kept) recent.erase(recent.begin());
    }
    return recent.back().second;
}

}  // namespace optmc
