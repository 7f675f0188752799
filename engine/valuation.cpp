#include "engine/valuation.hpp"

#include <algorithm>
#include <cmath>

#include "engine/bytes.hpp"
#include "engine/checksum.hpp"
#include "engine/warnings.hpp"
#include "pricing/analytic/black.hpp"

namespace optmc {
namespace {

constexpr std::array each_greek{&Greeks::delta, &Greeks::gamma, &Greeks::vega, &Greeks::theta,
                                &Greeks::rho};

double size_of(const Position& position) {
    return position.quantity * position.multiplier;
}

double loss_at(double payoff, const Position& position, double price) {
    return size_of(position) * (position.premium.value_or(price) - payoff) + 0.0;  // never -0
}

Valuation from_payoff(const Position& position, const ForwardTerms& terms, std::uint64_t paths,
                      const PayoffStatistics& payoff, std::optional<double> error) {
    const double price = payoff.mean;
    const double closed_form = black_price(terms);
    const double at_min = loss_at(payoff.min, position, price);
    const double at_max = loss_at(payoff.max, position, price);
    Valuation valuation{.price = price,
                        .std_error = error,
                        .closed_form = closed_form,
                        .paths = paths,
                        .payoff = payoff,
                        .loss = {.min = std::min(at_min, at_max),
                                 .max = std::max(at_min, at_max),
                                 .mean = loss_at(price, position, price)}};
    if (error) {
        valuation.price_interval = {.low = price - z_95 * *error, .high = price + z_95 * *error};
        const double z_score = (price - closed_form) / *error;
        if (std::isfinite(z_score)) valuation.z_score = z_score;
    }
    return valuation;
}

// The variance of E / (1 - a), less the score itself when the premium is the simulated price,
// where E is a score's excess over the quantile.
double shortfall_variance(const Level& level, const TailAnswer& answer, const Sample& payoff,
                          double side, bool simulated_premium) {
    const auto n = static_cast<double>(payoff.paths);
    const double share = level.tail_share();
    const double excess = answer.excess / n;
    const double excess_square = answer.excess_squares / n;
    const double unbiased = n / (n - 1);
    double variance = unbiased * (excess_square - excess * excess) / (share * share);
    if (simulated_premium) {
        const double covariance = excess_square + excess * (answer.quantile - side * payoff.mean);
        variance += payoff.variance - 2 * unbiased * covariance / share;
    }
    return std::max(variance, 0.0);
}

Tail tail_of(const Level& level, const TailAnswer& answer, const Evidence& evidence,
             const Sample& payoff, const Valuation& valuation) {
    const Position& position = evidence.position;
    const double side = evidence.subject.grid.side;
    const double unit = evidence.prepared.unit;
    const double size = std::abs(size_of(position));
    const auto n = static_cast<double>(payoff.paths);
    const auto loss = [&](double score) {
        return loss_at(side * score * unit, position, valuation.price);
    };

    Tail tail{.confidence = level.confidence(), .var = loss(answer.quantile)};
    const double mean_excess = answer.excess / (level.tail_share() * n);
    tail.es = std::min(tail.var + size * (unit * mean_excess), valuation.loss.max);
    if (!valuation.std_error) return tail;

    const double variance = shortfall_variance(level, answer, payoff, side, !position.premium);
    tail.es_std_error = size * (unit * std::sqrt(variance / n));
    const QuantileRanks ranks = level.ranks(payoff.paths);
    if (ranks.lower >= 1 && ranks.upper <= static_cast<std::int64_t>(payoff.paths)) {
        const double premium_noise = position.premium ? 0 : size * z_95 * *valuation.std_error;
        tail.var_interval = {.low = loss(answer.lower) - premium_noise,
                             .high = loss(answer.upper) + premium_noise};
    }
    return tail;
}

Greeks greeks_of(const Evidence& evidence) {
    const GreekValues exact = black_greeks(evidence.position, evidence.prepared.terms);
    Greeks greeks;
    for (std::size_t i = 0; i < each_greek.size(); ++i) {
        const auto [channel, scale] = evidence.prepared.greeks[i];
        Sample sample = evidence.sample(channel);
        // Where every path agreed, say on whether to exercise, one more might not have.
        if (sample.variance == 0) sample.variance = 1 / static_cast<double>(sample.paths);
        greeks.*each_greek[i] = {.value = scale * sample.mean + 0.0,
                                 .std_error = sample.error(scale),
                                 .closed_form = exact[i]};
    }
    return greeks;
}

std::uint64_t digest_of(const Valuation& valuation) {
    std::uint64_t paths = valuation.paths;
    PayoffStatistics payoff = valuation.payoff;
    ByteWriter writer;
    writer.bytes.reserve(sizeof paths + sizeof payoff +
                         valuation.tails.size() * sizeof(Pair<double>));
    transfer(writer, paths, payoff.min, payoff.max, payoff.mean, payoff.stdev);
    for (Tail tail : valuation.tails) transfer(writer, tail.var, tail.es);
    return checksum(writer.bytes);
}

}  // namespace

std::optional<double> Sample::error(double scale) const {
    if (paths < 2) return std::nullopt;
    return std::abs(scale) * std::sqrt(variance / static_cast<double>(paths));
}

double Sample::effective_paths() const {
    return mean == 0 ? 0 : static_cast<double>(paths) / (1 + variance / mean / mean);
}

Sample Evidence::sample(std::size_t channel) const {
    const Moments& moments = tallies.moments[row * tallies.channels + channel];
    const auto n = static_cast<double>(tallies.paths[row]);
    const double sum = moments.sum.value();
    Sample sample{.paths = static_cast<std::uint64_t>(tallies.paths[row]),
                  .mean = subject.shifts[channel] + sum / n};
    if (n > 1) sample.variance = std::max(moments.squares.value() - sum * (sum / n), 0.0) / (n - 1);
    if (channel == 0) {
        sample.mean = std::clamp(sample.mean, tallies.min[row], tallies.max[row]);
        if (tallies.min[row] == tallies.max[row]) sample.variance = 0;
    }
    return sample;
}

Valuation simulated_valuation(const Job& job, const Evidence& evidence,
                              std::span<const TailAnswer> tails) {
    const double unit = evidence.prepared.unit;
    const Sample sample = evidence.sample(0);
    PayoffStatistics payoff{.min = unit * evidence.tallies.min[evidence.row] + 0.0,
                            .max = unit * evidence.tallies.max[evidence.row] + 0.0,
                            .mean = unit * sample.mean + 0.0};
    if (sample.paths > 1) payoff.stdev = unit * std::sqrt(sample.variance);

    Valuation valuation = from_payoff(evidence.position, evidence.prepared.terms, sample.paths,
                                      payoff, sample.error(unit));
    for (std::size_t i = 0; i < tails.size(); ++i) {
        valuation.tails.push_back(tail_of(job.levels[i], tails[i], evidence, sample, valuation));
    }
    if (job.settings.greeks) valuation.greeks = greeks_of(evidence);
    valuation.digest = digest_of(valuation);
    add_warnings(job, evidence.prepared, sample, valuation);
    return valuation;
}

Valuation certain_valuation(const Job& job, const Position& position, std::uint64_t paths) {
    const ForwardTerms terms = forward_terms(position);
    const double value = black_price(terms);
    const std::optional<double> no_error = paths > 1 ? std::optional(0.0) : std::nullopt;
    Valuation valuation =
        from_payoff(position, terms, paths,
                    {.min = value, .max = value, .mean = value, .stdev = no_error}, no_error);

    const double loss = valuation.loss.mean;
    for (const Level& level : job.levels) {
        valuation.tails.push_back({.confidence = level.confidence(),
                                   .var = loss,
                                   .var_interval = Interval{.low = loss, .high = loss},
                                   .es = loss,
                                   .es_std_error = no_error});
    }
    if (job.settings.greeks) {
        const GreekValues exact = black_greeks(position, terms);
        Greeks& greeks = valuation.greeks.emplace();
        for (std::size_t i = 0; i < each_greek.size(); ++i) {
            greeks.*
                each_greek[i] = {.value = exact[i], .std_error = no_error, .closed_form = exact[i]};
        }
    }
    valuation.digest = digest_of(valuation);
    if (position.maturity > 0) {
        valuation.warnings.emplace_back(
            "vol is 0, so every path is the same: check that 0 does not stand for a missing value");
    }
    return valuation;
}

}  // namespace optmc
