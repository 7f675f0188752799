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

bool has_barrier_at(Position position, double price) {
    position.spot = price;
    return Barrier::is_hit_today(position);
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
    if (resolved.factor) {
        correlations_.underlyings = trade_.underlyings;
        for (std::size_t i = 0; i < assets_.size(); ++i) {
            for (std::size_t j = 0; j < assets_.size(); ++j) {
                correlations_.values.push_back(
                    i == j ? 1
                           : std::clamp(
                                 correlation_of(*resolved.factor, std::min(i, j), std::max(i, j)),
                                 -1.0, 1.0));
            }
        }
    }
    draws_ = steps_in(resolved.timeline) * resolved.asset_count() * resolved.asset_normals();
    warnings_ = resolved.warnings;
    is_continuous_ = resolved.is_continuous;
    reads_extremes_ = resolved.reads_extremes();
    has_ended_ = resolved.has_ended;
    const auto has_past = [](const TradeBlock& block) { return block.past_runs > 0; };
    is_seasoned_ = has_summary(trade_) || trade_.start.value_or(0) < -same_time ||
                   (!trade_.dates.empty() && trade_.dates[0] < -same_time) ||
                   std::ranges::any_of(resolved.blocks, has_past);

    const Position& position = trade_.position;
    if (is_seasoned_ && position.steps && !trade_.start && !has_summary(trade_)) {
        trade_.dates = bermudan_dates_of(trade_);  // as `steps` would count them from the later day
        trade_.dates.push_back(position.maturity);
        trade_.position.steps.reset();
    }
    const bool is_contract_text = trade_.contract || is_contract(position.payoff);
    if (is_contract_text && resolved.lead_in == 0 &&
        (!is_seasoned_ || reads_initial(resolved.contract)) && !(trade_.start > same_time))
        trade_.initial = resolved.inputs.initial;

    Schedules seen = on_start | (reads_extremes_ ? on_dates : 0);
    Schedules offered = 0;
    for (const TradeBlock& block : resolved.blocks) {
        seen |= block.when;
        if (block.exercises + block.redeems > 0) offered |= block.when;
    }
    if (is_contract_text || position.payoff != Payoff::vanilla) offered |= on_exercise;
    for (const TimelineDate& date : resolved.timeline) {
        if ((date.due & seen) != 0) first_date_ = std::min(first_date_, date.time);
        if ((date.due & offered) != 0) first_offer_ = std::min(first_offer_, date.time);
    }
    if (position.exercise == Exercise::american)
        first_offer_ = never;  // it is offered at the end too

    if (!is_running_barrier()) return;
    const TradeBlock& block = resolved.blocks[0];
    is_knocked_ =
        !block.past_low.empty() &&
        has_barrier_at(position, Barrier::is_up(position) ? block.past_high[0] : block.past_low[0]);
    for (const TimelineDate& date : resolved.timeline) {
        if (!is_continuous_ && (date.due & on_dates) != 0) barrier_dates_.push_back(date.time);
    }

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

// A knock-out is then worth its rebate, and a knock-in is a vanilla.
void HeldTrade::knock(ChangedTrade& changed) const {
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

ChangedTrade HeldTrade::after(const MarketChange& change) const {
    ChangedTrade changed{.trade = trade_, .is_over = has_ended_};
    if (has_ended_) return changed;
    const bool is_barrier = trade_.position.payoff == Payoff::barrier;
    change_market(assets_, change, changed);
    changed.market.correlations = correlations_;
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

std::optional<double> HeldTrade::watching_gap(double years) const {
    constexpr double longest_gap = 4.5 / 365;  // a weekend and a holiday or two
    if (!barrier_growth() || years == 0) return std::nullopt;
    if (is_continuous_) return 0;
    double looks = 0;
    double before = 0;
    for (const double date : barrier_dates_) {
        if (date > years + same_time || date - before > longest_gap) break;
        before = date;
        ++looks;
    }
    return looks >= 2 && years - before <= longest_gap ? std::optional{years / looks}
                                                       : std::nullopt;
}

bool HeldTrade::depends_on_way(double years) const {
    if (has_ended_ || years == 0 || (is_running_barrier() && !barrier_growth())) return false;
    if (is_continuous_) return trade_.start.value_or(0) < years;
    return first_date_ < years && trading_day_of(first_date_) < trading_day_of(years);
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
