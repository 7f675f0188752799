// A position's result as JSON.
#include <fmt/format.h>

#include "io/fields/fields.hpp"
#include "io/output/results.hpp"
#include "optmc/machine.hpp"
#include "pricing/position/uses.hpp"

namespace optmc::io {
namespace {

using enum JsonWriter::Layout;

std::optional<std::vector<double>> ends_of(const std::optional<Interval>& interval) {
    return interval ? std::optional{std::vector{interval->low, interval->high}} : std::nullopt;
}

template <class Statistics>
void write_min_max_mean(JsonWriter& json, const Statistics& statistics) {
    json.field("min", statistics.min);
    json.field("max", statistics.max);
    json.field("mean", statistics.mean);
}

void write_tail(JsonWriter& json, const Tail& tail) {
    json.object(one_line, [&] {
        json.field("confidence", tail.confidence);
        json.field("var", tail.var);
        json.field("var_interval", ends_of(tail.var_interval));
        json.field("es", tail.es);
        json.field("es_std_error", tail.es_std_error);
    });
}

void write_greeks(JsonWriter& json, const Greeks& greeks) {
    json.key("greeks").object(lines, [&] {
        for (const NamedGreek& named : named_greeks) {
            const Greek& greek = greeks.*named.member;
            json.key(named.name).object(one_line, [&] {
                json.field("value", greek.value);
                json.field("std_error", greek.std_error);
                json.field("closed_form", greek.closed_form);
            });
        }
    });
}

template <class Type>
void write_field(JsonWriter& json, Field field, const Type& value) {
    if constexpr (std::is_enum_v<Type>) {
        json.field(info(field).name, name_of(value));
    } else {
        json.field(info(field).name, value);
    }
}

void write_exotic_terms(JsonWriter& json, const Position& position, const Uses& uses) {
    if (uses.barrier) {
        write_field(json, Field::barrier, position.barrier);
        write_field(json, Field::barrier_type, position.barrier_type.value());
    }
    if (uses.monitoring) {
        write_field(json, Field::monitoring, position.monitoring.value());
    }
    if (uses.variance) {
        write_field(json, Field::v0, position.v0);
        write_field(json, Field::kappa, position.kappa);
        write_field(json, Field::theta, position.theta);
        write_field(json, Field::xi, position.xi);
        write_field(json, Field::rho, position.rho);
    }
    if (uses.jumps) {
        write_field(json, Field::jump_intensity, position.jump_intensity);
        write_field(json, Field::jump_mean, position.jump_mean);
        write_field(json, Field::jump_vol, position.jump_vol);
    }
}

void write_holding(JsonWriter& json, const Holding& holding) {
    const Position& position = holding.position;
    const Uses uses = uses_of(position.model, position.payoff);
    write_labels(json, holding);
    write_field(json, Field::type, position.type);
    write_field(json, Field::spot, position.spot);
    if (uses.strike) {
        write_field(json, Field::strike, position.strike);
    }
    write_field(json, Field::maturity, position.maturity);
    if (holding.days) {
        write_field(json, Field::days, holding.days);
    }
    if (holding.dates) {
        write_field(json, Field::expiry, format_date(holding.dates->expiry));
        write_field(json, Field::valuation_date, format_date(holding.dates->valuation_date));
        write_field(json, Field::day_count, holding.dates->day_count);
    }
    write_field(json, Field::rate, position.rate);
    if (uses.vol) {
        write_field(json, Field::vol, position.vol);
    }
    if (uses.dividend) {
        write_field(json, Field::dividend, position.dividend);
    }
    if (position.foreign_rate) {
        write_field(json, Field::foreign_rate, position.foreign_rate);
    }
    write_field(json, Field::model, position.model);
    write_field(json, Field::payoff, position.payoff);
    write_field(json, Field::exercise, info(Field::exercise).fallback);
    write_field(json, Field::steps, steps_of(position));
    write_field(json, Field::quantity, position.quantity);
    write_field(json, Field::multiplier, position.multiplier);
    write_field(json, Field::premium, position.premium);
    write_exotic_terms(json, position, uses);
}

std::string_view name_of_ending(Ending ending) {
    switch (ending) {
        case Ending::cancelled: return "cancelled";
        case Ending::time_limit: return "time_limit";
        default: return "finished";
    }
}

}  // namespace

std::string format_digest(std::uint64_t digest) {
    return fmt::format("{:016x}", digest);
}

void write_valuation(JsonWriter& json, const Valuation& valuation) {
    const auto figures = [&](std::string_view name, const auto& write) {
        json.key(name);
        has_figures(valuation) ? write() : json.value(std::monostate{});
    };
    figures("price", [&] { json.value(valuation.price); });
    json.field("std_error", valuation.std_error);
    json.field("price_interval", ends_of(valuation.price_interval));
    json.field("closed_form", valuation.closed_form);
    json.field("z_score", valuation.z_score);
    json.field("paths", valuation.paths);
    json.field("complete", valuation.complete);
    figures("payoff", [&] {
        json.object(one_line, [&] {
            write_min_max_mean(json, valuation.payoff);
            json.field("stdev", valuation.payoff.stdev);
        });
    });
    figures("loss",
            [&] { json.object(one_line, [&] { write_min_max_mean(json, valuation.loss); }); });
    json.key("tails").array(lines, [&] {
        for (const Tail& tail : valuation.tails) {
            write_tail(json, tail);
        }
    });
    if (valuation.greeks) {
        write_greeks(json, *valuation.greeks);
    }
    json.field("digest",
               valuation.paths > 0 ? std::optional{format_digest(valuation.digest)} : std::nullopt);
    json.field("warnings", valuation.warnings);
}

void write_labels(JsonWriter& json, const Holding& holding) {
    if (!holding.id.empty()) {
        write_field(json, Field::id, holding.id);
    }
    if (!holding.underlying.empty()) {
        write_field(json, Field::underlying, holding.underlying);
    }
}

void write_input(JsonWriter& json, const Holding& holding, const Settings& settings) {
    json.key("input").object(lines, [&] {
        write_holding(json, holding);
        write_field(
            json, Field::paths,
            settings.target_error ? settings.paths : settings.paths.value_or(default_paths));
        write_field(json, Field::seed, settings.seed);
        write_field(json, Field::generator, settings.generator);
        write_field(json, Field::precision, settings.precision);
        write_field(json, Field::confidence, settings.confidence);
        write_field(json, Field::greeks, settings.greeks);
        write_field(json, Field::antithetic, settings.antithetic);
        write_field(json, Field::control_variate, settings.control_variate);
        write_field(json, Field::target_error, settings.target_error);
    });
}

void write_run(JsonWriter& json, const RunInfo& run) {
    const BuildInfo build = build_info();
    json.key("run").object(lines, [&] {
        json.field("version", build.version);
        json.field("commit", build.commit);
        write_field(json, Field::backend, run.backend);
        write_field(json, Field::isa, run.isa);
        write_field(json, Field::threads, run.threads);
        json.field("ranks", run.ranks);
        write_field(json, Field::gpus, run.gpus);
        write_field(json, Field::block_size, run.block_size);
        write_field(json, Field::grid_size, run.grid_size);
        json.field("seconds", run.seconds);
        json.field("startup_seconds", run.startup_seconds);
        json.field("paths_per_second", run.paths_per_second);
        json.key("rank_seconds").object(one_line, [&] {
            write_min_max_mean(json, run.rank_seconds);
        });
        json.key("phase_seconds").object(one_line, [&] {
            json.field("simulation", run.phases.simulation);
            json.field("selection", run.phases.selection);
            json.field("copies", run.phases.copies);
            json.field("communication", run.phases.communication);
            json.field("gpu_events", run.phases.gpu_events);
        });
        json.field("ending", name_of_ending(run.ending));
        json.field("resumed_paths", run.resumed_paths);
        json.field("retries", run.retries);
        json.field("replays", run.replays);
    });
}

std::string to_json(const Holding& holding, const Settings& settings, const Result& result) {
    JsonWriter json;
    json.object(lines, [&] {
        write_valuation(json, result);
        write_input(json, holding, settings);
        write_run(json, result.run);
    });
    return json.take();
}

}  // namespace optmc::io
