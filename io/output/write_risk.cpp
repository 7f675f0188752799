// A book's risk as JSON and as CSV, and its scenarios as CSV.
#include "io/output/write_risk.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>
#include <optional>
#include <utility>

#include "io/output/json_writer.hpp"
#include "io/output/records.hpp"
#include "io/output/results.hpp"
#include "io/text/numbers.hpp"

namespace optmc::io {
namespace {

// Writes the JSON, handing it on after each item of a list that may be long.
class RiskJson {
public:
    RiskJson(const RiskOutcome& outcome, const Sink& sink)
        : outcome_(outcome), job_(outcome.job), result_(outcome.result), sink_(sink) {}

    void write(std::span<const std::string> warnings) {
        json_.object(Layout::lines, [&] {
            json_.field("value", result_.value);
            json_.field("paths", result_.paths);
            json_.field("complete", outcome_.is_complete());
            write_loss();
            json_.key("tails").array(Layout::lines, [&] {
                for (const RiskTail& tail : result_.tails) {
                    json_.object(Layout::lines, [&] { write_tail(tail); });
                }
            });
            list("worst", result_.worst.size(), [&](auto i) { write_scenario(result_.worst[i]); });
            list("positions", job_.entries.size(), [&](auto entry) { write_position(entry); });
            list("errors", outcome_.book.errors.size(), [&](auto i) {
                const Diagnostic& error = outcome_.book.errors[i];
                json_.field("line", std::uint64_t{error.line});
                text_or_null("field", error.field);
                json_.field("message", worded(error.message, Spelling::flags));
            });
            text_or_null("digest", result_.paths > 0 ? format_digest(result_.digest) : "");
            json_.key("warnings").array(Layout::lines, [&] {
                for (const std::string& warning : warnings) {
                    json_.value(warning);
                }
            });
            json_.key("input").object(Layout::lines, [&] { write_input(); });
            write_run(json_, result_.run);
        });
        sink_(json_.take());
    }

private:
    using Layout = JsonWriter::Layout;

    // Of objects, whose fields write_item(i) writes.
    template <class WriteItem>
    void list(std::string_view name, std::size_t count, const WriteItem& write_item) {
        json_.key(name).array(Layout::lines, [&] {
            for (std::size_t i = 0; i < count; ++i) {
                json_.object(Layout::one_line, [&] { write_item(i); });
                sink_(json_.take());
            }
        });
    }

    void null(std::string_view name) { json_.field(name, std::monostate{}); }

    void text_or_null(std::string_view name, std::string_view text) {
        text.empty() ? null(name) : json_.field(name, text);
    }

    void write_loss() {
        if (result_.paths == 0) {
            return null("loss");
        }
        json_.key("loss").object(Layout::one_line, [&] {
            json_.field("min", result_.loss.min);
            json_.field("max", result_.loss.max);
            json_.field("mean", result_.loss.mean);
            json_.field("stdev", result_.loss.stdev);
        });
    }

    void write_tail(const RiskTail& tail) {
        const auto& interval = tail.var_interval;
        json_.field("confidence", tail.confidence);
        json_.field("var", tail.var);
        interval ? json_.field("var_interval", std::vector{interval->low, interval->high})
                 : null("var_interval");
        json_.field("es", tail.es);
        json_.field("es_std_error", tail.es_std_error);
        if (!outcome_.has_contributions()) {
            null("contributions");
            return null("underlying_contributions");
        }
        list("contributions", job_.entries.size(), [&](std::size_t entry) {
            json_.field("id", job_.entries[entry].id);
            json_.field("es", tail.contributions[entry]);
        });
        list("underlying_contributions", result_.underlyings.size(), [&](std::size_t place) {
            text_or_null("underlying", result_.underlyings[place]);
            json_.field("es", tail.underlying_contributions[place]);
        });
    }

    void write_scenario(const Scenario& scenario) {
        json_.field("scenario", scenario.number);
        json_.field("loss", scenario.loss);
        if (const auto window = window_of(job_, scenario.number)) {
            json_.field("start", format_date(window->start));
            json_.field("end", format_date(window->end));
        }
        json_.key("moves").object(Layout::one_line, [&] {
            for (std::size_t place = 0; place < scenario.moves.size(); ++place) {
                json_.field(result_.underlyings[place], scenario.moves[place]);
            }
        });
    }

    void write_position(std::size_t entry) {
        json_.field("id", job_.entries[entry].id);
        text_or_null("underlying", job_.entries[entry].underlying);
        json_.field("line", std::uint64_t{job_.lines[entry]});
        json_.field("position_value", result_.position_values[entry]);
    }

    void write_input() {
        const Settings& settings = outcome_.settings;
        const auto* const moves = std::get_if<Factors>(&job_.request.moves);
        json_.field("book", outcome_.book.name);
        json_.field("horizon_days", job_.request.horizon_days);
        json_.field("method", name_of(moves != nullptr ? Method::monte_carlo : Method::historical));
        if (job_.source == Field::factor_vol && moves != nullptr) {
            json_.field("factor_vol", moves->factors[0].vol);
        } else {
            json_.field(info(job_.source).name, job_.source_name);
        }
        if (!job_.dates.empty()) {
            json_.field("history_start", format_date(job_.dates.front()));
            json_.field("history_end", format_date(job_.dates.back()));
            json_.field("history_days", std::uint64_t{job_.dates.size()});
        }
        if (moves != nullptr) {
            write_factors(*moves);
            json_.field("paths", settings.paths.value_or(default_paths));
            json_.field("seed", settings.seed);
            json_.field("generator", name_of(settings.generator));
        }
        json_.field("precision", name_of(settings.precision));
        json_.field("confidence", settings.confidence);
    }

