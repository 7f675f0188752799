#include "engine/risk/tables.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>

namespace optmc {
namespace {

// A value's paths are the most that these limits allow. They count normals.
constexpr double most_draws_of_book = 0x1p34;
constexpr double most_draws_of_value = 0x1p23;
constexpr double fewest_paths = 0x1p12;
constexpr double most_paths = 0x1p17;

// Multiples of those paths.
constexpr std::uint64_t anchor_paths = 16;
constexpr std::uint64_t checking_paths = 4;
constexpr double values_beside_table = 4 * anchor_paths + 10 * checking_paths;

// A history's scenarios are few if they, times the contracts to simulate in each, are at most this.
constexpr std::uint64_t most_listed = 8192;
constexpr std::uint64_t most_scenarios_listed = 2600;

constexpr std::uint64_t table_seed = 1;
constexpr std::uint64_t checking_seed = 2;
constexpr std::size_t contracts_at_once = 256;

}  // namespace

Revaluer::Wanted RiskTables::wanted(const RiskPlan& plan, std::size_t contract, MarketChange change,
                                    std::uint64_t more_paths) const {
    const auto [by_formula, paths] = efforts_[contract];
    return {.trade = plan.tabled[contract].trade.get(),
            .change = std::move(change),
            .by_formula = by_formula,
            .paths = paths * more_paths,
            .training_paths = std::clamp<std::uint64_t>(paths / 2, 8192, 65536)};
}

// Today's paths and those from the horizon differ in their steps, so they share little of their
// noise.
std::vector<RiskTables::Anchor> RiskTables::anchors(const RiskPlan& plan, std::uint64_t more_paths,
                                                    std::uint64_t seed) {
    const auto one = [&](std::size_t index) {
        const TabledContract& own = plan.tabled[index / 3];
        Revaluer::Wanted value =
            wanted(plan, index / 3, own.trade->unmoved(index % 3 == 0 ? 0 : own.years),
                   index % 3 < 2 ? anchor_paths : more_paths);
        value.keeps_warnings = index % 3 == 0 && seed == table_seed;
        return value;
    };
    const std::vector<Revalued> values =
        revaluer_.values(3 * plan.tabled.size(), one, Generator::sobol, seed);
    std::vector<Anchor> found;
    for (std::size_t i = 0; i < values.size(); i += 3)
        found.push_back(
            {.today = values[i].value, .offset = values[i + 1].value - values[i + 2].value});
    return found;
}

// Returns whether contracts may be simulated in each scenario of a history.
bool RiskTables::choose_efforts(const ScenarioChanges& scenarios) {
    const RiskPlan& plan = scenarios.plan();
    efforts_.resize(plan.tabled.size());
    std::atomic<std::uint64_t> listed = 0;
    revaluer_.threads().for_each_slow(efforts_.size(), [&](std::size_t i) {
        const TabledContract& own = plan.tabled[i];
        efforts_[i].by_formula = own.trade->keeps_formula(own.years);
        if (!efforts_[i].by_formula && Tabulation::gains_by_listing(scenarios, own))
            listed += plan.moves().scenarios;
    });
    const bool may_list = listed <= most_listed && plan.moves().scenarios <= most_scenarios_listed;

    std::vector<double> values(efforts_.size());
    double draws = 1;  // on one path of every value
    for (std::size_t i = 0; i < efforts_.size(); ++i) {
        const bool by_formula = efforts_[i].by_formula;
        values[i] = static_cast<double>(
            Tabulation(scenarios, plan.tabled[i], by_formula, may_list).expected_points());
        if (!by_formula)
            draws += static_cast<double>(plan.tabled[i].trade->draws()) *
                     (values[i] + values_beside_table);
    }
    double work = 1;
    for (std::size_t i = 0; i < efforts_.size(); ++i) {
        const HeldTrade& trade = *plan.tabled[i].trade;
        auto& [by_formula, paths] = efforts_[i];
        const double allowed = std::min(most_draws_of_book / draws,
                                        most_draws_of_value / static_cast<double>(trade.draws()));
        paths = request_.table_paths.value_or(std::bit_floor(
            static_cast<std::uint64_t>(std::clamp(allowed, fewest_paths, most_paths))));
        work += Revaluer::work_of(trade, by_formula, paths) *
                (values[i] + (by_formula ? 0 : 2 * anchor_paths));
    }
    revaluer_.expect(work);
    return may_list;
}

// Gives each the values that it wants, round by round. They are those from `first` on.
void RiskTables::complete(const RiskPlan& plan, std::size_t first, std::span<Tabulation> some) {
    while (true) {
        std::vector<std::size_t> ends{0};  // of each one's values
        for (const Tabulation& one : some) ends.push_back(ends.back() + one.wanted());
        if (ends.back() == 0) return;
        const auto one = [&](std::size_t index) {
            const std::size_t own = std::ranges::upper_bound(ends, index) - ends.begin() - 1;
            return wanted(plan, first + own, some[own].change(index - ends[own]), 1);
        };
        const std::vector<Revalued> found =
            revaluer_.values(ends.back(), one, Generator::sobol, table_seed);
        for_each_on_ranks(some.size(), [&](std::size_t own) {
            std::vector<double> values;
            double errors = 0;
            for (std::size_t i = ends[own]; i < ends[own + 1]; ++i) {
                values.push_back(found[i].value);
                errors += found[i].std_error;
            }
            if (!values.empty())
                some[own].take(values, errors / static_cast<double>(values.size()));
        });
    }
}

void RiskTables::for_each_on_ranks(std::size_t items,
                                   const std::function<void(std::size_t)>& work) {
    all_or_none(revaluer_.ranks(), [&] { revaluer_.threads().for_each_slow(items, work); });
}

void RiskTables::fill(RiskPlan& plan) {
    if (plan.tabled.empty()) return;
    std::optional<ScenarioChanges> scenarios;
    bool may_list = false;
    all_or_none(revaluer_.ranks(),
                [&] { may_list = choose_efforts(scenarios.emplace(plan, request_)); });
    const std::vector<Anchor> anchored = anchors(plan, 1, table_seed);
    std::vector<StoredValues> stored(plan.tabled.size());
    for (std::size_t first = 0; first < stored.size(); first += contracts_at_once) {
        std::vector<Tabulation> some;
        all_or_none(revaluer_.ranks(), [&] {
            for (std::size_t i = first; i < std::min(stored.size(), first + contracts_at_once); ++i)
                some.emplace_back(scenarios.value(), plan.tabled[i], efforts_[i].by_formula,
                                  may_list);
        });
        complete(plan, first, some);
        for_each_on_ranks(some.size(), [&](std::size_t own) {
            const auto [today, offset] = anchored[first + own];
            stored[first + own] = some[own].finish(today, offset);
        });
    }
    all_or_none(revaluer_.ranks(), [&] { plan.store(stored); });
}

std::optional<double> RiskTables::error_in(const RiskPlan& plan,
                                           std::span<const ScenarioMoves> scenarios) {
    if (plan.tabled.empty()) return 0;
    double work = 1;
    for (std::size_t i = 0; i < efforts_.size(); ++i) {
        const auto [by_formula, paths] = efforts_[i];
        const std::uint64_t values =
            by_formula ? scenarios.size()
                       : 2 * anchor_paths + (scenarios.size() + 1) * checking_paths;
        work += Revaluer::work_of(*plan.tabled[i].trade, by_formula, paths) *
                static_cast<double>(values);
    }
    revaluer_.expect(work);
    try {
        return largest_error(plan, scenarios);
    } catch (const RevaluationStopped&) {
        return std::nullopt;
    }
}

double RiskTables::largest_error(const RiskPlan& plan, std::span<const ScenarioMoves> scenarios) {
    std::optional<ScenarioChanges> changes;
    all_or_none(revaluer_.ranks(), [&] { changes.emplace(plan, request_); });
    const auto one = [&](std::size_t index) {
        const TabledContract& own = plan.tabled[index / scenarios.size()];
        const auto& [number, moves] = scenarios[index % scenarios.size()];
        MarketChange change =
            plan.is_historical() ? changes->replayed(own, number) : ScenarioChanges::of(own, moves);
        if (const Leg& leg = plan.first_leg(own.contract); leg.kind == Leg::barrier_table) {
            change.touches_barrier = BarrierTables{&plan.tables()[leg.first]}.is_touched(
                moves[leg.row], [all = moves.data()](int row) { return all[row]; });
        }
        return wanted(plan, index / scenarios.size(), std::move(change), checking_paths);
    };
    const std::vector<Anchor> anchored = anchors(plan, checking_paths, checking_seed);
    const std::vector<Revalued> values = revaluer_.values(plan.tabled.size() * scenarios.size(),
                                                          one, Generator::sobol, checking_seed);

    double largest = 0;
    for (std::size_t k = 0; k < scenarios.size(); ++k) {
        const std::vector<double>& moves = scenarios[k].moves;
        double error = 0;
        for (std::size_t i = 0; i < plan.tabled.size(); ++i) {
            const TabledContract& own = plan.tabled[i];
            const Leg& leg = plan.first_leg(own.contract);
            const double exchange =
                leg.pair_row < 0 ? 1 : exp2(leg.pair_sign * moves[leg.pair_row]);
            const double full =
                anchored[i].today -
                exchange * (values[i * scenarios.size() + k].value + anchored[i].offset);
            error += leg.size * (plan.contract_loss(own.contract, moves) - full / own.unit);
        }
        largest = std::max(largest, std::abs(error) * plan.unit);
    }
    return largest;
}

}  // namespace optmc
