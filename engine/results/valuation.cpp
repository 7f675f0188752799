#include "engine/results/valuation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "engine/results/warnings.hpp"
#include "engine/serial/bytes.hpp"
#include "engine/serial/checksum.hpp"
#include "pricing/analytic/closed_form.hpp"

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

// `width` is half that of the price's interval, in standard errors.
Valuation from_payoff(const Job& job, const Position& position, std::uint64_t paths,
                      const PayoffStatistics& payoff, const Estimate& estimate, double width) {
    const double price = estimate.value;
    const double at_min = loss_at(payoff.min, position, price);
    const double at_max = loss_at(payoff.max, position, price);
    Valuation valuation{.price = price,
                        .std_error = estimate.std_error,
                        .paths = paths,
                        .payoff = payoff,
                        .loss = {.min = std::min(at_min, at_max),
                                 .max = std::max(at_min, at_max),
                                 .mean = loss_at(payoff.mean, position, price)}};
    if (job.book == nullptr) valuation.closed_form = closed_form_price(position);
    if (const std::optional<double> error = estimate.std_error) {
        valuation.price_interval = {.low = price - width * *error, .high = price + width * *error};
        const double z_score = (price - valuation.closed_form.value_or(required)) / *error;
        if (std::isfinite(z_score)) valuation.z_score = z_score;
    }
    return valuation;
}

// The variance of E / (1 - a), less the score itself when the premium is the simulated price,
// where E is a score's excess over the quantile.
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
    if (!valuation.std_error || !evidence.job.paths_are_independent()) return tail;

    // How a controlled price moves with the tail is not tallied.
    if (position.premium || !evidence.job.settings.control_variate) {
        const double variance = shortfall_variance(level, answer, payoff, side, !position.premium);
        const bool sees_beyond = variance > 0 || level.tail_share() * n >= 1;
        if (sees_beyond) tail.es_std_error = size * (unit * std::sqrt(variance / n));
    }
    const QuantileRanks ranks = level.ranks(payoff.paths);
    if (ranks.lower >= 1 && ranks.upper <= static_cast<std::int64_t>(payoff.paths)) {
        const double premium_noise = position.premium ? 0 : size * z_95 * *valuation.std_error;
        tail.var_interval = {.low = loss(answer.lower) - premium_noise,
                             .high = loss(answer.upper) + premium_noise};
    }
    return tail;
}

// estimate(i) is the i-th Greek's.
template <class EstimateOf>
Greeks greeks_of(const Position& position, EstimateOf estimate) {
    const std::optional<GreekValues> exact = closed_form_greeks(position);
    Greeks greeks;
    for (std::size_t i = 0; i < each_greek.size(); ++i) {
        const Estimate found = estimate(i);
        greeks.*each_greek[i] = {.value = found.value,
                                 .std_error = found.std_error,
                                 .closed_form = exact ? std::optional((*exact)[i]) : std::nullopt};
    }
    return greeks;
}

// The price and, if they are asked for, the Greeks.
std::pair<double, GreekValues> certain_figures(const Position& position, bool greeks) {
    if (is_lognormal_vanilla(position)) {  // whose limits are exact, where bumps would round
        const ForwardTerms terms = forward_terms(position);
        return {black_price(terms), black_greeks(position, terms)};
    }
    const Prepared prepared = prepare(position, {.greeks = greeks});
    GreekValues values{};
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = prepared.greeks[i].scale * prepared.typical[prepared.greeks[i].channel] + 0.0;
    }
    // A bump that crosses a kink or a step would give a figure that depends on its own size.
    const double price = prepared.unit * prepared.typical[0] + 0.0;
    values[1] = 0;
    if (position.payoff == Payoff::digital) {
        values = {0, 0, 0, position.rate * price + 0.0, 0 - position.maturity * price};
    }
    return {price, values};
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

Valuation simulated_valuation(const Evidence& evidence, std::span<const TailAnswer> tails) {
    const Job& job = evidence.job;
    const double unit = evidence.prepared.unit;
    const Sample sample = evidence.sample(0);
    PayoffStatistics payoff{.min = unit * evidence.tallies.min[evidence.row] + 0.0,
                            .max = unit * evidence.tallies.max[evidence.row] + 0.0,
                            .mean = unit * sample.mean + 0.0};
    if (sample.paths > 1) payoff.stdev = unit * std::sqrt(sample.variance);

    const Estimate price = evidence.price();
    Valuation valuation = from_payoff(job, evidence.position, sample.paths, payoff, price,
                                      evidence.interval_errors());
    for (std::size_t i = 0; i < tails.size(); ++i) {
        valuation.tails.push_back(tail_of(job.levels[i], tails[i], evidence, sample, valuation));
    }
    if (job.settings.greeks) {
        valuation.greeks = greeks_of(evidence.position, [&](std::size_t i) {
            return evidence.greek(evidence.prepared.greeks[i]);
        });
    }
    valuation.digest = digest_of(valuation);
    add_warnings(evidence, sample, price, valuation);
    return valuation;
}

Valuation certain_valuation(const Job& job, const Position& position, std::uint64_t paths) {
    const std::pair figures = certain_figures(position, job.settings.greeks);
    const double value = figures.first;
    const std::optional<double> no_error = paths > 1 ? std::optional(0.0) : std::nullopt;
    Valuation valuation = from_payoff(
        job, position, paths, {.min = value, .max = value, .mean = value, .stdev = no_error},
        {.value = value, .std_error = no_error}, z_95);

    const double loss = valuation.loss.mean;
    for (const ConfidenceLevel& level : job.levels) {
        valuation.tails.push_back({.confidence = level.confidence(),
                                   .var = loss,
                                   .var_interval = Interval{.low = loss, .high = loss},
                                   .es = loss,
                                   .es_std_error = no_error});
    }
    if (job.settings.greeks) {
        valuation.greeks = greeks_of(position, [&](std::size_t i) {
            return Estimate{.value = figures.second[i], .std_error = no_error};
        });
    }
    valuation.digest = digest_of(valuation);
    if (position.maturity > 0 && price_deviation(position) == 0) {
        valuation.warnings.push_back(fmt::format(
            "{}, so every path is the same: check that 0 does not stand for a missing value",
            position.model == Model::heston ? "v0 is 0 and the variance stays there" : "vol is 0"));
    }
    add_barrier_warning(position, valuation);
    return valuation;
}

}  // namespace optmc
