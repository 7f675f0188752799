#include "pricing/trades/figures.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/position/bumps.hpp"
#include "pricing/trades/exercise_dates.hpp"
#include "pricing/trades/local_steps.hpp"

namespace optmc {
namespace {

constexpr double crossing_share = 0.1;  // at most this share of paths cross a level within a bump
constexpr double share_bias = 2e-4;     // what a bump of 2% of its field's scale may leave
constexpr double policy_bias_in_theta = 0.015;

// A Greek's usual size, and the share of it that its bumps may get wrong.
struct GreekScale {
    double usual;
    double bias;
    double in_kink =
        1;  // how many times its usual size it is on a path that has a kink within the bump
};

// In the order of TradeBumps::scales. `value` is that of an option at the money.
std::vector<GreekScale> greek_scales(const PreparedTrade& trade, double value) {
    const ResolvedTrade& resolved = trade.resolved;
    const TradeBumps& bumps = trade.plan.bumps.value();
    const double years = std::max(resolved.position.maturity, 1e-100);
    const double early_bias = local_vol_early_bias(resolved);
    const double assets = resolved.asset_count();
    const auto spot_bias = [&](int i) {
        const double share = bumps.assets()[i].spot / bumps.assets()[i].bend;
        return share * share / 6;
    };
    const auto reach = [&](int i) { return spot_reach(resolved.assets[i]) * assets; };
    const auto gamma = [&](int i, int j) {
        return GreekScale{value / reach(i) / reach(j), spot_bias(i) + spot_bias(j) + early_bias,
                          reach(i) / bumps.assets()[i].spot};
    };

    const double in_time = bumps.time() / std::max(resolved.timeline[0].time, 1e-100);
    std::vector<GreekScale> scales(greek_count, {0, 0});
    scales[3] = {value / (2 * years), share_bias + in_time * in_time / 4 + early_bias};
    const auto add = [&](GreekScale& sum, const GreekScale& part) {
        sum = {sum.usual + part.usual, std::max(sum.bias, part.bias),
               std::max(sum.in_kink, part.in_kink)};
    };
    std::vector<GreekScale> further;
    for (int i = 0; i < resolved.asset_count(); ++i) {
        const double total_vol = std::max(smoothing_vol(resolved.assets[i]), 1e-100);
        add(scales[0], further.emplace_back(GreekScale{value / reach(i), spot_bias(i)}));
        add(scales[2],
            further.emplace_back(GreekScale{value * sqrt(years) / total_vol / assets, share_bias}));
        add(scales[1], further.emplace_back(gamma(i, i)));
        add(scales[4], {value * years / std::min(total_vol, 1.0) / assets, share_bias});
    }
    for (const auto& [i, j] : bumps.pairs()) add(scales[1], further.emplace_back(gamma(i, j)));
    if (resolved.asset_count() > 1) scales.insert(scales.end(), further.begin(), further.end());
    return scales;
}

// On a level, the gamma may be nothing but the difference between the slopes on its two sides.
std::vector<double> level_biases(const PreparedTrade& trade, const std::vector<double>& values) {
    const auto& assets = trade.plan.bumps.value().assets();
    std::vector<double> biases(values.size());
    for (std::size_t i = 0; i < assets.size(); ++i) {
        if (!assets[i].is_on_level) continue;
        const std::size_t delta = assets.size() == 1 ? 0 : greek_count + 3 * i;
        const std::size_t gamma = assets.size() == 1 ? 1 : delta + 2;
        const double size = std::abs(values[gamma]);
        biases[0] += size * assets[i].spot / 2;
        biases[1] += size;
        biases[delta] = size * assets[i].spot / 2;
        biases[gamma] = size;
    }
    return biases;
}

// As shares of the Greeks. A policy's own error moves them at first order. And the gamma jumps at
// the boundary, which is within a bump of the spot about as often as paths end very soon.
std::vector<double> policy_biases(const PreparedTrade& trade, const Valuation& found,
                                  std::size_t count) {
    std::vector<double> biases(count);
    if (!trade.plan.policy || surely_ends_today(trade, found)) return biases;
    std::ranges::fill(biases, policy_bias);
    biases[3] = policy_bias_in_theta;
    if (!trade.resolved.exercises_today) return biases;
    const TradeBumps::AssetBumps& bumps = trade.plan.bumps.value().assets()[0];
    const double share = bumps.spot / bumps.bend;
    const std::vector<ExerciseDate>& dates = found.exercise.value().dates;
    const double soon = std::max(share * share * trade.resolved.position.maturity,
                                 dates[std::min<std::size_t>(1, dates.size() - 1)].time);
    double near_boundary = 0;
    for (const ExerciseDate& date : dates) near_boundary += date.time <= soon ? date.exercised : 0;
    biases[0] += share * near_boundary;
    for (std::size_t i = 1; i < count; ++i) biases[i] += 2 * near_boundary;
    return biases;
}

}  // namespace

std::vector<CashFlow> cash_flows_of(const PreparedTrade& trade,
                                    const std::function<double(int)>& mean_of) {
    const ResolvedTrade& resolved = trade.resolved;
    std::vector<CashFlow> flows;
    if (!is_contract(resolved.position.payoff)) return flows;
    const TotalsLayout totals = totals_of(resolved);
    flows.reserve(resolved.timeline.size());
    Schedules running = on_exercise;
    for (const TradeBlock& block : resolved.blocks) running |= block.when;
    if (trade.plan.policy && trade.plan.policy->ends_today())
        flows.push_back({.time = 0, .payment = trade.plan.unit * mean_of(0), .stopped = 1});
    for (std::size_t i = 0; i < resolved.timeline.size(); ++i) {
        const TimelineDate& date = resolved.timeline[i];
        if ((date.due & running) == 0) continue;
        CashFlow& flow = flows.emplace_back(CashFlow{.time = date.time});
        const auto in_money = [&](int channel) {
            return trade.plan.unit / resolved.discount(date.time) * mean_of(channel) + 0.0;
        };
        if (totals.places[i] >= 0) {
            const int channel = trade.plan.recipe.first_total() + totals.places[i];
            flow.payment = in_money(channel);
            flow.stopped = mean_of(channel + 1);
        } else if (totals.count == totals.sites && (date.due & on_expiry) != 0) {
            flow.payment = in_money(0);
        }
    }
    return flows;
}

std::optional<EarlyExercise> exercise_of(const PreparedTrade& trade,
                                         const std::function<double(int)>& mean_of) {
    const ResolvedTrade& resolved = trade.resolved;
    if (!resolved.rights) return std::nullopt;
    EarlyExercise found{.rights = *resolved.rights};
    if (!trade.plan.policy) return found;
    found.training_paths = trade.plan.policy->paths;
    int channel = trade.plan.recipe.first_total() + totals_of(resolved).first_decision;
    double times = 0;
    for (const Decision& decision : trade.plan.policy->decisions) {
        const double share = mean_of(channel++);
        if (found.dates.empty() || found.dates.back().time != decision.time)
            found.dates.push_back({.time = decision.time});
        (decision.side > 0 ? found.dates.back().exercised : found.dates.back().redeemed) += share;
        if (decision.time >= resolved.position.maturity - same_time) continue;
        found.probability += share;
        times += share * decision.time;
    }
    if (found.probability > 0) found.mean_time = times / found.probability;
    found.probability = std::min(found.probability, 1.0);
    return found;
}

bool surely_ends_today(const PreparedTrade& trade, const Valuation& found) {
    const Policy* const policy = trade.plan.policy.get();
    if (policy == nullptr || !policy->ends_today()) return false;
    return policy->of(0).is_exact() != 0 ||
           !may_wait_today(trade.resolved, found, policy->gain_today() * trade.plan.unit);
}

Diagnostic rough_sensitivities(std::string_view reason) {
    return {.code = "rough-sensitivity",
            .field = "sensitivities",
            .message = "the sensitivities may be off by more than their errors, as " +
                       std::string{reason}};
}

std::optional<Diagnostic> sensitivities_near_boundary(const PreparedTrade& trade,
                                                      const Valuation& found) {
    constexpr double share_of_life = 0.02;
    constexpr double most_exercised = 0.25;
    if (!trade.plan.policy || !trade.resolved.exercises_today || surely_ends_today(trade, found))
        return std::nullopt;
    double soon = 0;
    for (const ExerciseDate& date : found.exercise.value().dates) {
        if (date.time <= share_of_life * trade.resolved.position.maturity) soon += date.exercised;
    }
    if (soon <= most_exercised) return std::nullopt;
    return rough_sensitivities(
        "the spot is near the boundary of exercise: for a vanilla, use the method formula");
}

std::vector<TradeGreekLimits> greek_limits(const Prepared& prepared, const Valuation& found,
                                           const std::vector<double>& values) {
    const PreparedTrade& trade = *prepared.trade;
    const bool barely_ends =
        trade.plan.policy && trade.plan.policy->ends_today() && !surely_ends_today(trade, found);
    const double spread = barely_ends ? found.price / 2 : found.payoff.stdev.value_or(0);
    const std::vector<GreekScale> scales = greek_scales(trade, spread / 2);
    const std::vector<double> per_difference = trade.plan.bumps.value().scales();
    const double range = found.payoff.max - found.payoff.min;
    // Rounding a price moves the outcome by delta times as much.
    double rounded = std::max(std::abs(found.price), found.payoff.stdev.value_or(0));
    for (int i = 0; i < trade.resolved.asset_count(); ++i) {
        const double delta = values[trade.further.empty() ? 0 : greek_count + 3 * i];
        rounded += std::abs(delta * trade.resolved.assets[i].spot);
    }

    const std::vector<double> on_levels = level_biases(trade, values);
    // A Greek's usual size is that of a price of half a standard deviation.
    const double of_steps = 2 * local_vol_bias(trade.resolved);
    const std::vector<double> of_policy = policy_biases(trade, found, scales.size());
    std::vector<TradeGreekLimits> all;
    for (std::size_t i = 0; i < scales.size(); ++i) {
        const auto [usual, bias, in_kink] = scales[i];
        GreekLimits limits{
            .bias = (bias + of_steps + of_policy[i]) * std::max(std::abs(values[i]), usual) +
                    on_levels[i],
            .rounding =
                rounded * sqrt(static_cast<double>(prepared.roundings)) * per_difference[i] / 2,
            .kink = {2 * usual * in_kink, 1}};
        if (trade.resolved.has_cliffs)
            limits.cliff = {range / 2 * per_difference[i], crossing_share};
        all.push_back({limits, usual});
    }
    return all;
}

}  // namespace optmc
