// The fit of a vol surface: against a known surface, and its local vols against Dupire's equation.
#include "pricing/smile/surface.hpp"

#include <random>

#include "pricing/analytic/black.hpp"
#include "pricing/analytic/implied.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

constexpr double vol_point = 0.01;

// Its forward is 100 at every time.
Forwards level_forwards() {
    return {.spot = 100};
}

// Gatheral and Jacquier's SSVI surface, which is free of arbitrage.
double ssvi_vol(double time, double strike) {
    const double money = 0.0484 * time - 0.01 * (1 - std::exp(-2 * time));
    const double x = std::log(strike / 100) / (std::pow(money, 0.45) * std::pow(1 + money, 0.55));
    return std::sqrt(money / 2 * (1 - 0.7 * x + std::hypot(x - 0.7, std::sqrt(0.51))) / time);
}

double strike_at(double time, double deviations) {
    return 100 * std::exp(deviations * ssvi_vol(time, 100) * std::sqrt(time));
}

// Each expiry has `strikes` quotes, from -4 to 3 standard deviations.
std::vector<VolQuote> ssvi_quotes(int strikes = 21) {
    std::vector<VolQuote> quotes;
    for (const double time : {1 / 365.0, 0.1, 0.25, 0.5, 1.0, 2.0, 5.0}) {
        for (int i = 0; i < strikes; ++i) {
            const double strike = strike_at(time, -4 + 7.0 * i / (strikes - 1));
            quotes.push_back({time, strike, ssvi_vol(time, strike), quotes.size() + 2});
        }
    }
    return quotes;
}

FittedSurface fitted(std::vector<VolQuote> quotes, const Forwards& forwards = level_forwards()) {
    return fit_of(VolSurface{std::move(quotes), StrikeUnit::price, "vols.csv"}, forwards);
}

double local_vol_at(const LocalVolSlice& slice, double log_x) {
    const double place =
        std::clamp((log_x - slice.first) / slice.spacing, 0.0, local_vol_nodes - 1.001);
    const auto node = static_cast<std::size_t>(place);
    return std::lerp(slice.vols[node], slice.vols[node + 1], place - std::floor(place));
}

double undiscounted_call(double forward, double strike, double total_vol) {
    return black_price({1, 0, 1, 1, forward, strike, total_vol});
}

// Calls on X by Dupire's forward equation, under the table of local vols.
class DupireCalls {
public:
    DupireCalls(const FittedSurface& fit, double today, double expiry) {
        for (int i = -400; i <= 400; ++i) {
            strikes_.push_back(std::exp(0.03 * std::sqrt(expiry) * std::sinh(i * 0.013)));
            calls_.push_back(std::max(1 - strikes_.back(), 0.0));
        }
        double time = today;
        for (const LocalVolSlice& slice : fit.local_vols()) {
            const double end = std::min(slice.end, expiry);
            // Crank and Nicolson's steps, but for implicit ones that smooth the payoff's kink.
            const int steps = time == today ? 40 : 6;
            for (int n = 0; n < steps && end > time; ++n)
                step(slice, (end - time) / steps, time == today && n < 2 ? 1 : 0.5);
            time = end;
        }
    }

    // By a cubic through four nodes.
    double operator()(double strike) const {
        const auto first =
            static_cast<std::size_t>(std::ranges::lower_bound(strikes_, strike) - strikes_.begin());
        double sum = 0;
        for (std::size_t i = first - 2; i < first + 2; ++i) {
            double term = calls_[i];
            for (std::size_t j = first - 2; j < first + 2; ++j)
                term *= i == j ? 1 : (strike - strikes_[j]) / (strikes_[i] - strikes_[j]);
            sum += term;
        }
        return sum;
    }

private:
    void step(const LocalVolSlice& slice, double years, double implicit) {
        std::vector<double> upper(calls_.size());
        std::vector<double> right = calls_;
        for (std::size_t i = 1; i + 1 < calls_.size(); ++i) {
            const double x = strikes_[i];
            const double spread = std::pow(local_vol_at(slice, std::log(x)) * x, 2) * years /
                                  (strikes_[i + 1] - strikes_[i - 1]);
            const double down = spread / (x - strikes_[i - 1]);
            const double up = spread / (strikes_[i + 1] - x);
            const double flow =
                down * (calls_[i - 1] - calls_[i]) + up * (calls_[i + 1] - calls_[i]);
            const double pivot = 1 + implicit * (down + up - down * upper[i - 1]);
            upper[i] = implicit * up / pivot;
            right[i] = (calls_[i] + (1 - implicit) * flow + implicit * down * right[i - 1]) / pivot;
        }
        for (std::size_t i = calls_.size() - 2; i > 0; --i)
            calls_[i] = right[i] + upper[i] * calls_[i + 1];
    }

