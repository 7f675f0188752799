#include "pricing/horizon/held_trade.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "pricing/payoffs/barrier.hpp"
#include "pricing/position/fields.hpp"
#include "pricing/trades/checks.hpp"
#include "pricing/trades/formula.hpp"
#include "pricing/trades/resolved.hpp"

namespace optmc {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

// Even a change at once leaves today's spot among the extremes, so it takes these 3 seconds.
constexpr double a_moment = 1e-7;

constexpr double longest_daily_gap = 4.5 / 365;  // a weekend and a holiday

bool has_barrier_at(Position position, double price) {
    position.spot = price;
    return Barrier::is_hit_today(position);
}

// A knock-out is then worth its rebate, and a knock-in is a vanilla.
void knock(ChangedTrade& changed) {
    Trade& trade = changed.trade;
    Position& position = trade.position;
    if (!Barrier::knocks_in(position)) {
        changed.is_over = true;
        changed.paid = trade.rebate;
        return;
    }
    position.payoff = Payoff::vanilla;
    position.barrier = required;
    position.barrier_type.reset();
    position.monitoring.reset();
    trade.rebate = 0;
    trade.knocked.reset();
    trade.extreme.clear();
}

Correlations correlations_of(const ResolvedTrade& trade) {
    if (!trade.factor) return {};
    Correlations own{.underlyings = trade.underlyings};
    for (std::size_t i = 0; i < trade.assets.size(); ++i) {
        for (std::size_t j = 0; j < trade.assets.size(); ++j) {
            const double value = correlation_of(*trade.factor, std::min(i, j), std::max(i, j));
            own.values.push_back(i == j ? 1 : std::clamp(value, -1.0, 1.0));
        }
    }
    return own;
}

double first_date_of(const Timeline& timeline, Schedules schedules) {
    const auto first = std::ranges::find_if(
        timeline, [&](const TimelineDate& date) { return (date.due & schedules) != 0; });
    return first == timeline.end() ? never : first->time;
}

}  // namespace

HeldTrade::HeldTrade(Trade trade, const MarketIndex& market)
    : trade_(std::move(trade)), first_date_(never), first_offer_(never) {
    trade_.position.quantity = trade_.position.multiplier = 1;
    trade_.position.premium.reset();
    if (const std::optional<FlatEquivalent> flat = as_position(trade_, market);
        flat && flat->position.payoff <= Payoff::digital && flat->position.model != Model::heston) {
        assets_.push_back(asset_market(trade_.linear_type ? stand_in_for(trade_) : trade_.position,
                                       trade_, market, 0));
        warnings_ = flat->beyond.warnings;
        return;
    }
    study(market);
}

void HeldTrade::study(const MarketIndex& market) {
    const ResolvedTrade resolved = resolve(trade_, market);
    for (std::size_t i = 0; i < resolved.assets.size(); ++i)
        assets_.push_back(asset_market(stand_in_for(trade_), trade_, market, i));
    correlations_ = correlations_of(resolved);
    draws_ = steps_in(resolved.timeline) * resolved.asset_count() * resolved.asset_normals();
    warnings_ = resolved.warnings;
    is_continuous_ = resolved.is_continuous;
    reads_extremes_ = resolved.reads_extremes();
    has_ended_ = resolved.has_ended;
    fix_past(resolved);
    find_first_dates(resolved);
    if (is_running_barrier()) study_barrier(resolved);
}

// Spells out what would otherwise be counted from a later day, or taken from its spots.
void HeldTrade::fix_past(const ResolvedTrade& resolved) {
    const auto has_past = [](const TradeBlock& block) { return block.past_runs > 0; };
    is_seasoned_ = has_summary(trade_) || trade_.start.value_or(0) < -same_time ||
                   (!trade_.dates.empty() && trade_.dates[0] < -same_time) ||
                   std::ranges::any_of(resolved.blocks, has_past);

    const Position& position = trade_.position;
    if (is_seasoned_ && position.steps && !trade_.start && !has_summary(trade_)) {
        trade_.dates = bermudan_dates_of(trade_);
        trade_.dates.push_back(position.maturity);
        trade_.position.steps.reset();
    }
    const bool is_text = trade_.contract || is_contract(position.payoff);
    if (is_text && trade_.start.value_or(0) <= same_time &&
        (!is_seasoned_ || reads_initial(resolved.contract)))
        trade_.initial = resolved.inputs.initial;
}

