#include "engine/checkpoint/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "engine/checksum.hpp"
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

}  // namespace

Identity identity_of(const Job& job, Backend backend) {
    const Settings& settings = job.settings;
    Identity identity{{"positions", text_of(job.positions.size())}};
    add_field(identity, "type", job.positions, &Position::type);
    add_field(identity, "model", job.positions, &Position::model);
    add_field(identity, "spot", job.positions, &Position::spot);
    add_field(identity, "strike", job.positions, &Position::strike);
    add_field(identity, "maturity", job.positions, &Position::maturity);
    add_field(identity, "rate", job.positions, &Position::rate);
    add_field(identity, "vol", job.positions, &Position::vol);
    add_field(identity, "dividend", job.positions, &Position::dividend);
    add_field(identity, "foreign_rate", job.positions, &Position::foreign_rate);
    add_field(identity, "steps", job.positions, &Position::steps);
    add_field(identity, "quantity", job.positions, &Position::quantity);
    add_field(identity, "multiplier", job.positions, &Position::multiplier);
    add_field(identity, "premium", job.positions, &Position::premium);

    if (settings.target_error) identity.push_back({"target_error", text_of(settings.target_error)});
    identity.push_back({"paths", text_of(job.paths)});
    identity.push_back({"seed", text_of(settings.seed)});
    identity.push_back({"generator", text_of(settings.generator)});
    identity.push_back({"precision", text_of(settings.precision)});
    identity.push_back({"confidence", settings.confidence.empty()
                                          ? "none"
                                          : fmt::to_string(fmt::join(settings.confidence, ","))});
    if (settings.greeks) identity.push_back({"greeks", "on"});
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
