// optmc risk: the loss of a whole book over a horizon.
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/book_files.hpp"
#include "apps/command.hpp"
#include "apps/commands/risk_table.hpp"
#include "apps/output.hpp"
#include "apps/progress.hpp"
#include "apps/run_notes.hpp"
#include "io/output/write_risk.hpp"
#include "io/report/reports.hpp"
#include "io/risk/job.hpp"
#include "optmc/engine.hpp"

namespace optmc::apps {
namespace {

using io::Field;

// Takes the scenarios as they come: all of them for their file, and the first for the report.
class ScenarioTaker {
public:
    ScenarioTaker(const io::RiskJob& job, const std::optional<Output>& file, bool for_report)
        : job_(&job), file_(&file), most_kept_(for_report ? io::charted_paths : 0) {}

    void take(std::uint64_t first, std::span<const double> losses) {
        const auto kept = losses.first(std::min(losses.size(), most_kept_ - first_losses_.size()));
        first_losses_.insert(first_losses_.end(), kept.begin(), kept.end());
        if (*file_) {
            Output::Writer& writer = writer_ ? *writer_ : writer_.emplace(**file_);
            io::write_scenarios(*job_, first, losses, [&](auto text) { writer.write(text); });
        }
    }

    [[nodiscard]] std::span<const double> first_losses() const { return first_losses_; }

    void finish_file() {
        if (writer_) {
            writer_->finish();
        }
    }

private:
    const io::RiskJob* job_;
    const std::optional<Output>* file_;
    std::size_t most_kept_;
    std::optional<Output::Writer> writer_;
    std::vector<double> first_losses_;
};

void write_risk_result(const io::RiskOutcome& outcome, std::span<const std::string> warnings,
                       const Output& output, const Console& console) {
    output.stream([&](const io::Sink& sink) {
        if (output.format() == io::Format::json) {
            return io::write_json(outcome, warnings, sink);
        }
        if (output.format() == io::Format::csv) {
            return io::write_csv(outcome, warnings, sink);
        }
        sink(risk_table(outcome));
        if (output.is_file() || console.verbosity() == Verbosity::quiet) {
            write_diagnostics(outcome.book, warnings, sink);
        }
    });
}

ExitCode run_risk(const Invocation& invocation) {
    const io::Inputs& inputs = invocation.inputs;
    Console& console = invocation.console;
    Ranks& ranks = *invocation.ranks;
    Settings settings;
    all_or_none(ranks, [&] {
        settings = io::read_settings(inputs);
        validate(settings);
        io::check_risk_inputs(inputs);
    });
    const Output output{inputs, ranks};
    const auto scenario_file = Output::beside(Field::scenarios, inputs, ranks);
    const auto page = Output::beside(Field::report, inputs, ranks);

    io::Book book;  // which only rank 0 has
    io::RiskJob job;
    std::vector<std::string> warnings;
    invocation.on_first_rank([&] {
        warnings = read_and_tell(console, book, [&](io::Diagnostics& diagnostics) {
            book = io::book_for_risk(read_book_files(inputs, diagnostics), inputs);
            refuse_bad_rows(book, inputs);
            job = io::read_risk_job(book, inputs, diagnostics);
        });
    });
    io::share(ranks, job);

    ScenarioTaker scenarios{job, scenario_file, page.has_value()};
    if (scenario_file || page) {
        job.request.on_scenarios = [&](auto first, auto losses) { scenarios.take(first, losses); };
    }
    settings.on_progress = ProgressReporter{console};
    RiskResult result = Engine{invocation.ranks}.risk(job.entries, job.request, settings);
    result.run.startup_seconds += invocation.mpi_startup_seconds;
    report_run(result.run, settings, console);
    if (scenario_file && !result.complete) {
        result.warnings.emplace_back(
            "the file of scenarios is not written, as the run was stopped");
    }
    for (const std::string& warning : result.warnings) {
        console.warning(warnings.emplace_back(warning));
    }

    const io::RiskOutcome outcome{book, job, settings, result};
    invocation.on_first_rank([&] {
        write_risk_result(outcome, warnings, output, console);
        if (result.complete) {
            scenarios.finish_file();
        }
        if (page) {
            page->write_once(io::risk_report(inputs, outcome, scenarios.first_losses(), warnings));
        }
    });
    std::string partial = outcome.is_complete() ? "" : "yes";
    ranks.broadcast(partial);  // only rank 0 knows of skipped rows
    return exit_code_of(result.run, partial.empty());
}

}  // namespace

Command risk_command() {
    using enum io::Group;
    std::vector<Field> fields = io::fields_in(
        std::array{position, units, books, risk, report, simulation, hardware, long_runs, program});
    for (const Field for_prices :
         {Field::greeks, Field::antithetic, Field::control_variate, Field::target_error}) {
        std::erase(fields, for_prices);
    }
    return {
        .name = "risk",
        .summary = "VaR and expected shortfall of a whole book over a horizon",
        .description =
            "Moves every underlying of BOOK to the horizon, revalues each position there in closed "
            "form, and gives the exact quantiles and expected shortfalls of the book's loss, with "
            "what each position contributes. BOOK is read as by 'optmc batch'. The moves come from "
            "one of --factors, --history and --factor-vol, and --paths counts the scenarios.",
        .example =
            "optmc risk examples/book.csv --market examples/market.csv \\\n"
            "      --valuation-date 2027-01-15 --rate 4% --factors examples/factors.csv \\\n"
            "      --horizon-days 10 --confidence 97.5%,99%",
        .fields = fields,
        .operand = Field::book,
        .stops_gracefully = true,
        .run = run_risk,
    };
}

}  // namespace optmc::apps
