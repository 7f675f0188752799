// A position's result as a tree, whose keys are those of the JSON.
#include <fmt/format.h>

#include "io/fields/fields.hpp"
#include "io/output/results.hpp"
#include "optmc/machine.hpp"

namespace optmc::io {
namespace {

using enum TreeWriter::Layout;

std::optional<std::vector<double>> ends_of(const std::optional<Interval>& interval) {
    return interval ? std::optional{std::vector{interval->low, interval->high}} : std::nullopt;
}

template <class Statistics>
void write_min_max_mean(TreeWriter& out, const Statistics& statistics) {
    out.field("min", statistics.min);
    out.field("max", statistics.max);
    out.field("mean", statistics.mean);
}

void write_greeks(TreeWriter& out, const Greeks& greeks) {
    out.key("greeks").object(lines, [&] {
        for (const NamedGreek& named : named_greeks) {
            const Greek& greek = greeks.*named.member;
            out.key(named.name).object(one_line, [&] {
                out.field("value", greek.value);
                out.field("std_error", greek.std_error);
                out.field("closed_form", greek.closed_form);
            });
        }
    });
}

template <class Type>
void write_field(TreeWriter& out, Field field, const Type& value) {
    if constexpr (std::is_enum_v<Type>) {
        out.field(info(field).name, name_of(value));
    } else {
        out.field(info(field).name, value);
    }
}

void write_stored_term(TreeWriter& out, const PositionField& row, const Position& position) {
    out.key(row.name);
    const std::optional<double> value = row.member.get(position);
    if (value && row.domain.kind == Kind::choice) {
        out.value(row.domain.choices[static_cast<std::size_t>(*value)]);
    } else if (value && row.domain.kind == Kind::count) {
        out.value(static_cast<std::uint64_t>(*value));
    } else if (value && row.domain.kind == Kind::toggle) {
        out.value(*value != 0);
    } else {
        out.value(value);
    }
}

// Writes each term that the position uses, with the dates that its maturity came from.
void write_holding(TreeWriter& out, const Holding& holding) {
    Position position = holding.position;
    position.steps = steps_of(position);
    write_labels(out, holding);
    for (const Field field : term_fields) {
        const PositionField& row = position_fields.at(index_of(field));
        if (row.is_stored() && row.is_used_by(position)) {
            write_stored_term(out, row, position);
        } else if (field == Field::days && holding.days) {
            write_field(out, field, holding.days);
        } else if (field == Field::expiry && holding.dates) {
            write_field(out, field, format_date(holding.dates->expiry));
            write_field(out, Field::valuation_date, format_date(holding.dates->valuation_date));
            write_field(out, Field::day_count, holding.dates->day_count);
        } else if (field == Field::exercise) {
            write_field(out, field, row.fallback);
        }
    }
}

std::string_view name_of_ending(Ending ending) {
    switch (ending) {
        case Ending::cancelled: return "cancelled";
        case Ending::time_limit: return "time_limit";
        default: return "finished";
    }
}

}  // namespace

void write_tail(TreeWriter& out, const Tail& tail) {
    out.field("confidence", tail.confidence);
    out.field("var", tail.var);
    out.field("var_interval", ends_of(tail.var_interval));
    out.field("es", tail.es);
    out.field("es_std_error", tail.es_std_error);
}

void write_statistics(TreeWriter& out, const PayoffStatistics& statistics) {
    write_min_max_mean(out, statistics);
    out.field("stdev", statistics.stdev);
}

void write_digests(TreeWriter& out, std::uint64_t paths, std::uint64_t digest,
                   std::uint64_t full_digest) {
    out.field("digest", unless_empty(paths > 0 ? format_digest(digest) : ""));
    out.field("full_digest", unless_empty(paths > 0 ? format_digest(full_digest) : ""));
}

void write_errors(TreeWriter& out, std::span<const Diagnostic> errors, Spelling spelling) {
    out.key("errors").objects(errors.size(), [&](TreeWriter& item, std::size_t i) {
        item.field("line", std::uint64_t{errors[i].line});
        item.field("field", unless_empty(errors[i].field));
        item.field("message", worded(errors[i].message, spelling));
        item.field("code", errors[i].code);
    });
}

void write_unread_columns(TreeWriter& out, const Book& book) {
    out.field("unread_columns", book.unread_columns);
    out.field("unread_market_columns", book.unread_market_columns);
}

void write_valuation(TreeWriter& out, const Valuation& valuation) {
    const auto figures = [&](std::string_view name, const auto& write) {
        out.key(name);
        has_figures(valuation) ? write() : out.value(std::monostate{});
    };
    figures("price", [&] { out.value(valuation.price); });
    out.field("std_error", valuation.std_error);
    out.field("price_interval", ends_of(valuation.price_interval));
    out.field("closed_form", valuation.closed_form);
    out.field("z_score", valuation.z_score);
    out.field("paths", valuation.paths);
    out.field("complete", valuation.complete);
    figures("payoff",
            [&] { out.object(one_line, [&] { write_statistics(out, valuation.payoff); }); });
    figures("loss",
            [&] { out.object(one_line, [&] { write_min_max_mean(out, valuation.loss); }); });
    out.key("tails").objects(valuation.tails.size(), [&](TreeWriter& item, std::size_t i) {
        write_tail(item, valuation.tails[i]);
    });
    if (valuation.greeks) {
        write_greeks(out, *valuation.greeks);
    }
    write_digests(out, valuation.paths, valuation.digest, valuation.full_digest);
    out.field("warnings", valuation.warnings);
}

void write_labels(TreeWriter& out, const Holding& holding) {
    if (!holding.id.empty()) {
        write_field(out, Field::id, holding.id);
    }
    if (!holding.underlying.empty()) {
        write_field(out, Field::underlying, holding.underlying);
    }
}

void write_input(TreeWriter& out, const Holding& holding, const Settings& settings) {
    out.key("input").object(lines, [&] {
        write_holding(out, holding);
        write_field(
            out, Field::paths,
            settings.target_error ? settings.paths : settings.paths.value_or(default_paths));
        write_field(out, Field::seed, settings.seed);
        write_field(out, Field::generator, settings.generator);
        write_field(out, Field::precision, settings.precision);
        write_field(out, Field::confidence, settings.confidence);
        write_field(out, Field::greeks, settings.greeks);
        write_field(out, Field::antithetic, settings.antithetic);
        write_field(out, Field::control_variate, settings.control_variate);
        write_field(out, Field::target_error, settings.target_error);
    });
}

void write_run(TreeWriter& out, const RunInfo& run) {
    out.key("run").object(lines, [&] {
        const BuildInfo build = build_info();
        out.field("version", build.version);
        out.field("commit", build.commit);
        write_field(out, Field::backend, run.backend);
        write_field(out, Field::isa, run.isa);
        write_field(out, Field::threads, run.threads);
        out.field("ranks", run.ranks);
        write_field(out, Field::gpus, run.gpus);
        write_field(out, Field::block_size, run.block_size);
        write_field(out, Field::grid_size, run.grid_size);
        out.field("seconds", run.seconds);
        out.field("startup_seconds", run.startup_seconds);
        out.field("paths_per_second", run.paths_per_second);
        out.key("rank_seconds").object(one_line, [&] {
            write_min_max_mean(out, run.rank_seconds);
        });
        out.key("phase_seconds").object(one_line, [&] {
            out.field("simulation", run.phases.simulation);
            out.field("selection", run.phases.selection);
            out.field("copies", run.phases.copies);
            out.field("communication", run.phases.communication);
            out.field("gpu_events", run.phases.gpu_events);
        });
        out.field("ending", name_of_ending(run.ending));
        out.field("resumed_paths", run.resumed_paths);
        out.field("retries", run.retries);
        out.field("replays", run.replays);
        out.field("kernels_compiled", run.kernels_compiled);
        out.field("compile_seconds", run.compile_seconds);
    });
}

}  // namespace optmc::io