    void write_factors(const Factors& moves) {
        constexpr std::size_t largest_matrix = 500;  // some 5 MB of text
        const std::vector<std::size_t> used = factors_in_use(moves, result_);
        list("underlyings", used.size(), [&](std::size_t i) {
            const Factor& factor = moves.factors[used[i]];
            text_or_null("underlying", factor.underlying);
            json_.field("vol", factor.vol);
            json_.field("drift", factor.drift);
            if (used.size() > largest_matrix) {
                return null("correlations");
            }
            json_.key("correlations").array(Layout::one_line, [&] {
                for (const std::size_t other : used) {
                    json_.value(other == used[i]
                                    ? 1.0
                                    : moves.correlations[used[i] * moves.factors.size() + other]);
                }
            });
        });
    }

    const RiskOutcome& outcome_;
    const RiskJob& job_;
    const RiskResult& result_;
    const Sink& sink_;
    JsonWriter json_;
};

// The row of the whole book. The other rows have its columns.
Record book_record(const RiskOutcome& outcome, std::span<const std::string> warnings) {
    const RiskResult& result = outcome.result;
    Record record{{"part", std::string{"book"}}, {"id", {}}, {"underlying", {}}};
    record.push_back({"value", result.value});
    const auto figure = [&](std::string name, auto value) {
        Column& column = record.emplace_back(Column{std::move(name), {}});
        if (result.paths > 0) {
            column.cell = std::move(value);
        }
    };
    for (std::size_t i = 0; i < outcome.settings.confidence.size(); ++i) {
        const double percent = move_point(outcome.settings.confidence[i], 2);
        const Tail tail = i < result.tails.size() ? Tail{result.tails[i]} : Tail{};
        figure(fmt::format("var_{}", percent), tail.var);
        figure(fmt::format("es_{}", percent), tail.es);
    }
    figure("loss_min", result.loss.min);
    figure("loss_max", result.loss.max);
    figure("loss_mean", result.loss.mean);
    record.push_back({"paths", result.paths});
    figure("digest", format_digest(result.digest));
    record.push_back({"complete", outcome.is_complete()});
    record.push_back({"warnings", fmt::to_string(fmt::join(warnings, " | "))});
    record.push_back({"error", {}});
    return record;
}

Record part_record(std::size_t columns, std::string kind, const RiskPart& part, Cell value) {
    Record record{{"", std::move(kind)}, {"", part.name}, {"", part.underlying}};
    record.push_back({"", std::move(value)});
    for (const double es : part.es) {
        record.push_back({});  // the quantile is the whole book's
        record.push_back({"", es});
    }
    record.resize(columns);
    return record;
}

}  // namespace

void write_json(const RiskOutcome& outcome, std::span<const std::string> warnings,
                const Sink& sink) {
    RiskJson{outcome, sink}.write(warnings);
}

void write_csv(const RiskOutcome& outcome, std::span<const std::string> warnings,
               const Sink& sink) {
    const Record whole = book_record(outcome, warnings);
    sink(csv_header(whole) + csv_row(whole));
    for (RiskPart& part : outcome.underlyings()) {
        part.underlying = std::exchange(part.name, {});
        sink(csv_row(part_record(whole.size(), "underlying", part, part.value)));
    }
    const Book& book = outcome.book;
    for (std::size_t row = 0, entry = 0; row < book.entries.size(); ++row) {
        const Entry& at = book.entries[row];
        if (at.kind != Entry::Kind::bad) {
            const RiskPart part = outcome.position(entry++);
            sink(csv_row(part_record(whole.size(), "position", part, part.value)));
            continue;
        }
        std::vector<std::string> errors;
        for (const Diagnostic& error : book.errors_of(at)) {
            errors.push_back(
                fmt::format("line {}: {}", error.line, worded(error.message, Spelling::flags)));
        }
        const RiskPart part{std::string{book.id(row)}, book.underlyings[at.underlying]};
        Record record = part_record(whole.size(), "position", part, {});
        record.back().cell = fmt::to_string(fmt::join(errors, " | "));
        sink(csv_row(record));
    }
}

void write_scenarios(const RiskJob& job, std::uint64_t first, std::span<const double> losses,
                     const Sink& sink) {
    if (first == 0 && !losses.empty()) {
        sink(job.is_historical() ? "scenario,loss,start,end\n" : "scenario,loss\n");
    }
    std::array<char, 96> row{};
    for (std::uint64_t number = first; const double loss : losses) {
        char* end = fmt::format_to(row.data(), FMT_COMPILE("{},{}"), number, loss);
        if (const auto window = window_of(job, number++)) {
            end =
                fmt::format_to(end, ",{},{}", format_date(window->start), format_date(window->end));
        }
        *end++ = '\n';
        sink({row.data(), end});
    }
}

}  // namespace optmc::io