    std::vector<double> strikes_;
    std::vector<double> calls_;
};

// Local vol must give the fit's own vols, within two standard deviations.
void check_repriced(const FittedSurface& fit, double time, double tolerance) {
    const DupireCalls calls(fit, 0, time);
    for (const double deviations : {-2.0, -1.0, 0.0, 1.0, 2.0}) {
        CAPTURE(time);
        CAPTURE(deviations);
        const double strike = strike_at(time, deviations);
        const Position call{.spot = 100, .strike = strike, .maturity = time, .rate = 0};
        CHECK(implied_vol(call, 100 * calls(strike / 100)).vol.value_or(0) ==
              near(fit.fitted_vol(time, strike), tolerance));
    }
}

// On prices alone: they must be convex in the strike, and rise with time.
void check_free_of_arbitrage(const FittedSurface& fit) {
    const auto put_or_call = [&](double time, double strike, double side) {
        const double total_vol = fit.fitted_vol(time, strike) * std::sqrt(time);
        return black_price({side, 0, 1, 1, 100, strike, total_vol});
    };
    int faults = 0;
    for (const double time : {0.001, 0.05, 0.1, 0.2, 0.3, 0.5, 0.8, 1.0, 1.7, 4.0, 5.0, 9.0}) {
        for (int i = -80; i <= 80; ++i) {
            const double strike = strike_at(time, i / 10.0);
            const double gap = strike * 0.005 * std::sqrt(time);
            const double side = i > 0 ? 1 : -1;
            const double price = put_or_call(time, strike, side);
            const double wings =
                put_or_call(time, strike - gap, side) + put_or_call(time, strike + gap, side);
            if (!(wings >= 2 * price && put_or_call(time * 1.01, strike, side) >= price)) ++faults;
        }
    }
    CHECK(faults == 0);
}

TEST_CASE("clean quotes are met, and so is the surface between their strikes") {
    const FittedSurface fit = fitted(ssvi_quotes());
    CHECK(fit.warnings("A").empty());
    CHECK(fit.local_vols().size() <= 80);
    for (const auto& [quote, vol] : fit.quotes()) {
        CHECK(vol == near(quote.vol, 0.001 * vol_point));
        CHECK(fit.black_vol(quote.time, quote.strike) == quote.vol);
        const double next = quote.strike * std::exp(0.03 * std::sqrt(quote.time));
        CHECK(fit.fitted_vol(quote.time, next) ==
              near(ssvi_vol(quote.time, next), 0.005 * vol_point));
        CHECK(std::ranges::count(fit.local_vols(), quote.time, &LocalVolSlice::end) == 1);
    }
    check_free_of_arbitrage(fit);
    for (const double time : {1 / 365.0, 0.1, 0.7, 1.0, 5.0, 8.0})
        check_repriced(fit, time, 0.02 * vol_point);
}

TEST_CASE("total variance is linear in time at a fixed strike over the forward") {
    const FittedSurface fit =
        fitted({{1, 80, 0.26}, {1, 100, 0.2}, {2, 80 * std::exp(0.05), 0.25}, {2, 120, 0.19}},
               {.spot = 100, .rate = Rates{0.05}});
    const double between = std::sqrt((0.26 * 0.26 + 0.25 * 0.25 * 2) / 2 / 1.5);
    CHECK(fit.black_vol(1.5, 80 * std::exp(0.025)) == near(between, 1e-12));
    CHECK(fit.fitted_vol(1.5, 80 * std::exp(0.025)) == near(between, 1e-4));
    CHECK(fit.black_vol(0.5, 80 * std::exp(-0.025)) == near(0.26, 1e-12));
    CHECK(fit.black_vol(7, 100 * std::exp(0.35)) ==
          near(fit.black_vol(2, 100 * std::exp(0.1)), 1e-12));
}

TEST_CASE("three steep quotes, whose flat wings would have a negative density, are repriced") {
    const Forwards forwards{.spot = 100, .rate = Rates{0.03}};
    const FittedSurface fit = fitted({{1, 80, 0.28}, {1, 100, 0.22}, {1, 120, 0.16}}, forwards);
    CHECK(fit.warnings("A").empty());
    const DupireCalls calls(fit, 0, 1);
    const double forward = forwards.forward(1);
    CHECK(100 * calls(80 / forward) == near(24.808865, 0.005));
    CHECK(100 * calls(100 / forward) == near(10.187131, 0.005));
    CHECK(100 * calls(120 / forward) == near(1.571747, 0.005));
}

