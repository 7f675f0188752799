// A position's result as a tree, whose keys are those of the JSON.
#include <fmt/format.h>

#include "io/fields/fields.hpp"
#include "io/output/results.hpp"
#include "io/output/trades.hpp"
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

void write_estimate(TreeWriter& out, const Greek& greek) {
    out.field("value", greek.value);
    out.field("std_error", greek.std_error);
    out.field("closed_form", greek.closed_form);
}

void write_underlying_greeks(TreeWriter& out, std::span<const UnderlyingGreeks> all) {
    out.key("by_underlying").objects(all.size(), [&](TreeWriter& item, std::size_t i) {
        const UnderlyingGreeks& own = all[i];
        item.field("underlying", own.underlying);
        item.key("delta").object(one_line, [&] { write_estimate(item, own.delta); });
        item.key("vega").object(one_line, [&] { write_estimate(item, own.vega); });
        item.key("gamma").objects(own.gamma.size(), [&](TreeWriter& pair, std::size_t other) {
            pair.field("other", all[other].underlying);
            write_estimate(pair, own.gamma[other]);
        });
    });
}

void write_greeks(TreeWriter& out, const Greeks& greeks) {
    out.key("greeks").object(lines, [&] {
        for (const NamedGreek& named : named_greeks) {
            out.key(named.name).object(one_line, [&] {
                write_estimate(out, greeks.*named.member);
            });
        }
        if (!greeks.by_underlying.empty()) write_underlying_greeks(out, greeks.by_underlying);
    });
}

void write_cash_flows(TreeWriter& out, std::span<const CashFlow> flows, const DatedTrade* trade) {
    const std::vector<std::string> dates = dates_of(flows, trade);
    out.key("cash_flows").objects(flows.size(), [&](TreeWriter& item, std::size_t i) {
        item.field("time", flows[i].time);
        item.field("payment", flows[i].payment);
        item.field("stopped", flows[i].stopped);
        if (!dates.empty()) item.field("date", dates[i]);
    });
}

void write_exercise(TreeWriter& out, const EarlyExercise& exercise, const DatedTrade* trade) {
    const std::span<const ExerciseDate> dates = exercise.dates;
    const bool has_calendar =
        trade != nullptr && std::ranges::all_of(dates, [&](const ExerciseDate& date) {
            return trade->calendar.contains(date.time);
        });
    out.key("exercise").object(lines, [&] {
        out.field("probability", exercise.probability);
        out.field("mean_time", exercise.mean_time);
        out.field("upper_bound", exercise.upper_bound);
        out.field("upper_std_error", exercise.upper_std_error);
        if (exercise.rights != Rights::holder) {
            out.field("lower_bound", exercise.lower_bound);
            out.field("lower_std_error", exercise.lower_std_error);
        }
        out.field("training_paths", exercise.training_paths);
        out.field("rights", name_of_rights(exercise.rights));
        out.key("dates").objects(dates.size(), [&](TreeWriter& item, std::size_t i) {
            item.field("time", dates[i].time);
            item.field("exercised", dates[i].exercised);
            item.field("redeemed", dates[i].redeemed);
            if (has_calendar) item.field("date", format_date(trade->calendar.at(dates[i].time)));
        });
    });
}

std::string_view name_of_ending(Ending ending) {
    switch (ending) {
        case Ending::cancelled: return "cancelled";
        case Ending::time_limit: return "time_limit";
        default: return "finished";
    }
}

}  // namespace

std::string_view name_of_rights(Rights rights) {
    switch (rights) {
        case Rights::holder: return "holder";
        case Rights::issuer: return "issuer";
        default: return "both";
    }
}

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

void write_valuation(TreeWriter& out, const Valuation& valuation, const DatedTrade* trade) {
    const auto statistics = [&](std::string_view name, const auto& write) {
        out.key(name);
        has_statistics(valuation) ? out.object(one_line, write) : out.value(std::monostate{});
    };
    out.field("price", has_figures(valuation) ? std::optional{valuation.price} : std::nullopt);
    out.field("std_error", valuation.std_error);
    out.field("price_interval", ends_of(valuation.price_interval));
    out.field("closed_form", valuation.closed_form);
    out.field("z_score", valuation.z_score);
    out.field("paths", simulated_paths(valuation));
    out.field("complete", valuation.complete);
    statistics("payoff", [&] { write_statistics(out, valuation.payoff); });
    statistics("loss", [&] { write_min_max_mean(out, valuation.loss); });
    out.key("tails").objects(valuation.tails.size(), [&](TreeWriter& item, std::size_t i) {
        write_tail(item, valuation.tails[i]);
    });
    if (valuation.greeks) {
        write_greeks(out, *valuation.greeks);
    }
    if (!valuation.cash_flows.empty()) write_cash_flows(out, valuation.cash_flows, trade);
    if (valuation.exercise) write_exercise(out, *valuation.exercise, trade);
    write_digests(out, simulated_paths(valuation), valuation.digest, valuation.full_digest);
    out.field("warnings", valuation.warnings);
    write_field(out, Field::method, method_of(valuation));
}

void write_cash_greeks(TreeWriter& out, const PositionRow& row) {
    if (!row.valuation.greeks) return;
    const CashGreeks cash = cash_greeks(row);
    for (std::size_t i = 0; i < cash.size(); ++i)
        out.field(cash_greek_names.at(i), cash.at(i).value);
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
