// Levenberg-Marquardt on the errors in vol, from a few starts.
#include "pricing/smile/calibration.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "pricing/analytic/implied_total_vol.hpp"
#include "pricing/smile/heston_smile.hpp"
#include "pricing/smile/quote_fit.hpp"

namespace optmc {
namespace {

// ln v0, ln kappa, ln theta, ln xi and atanh rho, so that every point is a model.
constexpr std::size_t unknowns = 5;
using Unknowns = std::array<double, unknowns>;

struct CalibratedExpiry {
    double years;
    std::vector<double> ks{};
    std::vector<double> vols{};
};

struct Candidate {
    Unknowns x{};
    std::vector<double> errors{};
    double squares = 0;
    bool converged = false;
};

Position heston_at(const Unknowns& x, double years) {
    return {.maturity = years,
            .model = Model::heston,
            .v0 = std::exp(x[0]),
            .kappa = std::exp(x[1]),
            .theta = std::exp(x[2]),
            .xi = std::exp(x[3]),
            .rho = std::tanh(x[4])};
}

// The solution of a small system that is symmetric and positive definite.
Unknowns solved(std::array<Unknowns, unknowns> matrix, Unknowns right) {
    for (std::size_t i = 0; i < unknowns; ++i) {
        for (std::size_t row = 0; row < unknowns; ++row) {
            if (row == i) continue;
            const double factor = matrix[row][i] / matrix[i][i];
            for (std::size_t j = 0; j < unknowns; ++j) matrix[row][j] -= factor * matrix[i][j];
            right[row] -= factor * right[i];
        }
    }
    for (std::size_t i = 0; i < unknowns; ++i) right[i] /= matrix[i][i];
    return right;
}

class Calibrator {
public:
    explicit Calibrator(std::vector<CalibratedExpiry> expiries) : expiries_(std::move(expiries)) {
        // A position's variance times its maturity may be at most 100.
        const double variance = std::log(std::min(9.0, 99 / expiries_.back().years));
        highest_ = {variance, std::log(50.0), variance, std::log(10.0), std::atanh(0.999)};
    }

    [[nodiscard]] Candidate start(double kappa, double xi, double rho) const {
        const auto log_variance = [](const CalibratedExpiry& expiry) {
            const auto nearest =
                std::ranges::min_element(expiry.ks, {}, [](double k) { return std::abs(k); });
            return 2 * std::log(*(expiry.vols.begin() + (nearest - expiry.ks.begin())));
        };
        return at({log_variance(expiries_.front()), std::log(kappa), log_variance(expiries_.back()),
                   std::log(xi), std::atanh(rho)});
    }

    [[nodiscard]] Candidate improved(Candidate best, int rounds) const {
        double damping = 1e-3;
        for (int round = 0; round < rounds && !best.converged; ++round) {
            const auto [matrix, descent] = normal_equations(best);
            double scale = 1e-30;
            for (std::size_t i = 0; i < unknowns; ++i) scale = std::max(scale, matrix[i][i]);
            const double before = best.squares;
            while (best.squares == before && damping < 1e4) {
                auto damped = matrix;
                for (std::size_t i = 0; i < unknowns; ++i) damped[i][i] += damping * scale;
                Unknowns x = solved(damped, descent);
                for (std::size_t i = 0; i < unknowns; ++i)
                    x[i] = best.x[i] + std::clamp(x[i], -1.5, 1.5);
                Candidate trial = at(x);
                damping = trial.squares < before ? std::max(damping / 10, 1e-12) : damping * 10;
                if (trial.squares < before) best = std::move(trial);
            }
            const double enough = 1e-16 * static_cast<double>(best.errors.size());
            best.converged = best.squares > before * (1 - 1e-6) || best.squares < enough;
        }
        return best;
    }

private:
    [[nodiscard]] Candidate at(const Unknowns& x) const {
        Candidate candidate;
        for (std::size_t i = 0; i < unknowns; ++i)
            candidate.x[i] = std::clamp(x[i], lowest_[i], highest_[i]);
        for (const CalibratedExpiry& expiry : expiries_) {
            const std::vector<double> total_vols =
                smile::heston_total_vols(heston_at(candidate.x, expiry.years), expiry.ks);
            for (std::size_t i = 0; i < total_vols.size(); ++i) {
                const double error = total_vols[i] / std::sqrt(expiry.years) - expiry.vols[i];
                candidate.errors.push_back(error);
                candidate.squares += error * error;
            }
        }
        return candidate;
    }

