#include "pricing/risk/tabulation.hpp"

#include <algorithm>
#include <numbers>

#include "pricing/horizon/proxy_fit.hpp"
#include "pricing/risk/contract_legs.hpp"

namespace optmc {
namespace {

// What a parabola may miss by, as a share of the value's usual change. Its halves miss an eighth of
// that.
constexpr double formula_share = 1e-3;
constexpr double simulated_share = 4e-3;

constexpr std::size_t usual_growths = 40;  // in a finished table
constexpr double american_noise = 1e-6;    // of its formula, as a share of the spot
constexpr double headroom = 4;             // for moves beyond a table, and for an exchange rate's

}  // namespace

bool Tabulation::gains_by_listing(const ScenarioChanges& scenarios,
                                  const TabledContract& contract) {
    if (!scenarios.plan().is_historical() || contract.years == 0) return false;
    if (contract.spot_rows.size() > 1) return true;
    if (trading_day_of(contract.years) == 1 || !contract.trade->depends_on_way(contract.years))
        return false;
    return contract.trade->watching_gap(contract.years) != 0.0 ||
           scenarios.touch_and_return(contract);
}

Tabulation::Tabulation(const ScenarioChanges& scenarios, const TabledContract& contract,
                       bool by_formula, bool may_list)
    : scenarios_(scenarios), contract_(contract), by_formula_(by_formula) {
    if ((may_list || by_formula) && gains_by_listing(scenarios, contract)) {
        kind_ = Leg::listed;
    } else if (contract.years == 0) {
        kind_ = Leg::linear;  // it expires today, and so has no risk
    } else if (contract.spot_rows.size() > 1) {
        kind_ = Leg::proxy;
        rows_ = contract.spot_rows;
        std::ranges::copy_if(contract.vol_rows, std::back_inserter(rows_),
                             [](int row) { return row >= 0; });
        points_ = scenarios.scattered(rows_);
        for (std::vector<double>& point : points_) {
            for (std::size_t i = contract.spot_rows.size(); i < point.size(); ++i)
                point[i] = std::min(point[i], largest_vol_move);
        }
    } else {
        if (contract.way_row >= 0) kind_ = Leg::barrier_table;
        tables_.assign(
            contract.way_row >= 0 ? 2 : 1,
            TableFit(scenarios.range_of(contract), by_formula ? formula_share : simulated_share));
    }
}

std::size_t Tabulation::expected_points() const {
    if (tables_.empty()) return wanted();
    return usual_growths * TableFit::vol_nodes(scenarios_.range_of(contract_));
}

std::size_t Tabulation::wanted() const {
    if (!values_.empty()) return 0;
    std::size_t count = kind_ == Leg::listed ? scenarios_.plan().moves().scenarios : points_.size();
    for (const TableFit& table : tables_) count += table.wanted().size();
    return count;
}

MarketChange Tabulation::change(std::size_t index) const {
    if (kind_ == Leg::listed) return scenarios_.replayed(contract_, index);
    if (kind_ == Leg::proxy) {
        std::vector<double> moves(scenarios_.plan().moves().rows());
        for (std::size_t i = 0; i < rows_.size(); ++i) moves[rows_[i]] = points_[index][i];
        return ScenarioChanges::of(contract_, moves);
    }
    const std::size_t untouched = tables_[0].wanted().size();
    const TablePoint point =
        index < untouched ? tables_[0].wanted()[index] : tables_[1].wanted()[index - untouched];
    return {.years = contract_.years,
            .assets = {{.growth = point.growth, .vol_ratio = point.vol_ratio}},
            .touches_barrier = index >= untouched};
}

void Tabulation::take(std::span<const double> values, double noise) {
    if (tables_.empty()) values_.assign(values.begin(), values.end());
    if (by_formula_ && contract_.trade->trade().position.exercise != Exercise::european)
        noise = std::max(noise, american_noise * contract_.trade->assets()[0].flat.spot);
    for (TableFit& table : tables_) {
        const std::size_t count = table.wanted().size();
        if (count > 0) table.take(values.first(count), noise);
        values = values.subspan(count);
    }
}

// A Brownian bridge from 0 to x, of variance v, reaches b with the chance exp(-2 b (b - x) / v).
// A barrier that is watched on dates acts as one a little further away (Broadie, Glasserman and
// Kou).
std::vector<double> Tabulation::barrier_tables(double offset, double unit) const {
    const std::vector<double> untouched = tables_[0].numbers(offset, unit);
    const double deviation =
        std::max(scenarios_.plan().moves().row(contract_.spot_rows[0]).deviation, 1e-9);
    const double barrier = log2(contract_.trade->barrier_growth().value());
    const double shift =
        0.5826 * deviation *
        sqrt(contract_.trade->watching_gap(contract_.years).value() / contract_.years);
    std::vector<double> numbers{static_cast<double>(contract_.way_row),
                                barrier + std::copysign(shift, barrier),
                                2 * std::numbers::log2e / (deviation * deviation),
                                static_cast<double>(BarrierTables::head_size + untouched.size())};
    numbers.insert(numbers.end(), untouched.begin(), untouched.end());
    std::ranges::copy(tables_[1].numbers(offset, unit), std::back_inserter(numbers));
    return numbers;
}

StoredValues Tabulation::finish(double today, double offset) const {
    double largest = std::abs(today);
    for (const TableFit& table : tables_) largest = std::max(largest, table.largest());
    for (const double value : values_) largest = std::max(largest, std::abs(value));
    const double unit = power_of_two_above(headroom * largest);
    StoredValues stored{.kind = kind_, .numbers = values_, .today = today / unit, .unit = unit};
    for (double& value : stored.numbers) value = (value + offset) / unit;
    if (kind_ == Leg::table) stored.numbers = tables_[0].numbers(offset, unit);
    if (kind_ == Leg::barrier_table) stored.numbers = barrier_tables(offset, unit);
    if (kind_ == Leg::proxy) stored.numbers = fit_proxy(rows_, points_, stored.numbers);
    if (kind_ <= Leg::listed)
        stored.revaluation = by_formula_ ? Revaluation::formula : Revaluation::simulation;
    stored.has_every_touch = kind_ == Leg::table && scenarios_.plan().is_historical() &&
                             contract_.trade->watching_gap(contract_.years) == 0.0 &&
                             !gains_by_listing(scenarios_, contract_);
    return stored;
}

}  // namespace optmc
