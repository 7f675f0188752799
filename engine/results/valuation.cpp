#include "engine/results/valuation.hpp"

#include <algorithm>
#include <cmath>

#include "engine/results/digests.hpp"
#include "pricing/analytic/closed_form.hpp"

namespace optmc {
namespace {

// `width` is half the width of the price's interval, in standard errors.
Valuation from_payoff(const LossRule& rule, std::uint64_t paths, const PayoffStatistics& payoff,
                      const Estimate& estimate, double width) {
    const double price = estimate.value;
    const double at_min = rule.loss(payoff.min, price);
    const double at_max = rule.loss(payoff.max, price);
    Valuation valuation{.price = price,
                        .std_error = estimate.std_error,
                        .paths = paths,
                        .payoff = payoff,
                        .loss = {.min = std::min(at_min, at_max),
                                 .max = std::max(at_min, at_max),
                                 .mean = rule.loss(payoff.mean, price)}};
    if (const std::optional<double> error = estimate.std_error) {
        valuation.price_interval = {.low = price - width * *error, .high = price + width * *error};
    }
    return valuation;
}

// The variance of one path's term in the expected shortfall: E / (1 - confidence), where E is the
// score's excess over the quantile, less the score itself if the premium is the simulated price.
double shortfall_variance(const ConfidenceLevel& level, const TailAnswer& answer,
                          const Sample& payoff, double side, bool simulated_premium) {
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

Tail tail_of(const ConfidenceLevel& level, const TailAnswer& answer, const Evidence& evidence,
             const Sample& payoff, const Valuation& valuation) {
    const LossRule& rule = evidence.prepared.loss;
    const double side = evidence.subject.grid.side;
    const double unit = evidence.prepared.unit;
    const double size = std::abs(rule.units);
    const auto n = static_cast<double>(payoff.paths);
    const auto loss = [&](double score) { return rule.loss(side * score * unit, valuation.price); };

    Tail tail{.confidence = level.confidence(), .var = loss(answer.quantile)};
    const double mean_excess = answer.excess / (level.tail_share() * n);
    tail.es = std::min(tail.var + size * (unit * mean_excess), valuation.loss.max);
    if (!valuation.std_error || !evidence.job.paths_are_independent()) return tail;

    // The covariance of a controlled price with the tail is not tallied, so the shortfall has no
    // error if that price is the premium.
    if (rule.premium || !evidence.job.settings.control_variate) {
        const double variance = shortfall_variance(level, answer, payoff, side, !rule.premium);
        const bool sees_beyond = variance > 0 || level.tail_share() * n >= 1;
        if (sees_beyond) tail.es_std_error = size * (unit * std::sqrt(variance / n));
    }
    const QuantileRanks ranks = level.ranks(payoff.paths);
    if (ranks.lower >= 1 && ranks.upper <= static_cast<std::int64_t>(payoff.paths)) {
        const double premium_noise = rule.premium ? 0 : size * z_95 * *valuation.std_error;
        tail.var_interval = {.low = loss(answer.lower) - premium_noise,
                             .high = loss(answer.upper) + premium_noise};
    }
    return tail;
}

// estimate(i) gives the i-th Greek.
template <class EstimateOf>
Greeks greeks_of(EstimateOf estimate) {
    Greeks greeks;
    for (std::size_t i = 0; i < each_greek.size(); ++i) {
        const Estimate found = estimate(i);
        greeks.*each_greek[i] = {.value = found.value, .std_error = found.std_error};
    }
    return greeks;
}

}  // namespace

Valuation simulated_valuation(const Evidence& evidence, std::span<const TailAnswer> tails) {
    const Job& job = evidence.job;
    const Prepared& prepared = evidence.prepared;
    const Sample sample = evidence.sample(0);
    PayoffStatistics payoff{.min = prepared.unit * evidence.tallies.min[evidence.row] + 0.0,
                            .max = prepared.unit * evidence.tallies.max[evidence.row] + 0.0,
                            .mean = prepared.unit * sample.mean + 0.0};
    if (sample.paths > 1) payoff.stdev = prepared.unit * std::sqrt(sample.variance);

    Valuation valuation = from_payoff(prepared.loss, sample.paths, payoff, evidence.price(),
                                      evidence.interval_errors());
    for (std::size_t i = 0; i < tails.size(); ++i) {
        valuation.tails.push_back(tail_of(job.levels[i], tails[i], evidence, sample, valuation));
    }
    if (job.settings.greeks) {
        valuation.greeks =
            greeks_of([&](std::size_t i) { return evidence.greek(prepared.greeks[i]); });
    }
    set_digests(valuation);
    return valuation;
}

void add_closed_forms(const Position& position, Valuation& result) {
    result.closed_form = closed_form_price(position);
    const double z_score = (result.price - result.closed_form.value_or(required)) /
                           result.std_error.value_or(required);
    if (std::isfinite(z_score)) result.z_score = z_score;
    if (!result.greeks) return;
    if (const std::optional<GreekValues> exact = closed_form_greeks(position)) {
        for (std::size_t i = 0; i < each_greek.size(); ++i) {
            (*result.greeks.*each_greek[i]).closed_form = (*exact)[i];
        }
    }
}

Valuation certain_valuation(const Job& job, const LossRule& rule, double price,
                            const std::array<double, greek_count>& greeks, std::uint64_t paths) {
    const std::optional<double> no_error = paths > 1 ? std::optional(0.0) : std::nullopt;
    Valuation valuation =
        from_payoff(rule, paths, {.min = price, .max = price, .mean = price, .stdev = no_error},
                    {.value = price, .std_error = no_error}, z_95);

    const double loss = valuation.loss.mean;
    for (const ConfidenceLevel& level : job.levels) {
        valuation.tails.push_back({.confidence = level.confidence(),
                                   .var = loss,
                                   .var_interval = Interval{.low = loss, .high = loss},
                                   .es = loss,
                                   .es_std_error = no_error});
    }
    if (job.settings.greeks) {
        valuation.greeks = greeks_of(
            [&](std::size_t i) { return Estimate{.value = greeks[i], .std_error = no_error}; });
    }
    set_digests(valuation);
    return valuation;
}

}  // namespace optmc