// An American's offer stands at the horizon too, and exercise_value allows for a Bermudan
// vanilla's.
void HeldTrade::find_first_dates(const ResolvedTrade& resolved) {
    const bool has_lost_offers = resolved.position.exercise == Exercise::bermudan &&
                                 resolved.position.payoff != Payoff::vanilla;
    Schedules seen = on_start | (reads_extremes_ ? on_dates : 0);
    Schedules offered = has_lost_offers ? on_exercise : 0;
    for (const TradeBlock& block : resolved.blocks) {
        seen |= block.when;
        if (block.exercises + block.redeems > 0) offered |= block.when;
    }
    first_date_ = first_date_of(resolved.timeline, seen);
    first_offer_ = first_date_of(resolved.timeline, offered);
    for (const TimelineDate& date : resolved.timeline) {
        if (date.time - (close_dates_.empty() ? 0 : close_dates_.back()) > longest_daily_gap) break;
        if ((date.due & seen) != 0) close_dates_.push_back(date.time);
    }
}

void HeldTrade::study_barrier(const ResolvedTrade& resolved) {
    const Position& position = trade_.position;
    const TradeBlock& block = resolved.blocks[0];
    is_knocked_ =
        !block.past_low.empty() &&
        has_barrier_at(position, Barrier::is_up(position) ? block.past_high[0] : block.past_low[0]);

    // All that a barrier keeps of its past is whether it was hit. Without a past it has a formula.
    if (!is_continuous_ || position.exercise == Exercise::bermudan) return;
    trade_.start.reset();
    trade_.knocked.reset();
    trade_.extreme.clear();
    trade_.dates.clear();
    is_seasoned_ = false;
}

std::string HeldTrade::key() const {
    const auto& [position, contract, terms, underlyings, weights, initial, dates, substeps, id,
                 underlying, currency, foreign_currency, dividend_model, market_years, linear_type,
                 rebate, start, knocked, extreme, fixings_done, average_so_far] = trade_;
    const auto number = [](const auto& value) {
        return value ? static_cast<double>(*value) : required;
    };
    std::vector<double> numbers{number(substeps),
                                number(dividend_model),
                                market_years,
                                number(linear_type),
                                rebate,
                                number(start),
                                number(knocked),
                                number(fixings_done),
                                number(average_so_far),
                                is_knocked_ ? 1.0 : 0.0,
                                has_ended_ ? 1.0 : 0.0};
    for (const PositionField& field : position_fields) {
        if (field.is_stored()) numbers.push_back(number(field.member.get(position)));
    }
    return fmt::format("{} {} {} {} {} {} {} {} {}", numbers, terms, underlyings, weights, initial,
                       dates, extreme, std::tuple{underlying, currency, foreign_currency},
                       contract ? contract->text() : "");
}

double HeldTrade::years_within(double horizon) const {
    const double maturity = trade_.position.maturity;
    return maturity < horizon * (1 + expiry_slack) ? maturity : horizon;
}

MarketChange HeldTrade::unmoved(double years) const {
    return {.years = years, .assets = std::vector<AssetChange>(assets_.size())};
}

void HeldTrade::shift_times(double years, Trade& trade) const {
    trade.position.maturity = std::max(trade.position.maturity - years, 0.0);
    for (double& date : trade.dates) date -= years;
    const std::optional<Contract> text =
        trade.contract ? trade.contract : built_in_contract(trade.position.payoff);
    for (auto& [name, values] : trade.terms) {
        if (!std::ranges::find(text.value().terms(), name, &ContractTerm::name)->is_schedule)
            continue;
        for (double& date : values) date -= years;
    }
    const bool has_no_past = trade.position.payoff == Payoff::barrier && is_continuous_ &&
                             trade.position.exercise != Exercise::bermudan;
    if (trade.start) {
        *trade.start -= years;
    } else if (!has_no_past && !is_seasoned_) {
        trade.start = 0 - years;
    }
}

