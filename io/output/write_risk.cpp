// A book's risk as a tree, whose keys are those of the JSON.
#include "io/output/results.hpp"
#include "io/output/risk_outcome.hpp"

namespace optmc::io {
namespace {

using Layout = TreeWriter::Layout;

void write_contributions(TreeWriter& out, const RiskOutcome& outcome, const RiskTail& tail) {
    if (!outcome.has_contributions()) {
        out.field("contributions", std::monostate{});
        return out.field("underlying_contributions", std::monostate{});
    }
    const std::vector<BookEntry>& entries = outcome.job.entries;
    out.key("contributions").objects(entries.size(), [&](TreeWriter& item, std::size_t i) {
        item.field("id", entries[i].id);
        item.field("es", tail.contributions[i]);
    });
    const std::vector<std::string>& names = outcome.result.underlyings;
    out.key("underlying_contributions").objects(names.size(), [&](TreeWriter& item, std::size_t i) {
        item.field("underlying", unless_empty(names[i]));
        item.field("es", tail.underlying_contributions[i]);
    });
}

void write_risk_groups(TreeWriter& out, const RiskOutcome& outcome) {
    const std::vector<RiskPart> parts = outcome.by_group();
    out.key("groups").objects(parts.size(), [&](TreeWriter& item, std::size_t i) {
        outcome.groups.write_keys(item, parts[i].group);
        item.field("value", parts[i].value);
        item.key("contributions").objects(parts[i].es.size(), [&](TreeWriter& tail, std::size_t j) {
            tail.field("confidence", outcome.result.tails[j].confidence);
            tail.field("es", parts[i].es[j]);
        });
        item.key("tails").objects(parts[i].own_tails.size(), [&](TreeWriter& tail, std::size_t j) {
            write_tail(tail, parts[i].own_tails[j]);
        });
    });
}

void write_scenario(TreeWriter& out, const RiskOutcome& outcome, const Scenario& scenario) {
    out.field("scenario", scenario.number);
    out.field("loss", scenario.loss);
    if (const auto window = window_of(outcome.job, scenario.number)) {
        out.field("start", format_date(window->start));
        out.field("end", format_date(window->end));
    }
    const auto by_underlying = [&](std::string_view key, const std::vector<double>& figures) {
        out.key(key).object(Layout::one_line, [&] {
            for (std::size_t i = 0; i < figures.size(); ++i)
                out.field(outcome.result.underlyings[i], figures[i]);
        });
    };
    by_underlying("moves", scenario.moves);
    by_underlying("vol_moves", scenario.vol_moves);
    by_underlying("losses", scenario.losses);
}

void write_factors(TreeWriter& out, const Factors& moves, const std::vector<std::size_t>& used) {
    constexpr std::size_t largest_matrix = 500;  // about 5 MB of JSON
    out.key("underlyings").objects(used.size(), [&](TreeWriter& item, std::size_t i) {
        const Factor& factor = moves.factors[used[i]];
        item.field("underlying", unless_empty(factor.underlying));
        item.field("vol", factor.vol);
        item.field("drift", factor.drift);
        item.key("correlations");
        if (used.size() > largest_matrix) return item.value(std::monostate{});
        item.list(Layout::one_line, used.size(), [&](TreeWriter& cell, std::size_t j) {
            cell.value(i == j ? 1.0 : moves.correlations[used[i] * moves.factors.size() + used[j]]);
        });
    });
}

void write_risk_input(TreeWriter& out, const RiskOutcome& outcome) {
    const RiskJob& job = outcome.job;
    const Settings& settings = outcome.settings;
    const auto* const moves = std::get_if<Factors>(&job.request.moves);
    out.field("book", outcome.book.name);
    out.field("horizon_days", job.request.horizon_days);
    out.field("method", name_of(moves != nullptr ? Method::monte_carlo : Method::historical));
    if (job.source == Field::factor_vol && moves != nullptr) {
        out.field("factor_vol", moves->factors[0].vol);
    } else {
        out.field(info(job.source).name, job.source_name);
    }
    if (!job.dates.empty()) {
        out.field("history_start", format_date(job.dates.front()));
        out.field("history_end", format_date(job.dates.back()));
        out.field("history_days", std::uint64_t{job.dates.size()});
        out.field("history_prices", job.history_labels);
    }
    if (moves != nullptr) {
        write_factors(out, *moves, outcome.factors_in_use());
        out.field("paths", settings.paths.value_or(default_paths));
        out.field("seed", settings.seed);
        out.field("generator", name_of(settings.generator));
    }
    out.field("precision", name_of(settings.precision));
    out.field("confidence", settings.confidence);
    if (job.source == Field::history) {
        const auto& [column, gaps, window] = job.history;
        out.field("history_column", column);
        out.field("gaps", name_of(gaps));
        out.field("window", window);
        out.field("vol_history", unless_empty(job.vol_history_name));
    }
    out.field("moving_vols", job.moving_vols);
    out.field("table_paths", job.request.table_paths);
    out.field("report_currency", unless_empty(outcome.book.report_currency));
}

}  // namespace

void write_risk(TreeWriter& out, const RiskOutcome& outcome,
                const std::vector<std::string>& warnings, Spelling spelling,
                const std::optional<std::vector<double>>& losses) {
    const RiskJob& job = outcome.job;
    const RiskResult& result = outcome.result;
    out.object(Layout::lines, [&] {
        out.field("value", result.value);
        out.field("paths", result.paths);
        out.field("complete", outcome.is_complete());
        out.key("loss");
        if (result.paths == 0) {
            out.value(std::monostate{});
        } else {
            out.object(Layout::one_line, [&] { write_statistics(out, result.loss); });
        }
        out.key("tails").list(Layout::lines, result.tails.size(),
                              [&](TreeWriter& item, std::size_t i) {
                                  item.object(Layout::lines, [&] {
                                      write_tail(item, result.tails[i]);
                                      write_contributions(item, outcome, result.tails[i]);
                                  });
                              });
        out.key("worst").objects(result.worst.size(), [&](TreeWriter& item, std::size_t i) {
            write_scenario(item, outcome, result.worst[i]);
        });
        out.key("positions").objects(job.entries.size(), [&](TreeWriter& item, std::size_t i) {
            item.field("id", job.entries[i].id);
            item.field("underlying", unless_empty(job.entries[i].underlying));
            item.field("line", std::uint64_t{outcome.book.entries[outcome.row_of(i)].line});
            item.field("position_value", result.position_values[i]);
            item.field("revaluation", name_of(result.revaluations[i]));
            write_kept_cells(item, outcome.book, outcome.row_of(i));
        });
        out.field("table_error", result.table_error);
        if (losses) out.field("losses", *losses);
        if (!outcome.book.kept.by.empty()) write_risk_groups(out, outcome);
        write_errors(out, outcome.book.errors, spelling);
        write_digests(out, result.paths, result.digest, result.full_digest);
        out.key("warnings").value(warnings, Layout::lines);
        out.key("input").object(Layout::lines, [&] { write_risk_input(out, outcome); });
        write_run(out, result.run);
        write_unread_columns(out, outcome.book);
    });
}

}  // namespace optmc::io