    // An unknown that presses on its bound is left where it is.
    [[nodiscard]] std::pair<std::array<Unknowns, unknowns>, Unknowns> normal_equations(
        const Candidate& from) const {
        std::array<std::vector<double>, unknowns> slopes;
        Unknowns descent{};
        for (std::size_t i = 0; i < unknowns; ++i) {
            const double step = from.x[i] > highest_[i] - 1e-3 ? -2e-5 : 2e-5;
            Unknowns x = from.x;
            x[i] += step;
            slopes[i] = at(x).errors;
            for (std::size_t n = 0; n < from.errors.size(); ++n) {
                slopes[i][n] = (slopes[i][n] - from.errors[n]) / step;
                descent[i] -= slopes[i][n] * from.errors[n];
            }
            if (from.x[i] == (descent[i] > 0 ? highest_[i] : lowest_[i])) {
                std::ranges::fill(slopes[i], 0);
                descent[i] = 0;
            }
        }
        std::array<Unknowns, unknowns> matrix{};
        for (std::size_t i = 0; i < unknowns; ++i) {
            for (std::size_t j = 0; j < unknowns; ++j) {
                for (std::size_t n = 0; n < from.errors.size(); ++n)
                    matrix[i][j] += slopes[i][n] * slopes[j][n];
            }
        }
        return {matrix, descent};
    }

    std::vector<CalibratedExpiry> expiries_;
    Unknowns lowest_{std::log(1e-6), std::log(1e-3), std::log(1e-6), std::log(1e-4),
                     std::atanh(-0.999)};
    Unknowns highest_{};
};

}  // namespace

HestonFit calibrate_heston(const VolSurface& surface, const Forwards& forwards) {
    const std::vector<VolQuote> quotes = smile::priced_quotes(surface, forwards.spot);
    std::vector<FittedQuote> used;
    std::vector<CalibratedExpiry> expiries;
    for (const VolQuote& quote : quotes) {
        const double years = quote.time - forwards.today;
        if (years <= same_time) continue;
        const double k = std::log(quote.strike / forwards.forward(quote.time));
        const double log_price =
            analytic::log_black_price(std::abs(k), quote.vol * std::sqrt(years));
        if (!(log_price > std::log(100 * smile::least_heston_price))) continue;
        if (expiries.empty() || years > expiries.back().years) expiries.push_back({.years = years});
        expiries.back().ks.push_back(k);
        expiries.back().vols.push_back(quote.vol);
        used.push_back({.quote = quote});
    }
    if (used.empty()) {
        const bool is_past = quotes.front().time <= forwards.today + same_time;
        smile::refuse_unusable(
            surface.name(),
            {quotes.front(), is_past ? smile::has_expired : "its price is too small to fit"});
    }

    const Calibrator calibrator(expiries);
    Candidate best = calibrator.improved(calibrator.start(1.5, 0.5, -0.5), 8);
    for (const auto& [kappa, xi, rho] : {std::array{5.0, 1.5, -0.7}, std::array{0.5, 0.3, 0.2}}) {
        Candidate other = calibrator.improved(calibrator.start(kappa, xi, rho), 8);
        if (other.squares < best.squares) best = std::move(other);
    }
    best = calibrator.improved(std::move(best), 100);

    // The errors that are reported come from the closed form that prices positions.
    std::size_t next = 0;
    for (const CalibratedExpiry& expiry : expiries) {
        for (const double k : expiry.ks) {
            const auto total_vol = smile::heston_total_vol(heston_at(best.x, expiry.years), k);
            used[next].fitted = total_vol ? *total_vol / std::sqrt(expiry.years)
                                          : used[next].quote.vol + best.errors[next];
            ++next;
        }
    }
    const Misfit misfit = misfit_of(used);
    const Position model = heston_at(best.x, 1);
    return {.v0 = model.v0,
            .kappa = model.kappa,
            .theta = model.theta,
            .xi = model.xi,
            .rho = model.rho,
            .rms_error = misfit.rms,
            .max_error = misfit.largest,
            .quotes = std::move(used),
            .converged = best.converged};
}

}  // namespace optmc