ChangedTrade HeldTrade::after(const MarketChange& change) const {
    ChangedTrade changed{.trade = trade_, .is_over = has_ended_};
    if (has_ended_) return changed;
    const bool is_barrier = trade_.position.payoff == Payoff::barrier;
    change_market(assets_, change, changed);
    changed.market.correlations = correlations_;
    std::ranges::copy(daily_dates(change.years), std::back_inserter(changed.elapsed.daily_dates));
    const bool is_moved =
        changed.elapsed.closes[0].back() != assets_[0].flat.spot || assets_.size() > 1;
    if (change.years == 0 && is_moved && reads_extremes_ && !is_barrier &&
        trade_.position.maturity > 2 * a_moment)
        changed.elapsed.years = a_moment;
    if (changed.elapsed.years > 0) shift_times(changed.elapsed.years, changed.trade);

    const auto hits = [&](double close) { return has_barrier_at(trade_.position, close); };
    const std::vector<double>& closes = changed.elapsed.closes[0];
    if (is_running_barrier() && (is_knocked_ || change.touches_barrier || hits(closes[0]) ||
                                 (is_continuous_ && std::ranges::any_of(closes, hits)))) {
        knock(changed);
    } else if (first_date_ <= change.years + same_time &&
               !(is_running_barrier() && is_continuous_)) {
        const ResolvedTrade resolved = resolve(changed.trade, changed.index());
        changed.is_over = resolved.has_ended;
        changed.paid = is_barrier && resolved.has_ended ? trade_.rebate : resolved.paid_meanwhile;
    }
    return changed;
}

bool HeldTrade::keeps_formula(double years) const {
    const auto has_formula = [&](const MarketChange& change) {
        const ChangedTrade changed = after(change);
        return changed.is_over || formula_of(changed.trade, changed.index(), false).has_value();
    };
    MarketChange moved = unmoved(years);
    moved.assets[0].growth = 1 + 1e-9;
    return has_formula(unmoved(0)) && has_formula(moved);
}

bool HeldTrade::is_running_barrier() const {
    return trade_.position.payoff == Payoff::barrier && !(trade_.start > same_time);
}

std::optional<double> HeldTrade::barrier_growth() const {
    const Position& position = trade_.position;
    const double spot = assets_[0].flat.spot;
    if (!is_running_barrier() || has_ended_ || is_knocked_ || has_barrier_at(position, spot) ||
        position.barrier <= 0)
        return std::nullopt;
    return position.barrier / spot;
}

// Its dates in so many years, if they are about daily throughout.
std::span<const double> HeldTrade::daily_dates(double years) const {
    const std::span<const double> within(close_dates_.begin(),
                                         std::ranges::upper_bound(close_dates_, years + same_time));
    const bool are_daily = within.size() >= 2 && years - within.back() <= longest_daily_gap &&
                           static_cast<double>(within.size()) >= 0.6 * years * trading_days_a_year;
    return are_daily ? within : std::span<const double>{};
}

std::optional<double> HeldTrade::watching_gap(double years) const {
    if (!barrier_growth() || years == 0) return std::nullopt;
    if (is_continuous_) return 0;
    const auto looks = static_cast<double>(daily_dates(years).size());
    return looks > 0 ? std::optional{years / looks} : std::nullopt;
}

bool HeldTrade::depends_on_way(double years) const {
    if (has_ended_ || years == 0 || (is_running_barrier() && !barrier_growth())) return false;
    if (is_continuous_) return trade_.start.value_or(0) < years;
    return !daily_dates(years).empty() ||
           (first_date_ < years && trading_day_of(first_date_) < trading_day_of(years));
}

bool HeldTrade::has_offers_within(double years) const {
    return !has_ended_ && first_offer_ <= years + same_time &&
           first_offer_ < trade_.position.maturity - same_time;
}

// An American that is still open has that choice at the horizon anyway, but for a dividend.
std::optional<double> HeldTrade::exercise_value(const MarketChange& change) const {
    const Position& position = trade_.position;
    if (trade_.contract || position.payoff != Payoff::vanilla ||
        position.exercise == Exercise::european || trade_.start > change.years)
        return std::nullopt;
    const double spot = assets_[0].flat.spot * change.assets[0].growth;
    const auto value_at = [&](double time) {
        double price = spot;
        for (const auto& [ex_date, amount] : assets_[0].forwards.dividends)
            price -= ex_date <= time * trade_.market_years + same_time ? amount : 0;
        return sign_of(position) * (price - position.strike);
    };
    if (position.exercise == Exercise::american) return value_at(0);
    std::optional<double> best;
    for (const double date : bermudan_dates_of(trade_)) {
        if (date > same_time && date <= change.years + same_time)
            best = std::max(best.value_or(-never), value_at(date));
    }
    return best;
}

}  // namespace optmc