TEST_CASE("a flat surface, one quote and a term structure have flat local vols") {
    const auto check_flat = [](const FittedSurface& fit, double early, double late) {
        double worst = 0;
        for (const LocalVolSlice& slice : fit.local_vols()) {
            if (slice.end > 2) break;
            for (const double vol : slice.vols)
                worst = std::max(worst, std::abs(vol - (slice.end <= 1 ? early : late)));
        }
        CHECK(worst < 1e-11);
    };
    std::vector<VolQuote> flat = ssvi_quotes(5);
    for (VolQuote& quote : flat) quote.vol = 0.3;
    check_flat(fitted(flat), 0.3, 0.3);
    check_flat(fitted({{0.5, 90, 0.25}}), 0.25, 0.25);
    check_flat(fitted({{1, 100, 0.2}, {2, 110, 0.3}}), 0.2, std::sqrt(0.18 - 0.04));
    check_flat(fitted({{1, 100, 0.4}, {2, 130, 0.3}}), 0.4, std::sqrt(0.18 - 0.16));
}

TEST_CASE("ragged quotes are met, however few an expiry has") {
    std::mt19937 random(3);
    for (unsigned round = 0; round < 12; ++round) {
        std::vector<VolQuote> quotes = ssvi_quotes();
        std::erase_if(quotes, [&](const VolQuote&) { return random() % (2 + round / 2) != 0; });
        const FittedSurface fit = fitted(quotes);
        CAPTURE(round);
        for (const auto& [quote, vol] : fit.quotes())
            CHECK(vol == near(quote.vol, 0.011 * vol_point));
        check_free_of_arbitrage(fit);
    }
}

TEST_CASE("noise is smoothed away, and reported") {
    std::mt19937 random(5);
    std::vector<VolQuote> quotes = ssvi_quotes(150);
    for (VolQuote& quote : quotes) quote.vol += (static_cast<double>(random() % 101) - 50) * 1e-4;
    const FittedSurface noisy = fitted(quotes);
    const FittedSurface clean = fitted(ssvi_quotes());
    CHECK(noisy.warnings("A").at(0).code == "vol-arbitrage");
    check_free_of_arbitrage(noisy);
    const auto ending_at = [](const FittedSurface& fit, double time) {
        return *std::ranges::find(fit.local_vols(), time, &LocalVolSlice::end);
    };
    for (const double time : {0.1, 0.5, 2.0}) {
        for (int i = -8; i <= 8; ++i) {
            const double strike = strike_at(time, i / 4.0);
            CHECK(noisy.fitted_vol(time, strike) == near(ssvi_vol(time, strike), 0.25 * vol_point));
            const double local = local_vol_at(ending_at(clean, time), std::log(strike / 100));
            CHECK(local_vol_at(ending_at(noisy, time), std::log(strike / 100)) ==
                  near(local, 0.15 * local));
        }
    }
}

TEST_CASE("any quotes at all give a fit that is free of arbitrage") {
    std::mt19937 random(11);
    for (int round = 0; round < 6; ++round) {
        std::vector<VolQuote> quotes = ssvi_quotes(3 + 2 * round);
        for (VolQuote& quote : quotes) quote.vol = 0.05 + static_cast<double>(random() % 90) / 100;
        const FittedSurface fit = fitted(quotes);
        CAPTURE(round);
        check_free_of_arbitrage(fit);
        CHECK(!fit.warnings("A").empty());
        CHECK(std::ranges::all_of(fit.local_vols(), [](const LocalVolSlice& slice) {
            return std::ranges::all_of(slice.vols, [](double vol) { return vol > 0 && vol < 100; });
        }));
    }
}

TEST_CASE("a bad quote or a stale expiry is named, and leaves the other quotes alone") {
    const auto check_blamed = [](std::size_t first, std::size_t count, double factor,
                                 const std::string& kind) {
        std::vector<VolQuote> quotes = ssvi_quotes();
        for (std::size_t i = first; i < first + count; ++i) quotes[i].vol *= factor;
        const FittedSurface fit = fitted(quotes);
        const Diagnostic warning = fit.warnings("A").at(0);
        CHECK(warning.code == "vol-arbitrage");
        CHECK(warning.file == "vols.csv");
        CHECK(warning.line - 2 - first < count);
        CHECK(mentions(warning.message.text, kind));
        CHECK(mentions(warning.message.text, "vol points"));
        for (std::size_t i = 0; i < quotes.size(); ++i) {
            CHECK(fit.black_vol(quotes[i].time, quotes[i].strike) == quotes[i].vol);
            if (i - first >= count)
                CHECK(fit.quotes()[i].fitted == near(quotes[i].vol, 0.02 * vol_point));
        }
        check_free_of_arbitrage(fit);
        check_repriced(fit, 1, 0.03 * vol_point);
    };
    check_blamed(93, 1, 1.2, "(butterfly)");
    check_blamed(63, 21, 1.8, "(calendar)");
    check_blamed(63, 21, 0.6, "(calendar)");
}

