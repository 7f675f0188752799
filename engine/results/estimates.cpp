#include "engine/results/estimates.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace optmc {
namespace {

constexpr double t_95 = 2.0395134463964077;  // z_95 for Student's t with 31 degrees of freedom

std::optional<double> scaled(std::optional<double> error, double scale) {
    return error ? std::optional(std::abs(scale) * *error) : std::nullopt;
}

}  // namespace

double Evidence::effective_paths() const {
    const auto [paths, mean, variance] = sample(0);
    const auto n = static_cast<double>(paths);
    if (prepared.is_constant) return n;
    if (prepared.trade) {
        const double farthest = std::max(tallies.max[row] - mean, mean - tallies.min[row]);
        return variance == 0 ? 0 : n * (variance / farthest / farthest);
    }
    const double carrying = mean == 0 ? 0 : n / (1 + variance / mean / mean);
    return prepared.is_binary ? std::min(carrying, n * (1 - mean)) : carrying;
}

Sample Evidence::sample(std::size_t channel) const {
    if (channel == 0 && payoff_sample) return *payoff_sample;
    const Moments& moments = tallies.moments[row * tallies.channels + channel];
    const auto n = static_cast<double>(tallies.paths[row]);
    const double sum = moments.sum.value();
    Sample sample{.paths = static_cast<std::uint64_t>(tallies.paths[row]),
                  .mean = (channel < max_channels ? subject.shifts[channel] : 0) + sum / n};
    if (n > 1) sample.variance = std::max(moments.squares.value() - sum * (sum / n), 0.0) / (n - 1);
    if (channel == 0) {
        sample.mean = std::clamp(sample.mean, tallies.min[row], tallies.max[row]);
        if (tallies.min[row] == tallies.max[row]) sample.variance = 0;
        payoff_sample = sample;
    }
    return sample;
}

double Evidence::interval_errors() const {
    return job.is_sobol() ? t_95 : z_95;
}

// Each scramble's mean of a channel, less the channel's shift. Path i is in scramble i mod 32.
Evidence::ScrambleMeans Evidence::scramble_means(std::size_t channel) const {
    ScrambleMeans means{};
    const std::int64_t paths = tallies.paths[row];
    if (!job.is_sobol() || paths < sobol_scrambles) return means;
    const int first =
        scramble_channel(channels_of(subject.recipe).all, static_cast<int>(channel), 0);
    for (int i = 0; i < sobol_scrambles; ++i) {
        const std::int64_t points = (paths - i + sobol_scrambles - 1) / sobol_scrambles;
        means[i] = tallies.moments[row * tallies.channels + first + i].sum.value() /
                   static_cast<double>(points);
    }
    return means;
}

// The standard error of the mean of values with this variance, after fitting `fitted` coefficients.
std::optional<double> Evidence::error(double variance, const ScrambleMeans& means,
                                      int fitted) const {
    const auto n = static_cast<double>(tallies.paths[row]);
    if (job.is_sobol()) {
        if (n < sobol_scrambles) return std::nullopt;
        const double mean = std::accumulate(means.begin(), means.end(), 0.0) / sobol_scrambles;
        double squares = 0;
        for (const double one : means) squares += (one - mean) * (one - mean);
        // Scrambles can agree by chance, so an ordinary path's effect is the floor.
        return std::sqrt(
            std::max(squares / (sobol_scrambles - 1) / sobol_scrambles, variance / n / n));
    }
    // An antithetic pair is one sample, whose value was counted twice.
    const double freedom = (job.settings.antithetic ? n / 2 : n) - 1 - fitted;
    if (freedom < 1) return std::nullopt;
    return std::sqrt(variance * ((n - 1) / freedom) / n);
}

// The paths that cross a cliff may be few, or none, and yet decide the error. On a digital, Sobol's
// scrambles differ by a path each at most, and can agree by chance. Too few paths that pay, or that
// do not, draw a warning instead.
double Evidence::with_unseen_paths(double error) const {
    if (prepared.cliff.odds == 0 || effective_paths() < least_effective_paths) return error;
    const auto paths = static_cast<double>(tallies.paths[row]);
    if (prepared.is_binary && job.is_sobol())
        return std::max(error, prepared.cliff.effect(2, paths));
    // The cliff's size is generous, so an error near this one has seen enough of it.
    const double least = prepared.cliff.effect(missing_paths, paths);
    return least > 1.5 * error ? least : error;
}

Estimate Evidence::price() const {
    const int channel = Programmed{{.antithetic = job.settings.antithetic}}.price_channel();
    const Sample payoff = sample(0);
    const auto n = static_cast<double>(payoff.paths);
    double mean = payoff.mean;
    double variance =
        channel == 0 || payoff.variance == 0 ? payoff.variance : sample(channel).variance;
    ScrambleMeans means = scramble_means(channel);
    double unseen = 0;  // the square of one path's effect on the price

    const Sample control = job.settings.control_variate ? sample(channel + 1) : Sample{};
    // A control that hardly varies, as when antithetic pairs cancel it, would fit only noise.
    const double rounding = job.is_single() ? 1e-6 : 1e-12;
    const bool controlled = variance > 0 && control.variance > variance * rounding;
    if (controlled) {
        const double covariance = (variance + control.variance - sample(channel + 2).variance) / 2;
        const double slope = covariance / control.variance;
        const double left = std::max(variance - slope * covariance, 0.0);
        const ScrambleMeans control_means = scramble_means(channel + 1);
        for (int i = 0; i < sobol_scrambles; ++i) means[i] -= slope * control_means[i];
        mean = std::max(mean - slope * (control.mean - prepared.control_mean), prepared.floor);
        // Most controls match the payoff on all but a few paths, which may not have been drawn yet.
        if (!prepared.control_always_differs) unseen = payoff.variance / n / n;
        variance = left;
    }
    std::optional<double> spread = error(variance, means, controlled ? 1 : 0);
    if (spread && unseen > 0) spread = std::sqrt(*spread * *spread + unseen);
    if (spread && job.includes(Correction::rare_paths)) spread = with_unseen_paths(*spread);
    return {.value = prepared.unit * mean + 0.0, .std_error = scaled(spread, prepared.unit)};
}

Estimate Evidence::greek(const Estimator& estimator) const {
    Sample values = sample(estimator.channel);
    // If every path agreed (say, on whether to exercise), allow for one more that would not have.
    if (values.variance == 0) {
        const double size = prepared.path.program ? prepared.spread : 1;
        values.variance = size * size / static_cast<double>(values.paths);
    }
    return {.value = estimator.scale * values.mean + 0.0,
            .std_error = scaled(error(values.variance, scramble_means(estimator.channel), 0),
                                estimator.scale)};
}

}  // namespace optmc
