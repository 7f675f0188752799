// Positions under every model, with every payoff.
#pragma once

#include <string>
#include <vector>

#include "optmc/names.hpp"
#include "optmc/position.hpp"
#include "pricing/position/fields.hpp"

namespace optmc::test {

// At the money for a year. Heston's variance often reaches 0, and discrete payoffs have 5 dates.
inline Position exotic(Model model, Payoff payoff, Monitoring monitoring = Monitoring::discrete) {
    Position position{.spot = 100, .maturity = 1, .rate = 0.05, .model = model, .payoff = payoff};
    if (position_field("strike").is_used_by(position)) position.strike = 100;
    if (position_field("vol").is_used_by(position))
        position.vol = model == Model::bachelier ? 20 : 0.2;
    if (position_field("foreign_rate").is_used_by(position)) position.foreign_rate = 0.02;
    if (position_field("monitoring").is_used_by(position)) position.monitoring = monitoring;
    if (has_dates(payoff, position.monitoring)) position.steps = 5;
    if (position_field("barrier").is_used_by(position)) {
        position.barrier = 90;
        position.barrier_type = BarrierType::down_out;
    }
    if (position_field("v0").is_used_by(position)) {
        position.v0 = position.theta = 0.04;
        position.kappa = 1.5;
        position.xi = 0.8;
        position.rho = -0.6;
    }
    if (position_field("jump_vol").is_used_by(position)) {
        position.jump_intensity = 2;
        position.jump_mean = -0.1;
        position.jump_vol = 0.15;
    }
    return position;
}

inline bool is_refused(const Position& position) {
    return position.model == Model::local_vol ||  // which needs a market
           (position.model == Model::bachelier && position.payoff == Payoff::asian_geometric) ||
           (position.model == Model::merton && position.monitoring == Monitoring::continuous);
}

// Those that are refused too.
inline std::vector<Position> every_pair() {
    std::vector<Position> positions;
    for (std::size_t model = 0; model < names<Model>.size(); ++model) {
        for (std::size_t payoff = 0; !is_contract(static_cast<Payoff>(payoff)); ++payoff) {
            for (const Monitoring monitoring : {Monitoring::discrete, Monitoring::continuous}) {
                positions.push_back(
                    exotic(static_cast<Model>(model), static_cast<Payoff>(payoff), monitoring));
                if (!positions.back().monitoring) break;
            }
        }
    }
    return positions;
}

inline std::vector<Position> every_allowed_pair() {
    std::vector<Position> positions = every_pair();
    std::erase_if(positions, is_refused);
    return positions;
}

inline std::string described(const Position& position) {
    std::string text =
        std::string(name_of(position.model)) + " " + std::string(name_of(position.payoff));
    return position.monitoring ? text + " " + std::string(name_of(*position.monitoring)) : text;
}

}  // namespace optmc::test
