#include "pricing/trades/prepare.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/position/bumps.hpp"
#include "pricing/position/caveats.hpp"
#include "pricing/position/forward.hpp"
#include "pricing/position/prepare_walks.hpp"
#include "pricing/program/evaluate.hpp"
#include "pricing/require.hpp"

namespace optmc {
namespace {

constexpr std::int64_t most_asset_periods =
    2'000'000;  // over all walks; each has its own constants
constexpr double least_spread = 0x1p-24;
constexpr double largest_outcome = 0x1p56;  // in units; its square fits a float, and an exact sum

void require_range_of_single(const ResolvedTrade& trade) {
    const auto require_size = [](bool holds, std::string_view what, double value) {
        require(holds, "precision", fmt::format("single with {} of {}", what, value), "double");
    };
    for (const Position& asset : trade.assets) {
        const double size = std::abs(asset.spot);
        require_size(size <= 1e9 && (size >= 1e-9 || !is_logarithmic(asset.model)), "a spot",
                     asset.spot);
        require_size(total_vol_of(asset) <= 1e9, "a vol", asset.vol);
        require_size(total_drift_of(asset) <= 20 && std::abs(asset.rate * asset.maturity) <= 20,
                     "a rate", asset.rate);
    }
    for (const auto& [name, values] : trade.inputs.terms) {
        for (const double value : values) require_size(std::abs(value) <= 1e18, name, value);
    }
}

std::uint64_t hash_of_steps(const std::vector<double>& years) {
    std::uint64_t hash = 0;
    for (const double one : years)
        hash = ((hash ^ hash >> 32) + reinterpret<std::uint64_t>(one)) * 0x9e3779b97f4a7c15;
    return hash;
}

double largest_size(const std::vector<double>& outcomes) {
    const auto [least, most] = std::ranges::minmax(outcomes);
    return std::max(-least, most);
}

double deviation_of(const std::vector<double>& outcomes, double unit) {
    const auto count = static_cast<double>(outcomes.size());
    double mean = 0;
    for (const double outcome : outcomes) mean += outcome / unit / count;
    double variance = 0;
    for (const double outcome : outcomes)
        variance += (outcome / unit - mean) * (outcome / unit - mean) / count;
    return sqrt(variance);
}

// Whether the outcome keeps up with prices far above today's.
bool grows_with_prices(ResolvedTrade trade,
                       const std::function<std::vector<double>(const ResolvedTrade&)>& outcomes) {
    const auto size_at_higher_prices = [&] {
        for (Position& asset : trade.assets) asset.spot *= 0x1p10;
        return largest_size(outcomes(trade));
    };
    const double high = size_at_higher_prices();
    return size_at_higher_prices() > 0x1p5 * high;
}

// The total vol that decides whether the paths reach the variance of a payoff that grows, if any
// asset's tail is heavy enough for that to be in doubt.
std::optional<double> doubtful_vol(const ResolvedTrade& trade) {
    double most = 0;
    bool explodes = false;
    for (Position asset : trade.assets) {
        asset.type = OptionType::call;
        asset.payoff = Payoff::vanilla;
        if (is_logarithmic(asset.model)) most = std::max(most, vol_of_square(asset));
        explodes = explodes || caveats::infinite_variance(asset);
    }
    return most > 1 || explodes ? std::optional{most} : std::nullopt;
}

// The jumps of the asset that has the fewest. One may move the outcome as far as any other cause.
RareEvent rarest_jump(const ResolvedTrade& trade) {
    RareEvent rarest;
    for (const Position& asset : trade.assets) {
        const double odds =
            asset.model == Model::merton ? std::min(asset.jump_intensity * asset.maturity, 1.0) : 0;
        if (odds == 0 || (rarest.odds > 0 && rarest.odds <= odds)) continue;
        const double move =
            sqrt(asset.jump_mean * asset.jump_mean + asset.jump_vol * asset.jump_vol);
        rarest = {.size = move / std::max({move, 2 * asset.vol * sqrt(asset.maturity), 0x1p-1000}),
                  .odds = odds};
    }
    return rarest;
}

bool is_constant(const ResolvedTrade& trade) {
    const auto moves = [](const Position& asset) { return total_vol_of(asset) > 0; };
    Schedules to_come = 0;
    for (const TimelineDate& date : trade.timeline) to_come |= date.due;
    const auto reads = [&](const TradeBlock& block) {
        return (block.when & to_come) != 0 &&
               (block.reads_spot || block.reads_low || block.reads_high);
    };
    return trade.has_ended || std::ranges::none_of(trade.assets, moves) ||
           (trade.lead_in == 0 && std::ranges::none_of(trade.blocks, reads));
}

// The largest payment that keeps every outcome within `largest_outcome`.
double largest_payment_of(const ResolvedTrade& trade, double unit, bool single) {
    const Position& position = trade.position;
    const double most_discount = exp(std::max(-position.rate * position.maturity, 0.0));
    const double room =
        largest_outcome * unit / most_discount / static_cast<double>(trade.timeline.size());
    return std::min(room, single ? 0x1p100 : trade.inputs.largest_payment);
}

// It is trained in double precision whatever the job's, so that it is the same on every backend.
std::shared_ptr<const Policy> trained_policy(const ResolvedTrade& trade, double unit,
                                             const ProgramSource& source,
                                             const Training& training) {
    const int columns = columns_for(regressors_of(trade).basis, trade.most_decisions, training);
    auto [recording, policy] = record_training(trade, unit, columns);
    const auto draws = steps_in(trade.timeline) * trade.asset_count() * trade.asset_normals();
    train(policy, {path_program(std::move(recording), source), static_cast<int>(draws)}, training);
    return std::make_shared<const Policy>(std::move(policy));
}

void add_greeks(Prepared& prepared, PreparedTrade& trade, const OutcomesAtExtremes& outcomes) {
    const Programmed& recipe = trade.plan.recipe;
    const std::vector<double> scales = trade.plan.bumps.emplace(trade.resolved, outcomes).scales();
    for (int i = 0; i < std::ssize(scales); ++i) {
        const Estimator greek{recipe.first_greek() + i, prepared.unit * scales[i]};
        (i < greek_count ? prepared.greeks.at(i) : trade.further.emplace_back()) = greek;
    }
    refuse_overflowing_greeks(prepared);
}

}  // namespace

OutcomesAtExtremes outcomes_at_extremes(const ResolvedTrade& trade, const ProgramSource& source,
                                        const Probe& probe) {
    return [&](const std::vector<double>& prices) {
        const TradePlan plan{.held_extremes = prices, .purpose = Purpose::sizing};
        return probe(path_program(record_trade(trade, plan), source));
    };
}

double unit_for(double size) {
    return size > 0 ? std::ldexp(1, std::max(std::ilogb(size), -400)) : 1;
}

// Bumps take about n^2 walks for n assets, and the reverse pass about 3 n. But a difference of
// deltas is of no use where they jump: at a level, at today's extremes or at today's exercise. And
// it takes each price to be linear in its spot.
bool takes_greeks_in_reverse(const ResolvedTrade& trade, Estimation estimation) {
    const auto diffuses = [](const Position& asset) { return smoothing_vol(asset) > 0; };
    const bool is_smooth = !trade.has_cliffs && !trade.reads_extremes() && !trade.exercises_today &&
                           trade.position.model != Model::merton &&
                           std::ranges::all_of(trade.assets, diffuses);
    return estimation.greeks && estimation.can_draw_again &&
           includes(estimation.arithmetic, Correction::reverse_greeks) &&
           trade.assets.size() >= 4 && trade.assets.size() <= max_underlyings_with_greeks &&
           is_smooth && trade.surfaces.empty() && !trade.has_drops();
}

Shape shape_of(const ResolvedTrade& trade, Estimation estimation) {
    if (takes_greeks_in_reverse(trade, estimation)) estimation.greeks = false;
    const int assets = trade.asset_count();
    if (estimation.single_precision) require_range_of_single(trade);
    require(
        !estimation.greeks || trade.assets.size() <= max_underlyings_with_greeks, "greeks",
        fmt::format("asking for them on {} underlyings", assets),
        fmt::format("at most {}, as each pair takes two more walks", max_underlyings_with_greeks));
    const int walks = estimation.greeks ? TradeBumps::walks_for(assets) : 1;
    const std::int64_t periods = std::ssize(trade.date_runs());
    const std::int64_t rows = trade.surfaces.empty() ? periods : steps_in(trade.timeline);
    require(walks * rows * assets <= most_asset_periods, "greeks",
            fmt::format("asking for them on {} underlyings and {} dates", assets, periods),
            "fewer of either, or equal steps");

    const auto steps = static_cast<int>(steps_in(trade.timeline));
    const int normals = assets * trade.asset_normals();
    const double stepping = 1.0 * steps * normals * (3 * trade.asset_normals() + assets / 2.0);
    // Under local vol a step may have a row of its own, and a walk has its own slices.
    const std::int64_t local_cells =
        std::ssize(trade.surfaces) *
        (8 * std::int64_t{steps} * walks +
         std::min(walks, 9) * std::min(steps, 80) * 2 * local_vol_nodes);
    const int columns = trade.most_decisions > 0 ? regressors_of(trade).basis.column_count : 0;
    const double deciding = 1.0 * trade.most_decisions * columns;
    const double settling =
        1.0 * trade.operations * static_cast<double>(trade.timeline.size()) + 2 * deciding;
    const auto policy_cells = static_cast<std::int64_t>(deciding * (24 + 2 * walks));
    return {.programmed = true,
            .steps = steps,
            .normals = normals,
            .further = estimation.greeks ? TradeBumps::further_for(assets) : 0,
            .totals = totals_of(trade).count,
            .spacing = hash_of_steps(uneven_steps_in(trade.timeline)),
            .walks = walks,
            .work = static_cast<int>(std::min(stepping + settling, 2e9)),
            .cells = static_cast<int>(std::min<std::int64_t>(walks * periods * assets * 16 +
                                                                 std::int64_t{assets} * assets +
                                                                 local_cells + policy_cells,
                                                             1 << 30)),
            .decisions = trade.most_decisions,
            .columns = columns};
}

Prepared prepare(ResolvedTrade trade, Estimation estimation, const ProgramSource& source,
                 const Probe& probe, const Training& training) {
    const bool awaits_greeks = takes_greeks_in_reverse(trade, estimation);
    if (awaits_greeks) estimation.greeks = false;
    const Shape shape = shape_of(trade, estimation);
    const auto outcomes_of = [&](const ResolvedTrade& some) {
        return probe(path_program(record_trade(some, {.purpose = Purpose::sizing}), source));
    };
    const std::vector<double> outcomes = outcomes_of(trade);
    const double size = largest_size(outcomes);
    const double unit = unit_for(size);
    require(!estimation.single_precision || std::abs(std::ilogb(unit)) <= 60, "precision",
            fmt::format("single with outcomes of about {:.1g}", size), "double");

    const std::optional<double> heavy = doubtful_vol(trade);
    const bool grows = heavy && grows_with_prices(trade, outcomes_of);
    const Programmed recipe{estimation, shape.further, shape.totals};
    Prepared prepared{.recipe = recipe,
                      .step_years = uneven_steps_in(trade.timeline),
                      .unit = unit,
                      .spread = std::max(deviation_of(outcomes, unit), least_spread),
                      .floor = -std::numeric_limits<double>::infinity(),
                      .size = size,
                      .total_vol = grows ? *heavy : 0,
                      .reach = grows ? 2 * *heavy : 0,
                      .is_constant = is_constant(trade),
                      .roundings = shape.steps,
                      .jumps = {rarest_jump(trade)},
                      .loss = loss_rule_of(trade.position)};
    if (trade.has_cliffs && !prepared.is_constant) prepared.cliff = {.size = 1, .odds = 1};
    trade.inputs.single_precision = estimation.single_precision;
    trade.inputs.largest_payment = largest_payment_of(trade, unit, estimation.single_precision);

    PreparedTrade details{.resolved = std::move(trade),
                          .plan = {.recipe = recipe, .unit = unit},
                          .grows = grows,
                          .awaits_greeks = awaits_greeks};
    if (details.resolved.most_decisions > 0) {
        details.plan.policy = trained_policy(details.resolved, unit, source, training);
        prepared.is_constant = prepared.is_constant || details.plan.policy->ends_today();
        prepared.control_always_differs = true;
    } else if (estimation.control_variate) {
        prepared.control_mean =
            details.plan.control.emplace(control_of(details.resolved, unit, prepared.spread)).mean;
    }
    if (estimation.greeks)
        add_greeks(prepared, details, outcomes_at_extremes(details.resolved, source, probe));
    prepared.path = path_program(record_trade(details.resolved, details.plan), source);
    std::ranges::copy(
        evaluate(prepared.path, recipe.outputs(), [](std::size_t /*draw*/) { return 0.0; }),
        prepared.typical.begin());
    prepared.trade = std::make_shared<const PreparedTrade>(std::move(details));
    return prepared;
}

}  // namespace optmc
