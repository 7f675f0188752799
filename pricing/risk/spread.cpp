// Estimates the size of a book's loss, which sets the grid of its sums.
#include <algorithm>
#include <limits>

#include "pricing/risk/plan.hpp"

namespace optmc {
namespace {

// The loss if nothing moves, and the gain as each row alone moves two deviations up and down.
struct Swings {
    double unmoved = 0;
    std::vector<Pair<double>> by_row;
};

void add_plain_legs(const RiskPlan& plan, Swings& swings) {
    for (const Leg& leg : plan.legs) {
        const double move = 2 * plan.moves().row(leg.row).deviation;
        const double still = leg.value_now();
        swings.unmoved += leg.size * (leg.today - still);
        swings.by_row[leg.row].first += leg.size * (leg.value(move, exp2(move)) - still);
        swings.by_row[leg.row].second += leg.size * (leg.value(-move, exp2(-move)) - still);
    }
}

void add_contracts(const RiskPlan& plan, Swings& swings) {
    std::vector<double> moves(plan.moves().rows());
    for (std::uint32_t contract = 0; contract + 1 < plan.contracts.size(); ++contract) {
        const Leg& leg = plan.first_leg(contract);
        std::vector<int> rows{leg.row, leg.vol_row, leg.pair_row};
        if (leg.kind == Leg::listed) moves[leg.row] = plan.moves().row(leg.row).mean;
        if (leg.kind == Leg::proxy) {
            const TabledContract& own = *plan.tabled_as(contract);
            rows.insert(rows.end(), own.spot_rows.begin() + 1, own.spot_rows.end());
            rows.insert(rows.end(), own.vol_rows.begin() + 1, own.vol_rows.end());
        }
        const double still = plan.contract_loss(contract, moves);
        swings.unmoved += leg.size * still;
        for (const int row : rows) {
            if (row < 0) continue;
            const double middle = moves[row];
            const auto gain_at = [&](double deviations) {
                moves[row] = middle + deviations * plan.moves().row(row).deviation;
                return leg.size * (still - plan.contract_loss(contract, moves));
            };
            swings.by_row[row].first += gain_at(2);
            swings.by_row[row].second += gain_at(-2);
            moves[row] = middle;
        }
    }
}

}  // namespace

// The rows' losses are combined as if independent. Gains do not count: they would coarsen the grid
// of the tail sums.
Prepared prepare(const RiskPlan& plan) {
    Swings swings{.by_row = std::vector<Pair<double>>(plan.moves().rows())};
    plan.is_plain ? add_plain_legs(plan, swings) : add_contracts(plan, swings);
    double variance = 0;
    for (const auto& [up, down] : swings.by_row) {
        const double fall = std::min({up, down, 0.0});
        variance += fall * fall;
    }
    return {.recipe = ScenarioLoss{&plan},
            .typical = {swings.unmoved},
            .unit = plan.unit,
            .spread = std::max(sqrt(variance), plan.is_plain ? 0x1p-40 : 0x1p-20),
            .floor = -std::numeric_limits<double>::infinity(),
            .loss = {.units = -1, .written = true, .premium = 0}};
}

}  // namespace optmc