TEST_CASE("a quoted vanilla has Black's price and Greeks under local vol, with dividends too") {
    Forwards forwards{.spot = 100, .rate = Rates{0.03}};
    SUBCASE("none") {}
    SUBCASE("cash") {
        forwards.dividends = {{0.3, 2}, {1.3, 2}, {2.3, 2}, {3.3, 2}};
    }
    const VolQuote quote = ssvi_quotes()[94];
    const FittedSurface fit = fitted(ssvi_quotes(), forwards);
    const auto prices = [&](const Forwards& moved, double vol_shift) {
        const double forward = moved.forward(quote.time);
        const double later = moved.dividends_after(quote.time);
        const FittedSurface surface = fit.moved(moved, vol_shift);
        CHECK(surface.local_vols().size() == fit.local_vols().size());
        const DupireCalls calls(surface, moved.today, quote.time);
        const double total_vol = (quote.vol + vol_shift) * std::sqrt(quote.time - moved.today);
        return std::array{(forward - later) * calls((quote.strike - later) / (forward - later)),
                          undiscounted_call(forward, quote.strike, total_vol)};
    };
    const auto base = prices(forwards, 0);
    const auto up = prices(with(forwards, &Forwards::spot, 100.5), 0);
    const auto down = prices(with(forwards, &Forwards::spot, 99.5), 0);
    CHECK(base[0] / base[1] == near(1, 0.001));
    CHECK((up[0] + down[0] - 2 * base[0]) / (up[1] + down[1] - 2 * base[1]) == near(1, 0.005));
    for (const auto& bumped :
         {up, prices(forwards, 0.002), prices(with(forwards, &Forwards::rate, 0.031), 0),
          prices(with(forwards, &Forwards::today, 2e-4), 0)}) {
        CHECK((bumped[0] - base[0]) / (bumped[1] - base[1]) == near(1, 0.005));
    }
}

TEST_CASE("quotes that cannot be used are left out and named, and bad ones are refused") {
    const Forwards forwards{.spot = 100, .dividends = {{2, 30}}};
    const FittedSurface fit =
        fitted({{0, 100, 0.2, 2}, {1, 25, 0.3, 3}, {1, 100, 0.2, 4}}, forwards);
    CHECK(fit.quotes().size() == 1);
    const Diagnostic warning = fit.warnings("A").at(0);
    CHECK(warning.code == "quotes-left-out");
    CHECK(mentions(warning.message.text, "on line 2, as it has expired"));
    CHECK(mentions(warning.message.text, "strike 25 in 365 days on line 3"));

    const auto refusal = [](const std::vector<VolQuote>& quotes) {
        return message_of<InputError>([&] { fitted(quotes); });
    };
    CHECK(refusal({}) == "vols.csv: there is no quote");
    CHECK(refusal({{-1, 100, 0.2, 2}}).starts_with("vols.csv, line 2: no quote can be used"));
    CHECK(refusal({{1, 100, 0, 7}}).starts_with("vols.csv, line 7: a vol of 0 is not allowed"));
    CHECK(mentions(refusal({{1, -5, 0.2}}), "a strike of -5"));
    CHECK(mentions(refusal({{required, 5, 0.2}}), "a maturity of"));
    CHECK(mentions(refusal({{1, 100, 0.2, 2}, {1, 100, 0.3, 9}}), "twice, here and on line 2"));
}

TEST_CASE("a surface is fitted once for the same forwards, and a moneyness follows the spot") {
    const VolSurface surface({{1, 1.1, 0.18}, {1, 0.9, 0.24}}, StrikeUnit::moneyness);
    const FittedSurface fit = fit_of(surface, level_forwards());
    const FittedSurface other = fit_of(surface, {.spot = 50});
    CHECK(fit.black_vol(1, 90) == 0.24);
    CHECK(other.black_vol(1, 55) == 0.18);
    CHECK(&fit_of(surface, level_forwards()).local_vols() == &fit.local_vols());
    CHECK(&fit_of(surface, {.spot = 100, .rate = Rates{0.01}}).local_vols() != &fit.local_vols());
}

}  // namespace
}  // namespace optmc::test
