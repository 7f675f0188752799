#include "engine/checkpoint/identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "optmc/names.hpp"

namespace optmc {
namespace {

std::string value_in(const Identity& identity, const std::string& name) {
    const auto trait = std::ranges::find(identity, name, &Trait::name);
    return trait == identity.end() ? "the default" : trait->value;
}

}  // namespace

Identity identity_of(const Job& job, Backend backend) {
    const Settings& settings = job.settings;
    Identity identity = job.problem.identity();
    const auto add = [&](const char* name, const auto& value) {
        identity.push_back({name, fmt::format("{}", value)});
    };
    if (settings.target_error) add("target_error", *settings.target_error);
    add("paths", job.paths);
    add("seed", settings.seed);
    add("generator", name_of(settings.generator));
    add("precision", name_of(settings.precision));
    add("confidence",
        settings.confidence.empty() ? "none" : fmt::to_string(fmt::join(settings.confidence, ",")));
    if (settings.greeks) add("greeks", "on");
    if (settings.antithetic) add("antithetic", "on");
    if (settings.control_variate) add("control_variate", "on");
    if (settings.method == PricingMethod::formula) add("method", name_of(settings.method));
    if (settings.training_paths) add("training_paths", *settings.training_paths);
    if (settings.upper_bound) add("upper_bound", "on");
    if (settings.sensitivities) add("sensitivities", "on");
    if (settings.precision == Precision::float32) add("backend", name_of(backend));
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
