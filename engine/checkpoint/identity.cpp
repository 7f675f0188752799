#include "engine/checkpoint/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/serial/bytes.hpp"
#include "engine/serial/checksum.hpp"
#include "optmc/names.hpp"

namespace optmc {
namespace {

template <class Value>
std::string text_of(const Value& value) {
    if constexpr (std::is_enum_v<Value>) {
        return std::string(name_of(value));
    } else {
        return fmt::format("{}", value);
    }
}

template <class Value>
std::string text_of(const std::optional<Value>& value) {
    return value ? text_of(*value) : "none";
}

// One position's value, or a hash of a book's whole column.
template <class Value>
void add_field(Identity& identity, const char* name, std::span<const Position> positions,
               Value Position::*field) {
    const std::string usual = text_of(Position{}.*field);
    std::string column;
    bool all_usual = true;
    for (const Position& position : positions) {
        const std::string text = text_of(position.*field);
        all_usual = all_usual && text == usual;
        column += column.empty() ? text : "," + text;
    }
    if (all_usual) return;
    if (positions.size() > 1)
        column = fmt::format("a column with checksum {:016x}", checksum(column));
    identity.push_back({name, column});
}

std::string value_in(const Identity& identity, const std::string& name) {
    const auto trait = std::ranges::find(identity, name, &Trait::name);
    return trait == identity.end() ? "the default" : trait->value;
}

Identity identity_of_positions(std::span<const Position> positions) {
    Identity identity{{"positions", text_of(positions.size())}};
    add_field(identity, "type", positions, &Position::type);
    add_field(identity, "model", positions, &Position::model);
    add_field(identity, "payoff", positions, &Position::payoff);
    add_field(identity, "spot", positions, &Position::spot);
    add_field(identity, "strike", positions, &Position::strike);
    add_field(identity, "maturity", positions, &Position::maturity);
    add_field(identity, "rate", positions, &Position::rate);
    add_field(identity, "vol", positions, &Position::vol);
    add_field(identity, "dividend", positions, &Position::dividend);
    add_field(identity, "foreign_rate", positions, &Position::foreign_rate);
    add_field(identity, "steps", positions, &Position::steps);
    add_field(identity, "quantity", positions, &Position::quantity);
    add_field(identity, "multiplier", positions, &Position::multiplier);
    add_field(identity, "premium", positions, &Position::premium);
    add_field(identity, "barrier", positions, &Position::barrier);
    add_field(identity, "barrier_type", positions, &Position::barrier_type);
    add_field(identity, "monitoring", positions, &Position::monitoring);
    add_field(identity, "v0", positions, &Position::v0);
    add_field(identity, "kappa", positions, &Position::kappa);
    add_field(identity, "theta", positions, &Position::theta);
    add_field(identity, "xi", positions, &Position::xi);
    add_field(identity, "rho", positions, &Position::rho);
    add_field(identity, "jump_intensity", positions, &Position::jump_intensity);
    add_field(identity, "jump_mean", positions, &Position::jump_mean);
    add_field(identity, "jump_vol", positions, &Position::jump_vol);
    return identity;
}

// By what is simulated, so the order of a book's rows and their ids may change.
Identity identity_of_book(const RiskPlan& book) {
    std::string moves = to_bytes(book.moves.weights, book.moves.history);
    for (const Band& band : book.moves.bands) {
        moves += to_bytes(std::vector(band.drifts.begin(), band.drifts.end()));
    }
    ByteWriter legs{to_bytes(book.unit)};
    for (Leg leg : book.legs) {
        transfer(legs, leg.kind, leg.underlying, leg.slope, leg.level, leg.gap, leg.asset, leg.cash,
                 leg.today, leg.size);
    }
    return {{"command", "risk"},
            {"horizon_days", text_of(book.horizon_days)},
            {"the source of moves", fmt::format("one with checksum {:016x}", checksum(moves))},
            {"the book", fmt::format("one with checksum {:016x}", checksum(legs.bytes))}};
}

}  // namespace

Identity identity_of(const Job& job, Backend backend) {
    const Settings& settings = job.settings;
    Identity identity =
        job.book != nullptr ? identity_of_book(*job.book) : identity_of_positions(job.positions);
    if (settings.target_error) identity.push_back({"target_error", text_of(settings.target_error)});
    identity.push_back({"paths", text_of(job.paths)});
    identity.push_back({"seed", text_of(settings.seed)});
    identity.push_back({"generator", text_of(settings.generator)});
    identity.push_back({"precision", text_of(settings.precision)});
    identity.push_back({"confidence", settings.confidence.empty()
                                          ? "none"
                                          : fmt::to_string(fmt::join(settings.confidence, ","))});
    if (settings.greeks) identity.push_back({"greeks", "on"});
    if (settings.antithetic) identity.push_back({"antithetic", "on"});
    if (settings.control_variate) identity.push_back({"control_variate", "on"});
    if (settings.precision == Precision::float32) identity.push_back({"backend", text_of(backend)});
    return identity;
}

std::string difference(const Identity& saved, const Identity& asked) {
    for (const Identity* identity : {&asked, &saved}) {
        for (const Trait& trait : *identity) {
            const std::string there = value_in(saved, trait.name);
            const std::string here = value_in(asked, trait.name);
            if (there != here)
                return fmt::format("{} is {} there and {} here", trait.name, there, here);
        }
    }
    return {};
}

}  // namespace optmc
