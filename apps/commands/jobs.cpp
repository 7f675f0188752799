// optmc price, batch, risk, stress, implied and calibrate: runs a job of commands/, and shows it on
// the terminal.
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "apps/command.hpp"
#include "apps/commands/vol_screens.hpp"
#include "apps/layout.hpp"
#include "apps/output.hpp"
#include "apps/progress.hpp"
#include "apps/screens.hpp"
#include "apps/start_watch.hpp"
#include "commands/batch.hpp"
#include "commands/price.hpp"
#include "commands/risk.hpp"
#include "commands/stress.hpp"
#include "io/output/json_writer.hpp"
#include "io/text/fault_group.hpp"

namespace optmc::apps {
namespace {

void write_screen(commands::PriceJob& job, const io::Sink& sink) {
    sink(price_screen(job.priced(), job.charted_payoffs(), job.sensitivity_file_name()));
}

void write_screen(const commands::BatchJob& job, const io::Sink& sink) {
    write_batch_screen(job.priced(), job.sensitivity_file_name(), sink);
}

void write_screen(const commands::RiskJob& job, const io::Sink& sink) {
    sink(risk_screen(job.outcome()));
}

void write_screen(const commands::StressJob& job, const io::Sink& sink) {
    sink(stress_screen(job.outcome()));
}

void write_screen(const commands::ImpliedJob& job, const io::Sink& sink) {
    sink(implied_screen(job));
}

void write_screen(const commands::CalibrateJob& job, const io::Sink& sink) {
    sink(calibration_screen(job));
}

void show_new_warnings(commands::Job& job, Console& console) {
    for (const Diagnostic& warning : job.take_warnings()) {
        console.warning(io::worded(warning, job.spelling()));
    }
}

// The diagnostics are shown even if the reading fails, as they often explain the error.
void read_and_show(commands::Job& job, const Invocation& invocation) {
    const auto show = [&] {
        Console& console = invocation.console;
        for (const Diagnostic& note : job.notes()) console.note(io::worded(note, job.spelling()));
        show_new_warnings(job, console);
        for (const std::string& kind : job.bad_row_texts()) console.error(kind);
    };
    try {
        job.read(commands::Request{invocation.inputs}, *invocation.ranks);
    } catch (const InputError&) {
        show();
        throw;
    }
    show();
}

// These rows are found to be bad only while they are simulated.
void show_contract_faults(const commands::Job& job, Console& console) {
    std::vector<Diagnostic> faults;
    std::ranges::copy_if(job.bad_rows(), std::back_inserter(faults), [](const Diagnostic& fault) {
        return fault.code == commands::contract_fault_code;
    });
    for (const std::string& kind : io::bad_rows_by_kind(faults, job.spelling()))
        console.error(kind);
}

// True on a terminal, and under 2>&1.
bool table_joins_messages(const Invocation& invocation) {
    struct stat out {};
    struct stat error {};
    return invocation.inputs.text(io::Field::output).value_or("-") == "-" &&
           invocation.console.verbosity() != Verbosity::quiet &&
           ::fstat(STDOUT_FILENO, &out) == 0 && ::fstat(STDERR_FILENO, &error) == 0 &&
           out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

// A table that may be read apart from standard error repeats the diagnostics at its foot.
void write_diagnostics(const commands::Job& job, const io::Sink& sink) {
    if (const auto unread = job.unread_columns(); !unread.empty()) {
        sink(paragraph(io::quoted_list(unread), "Columns not read: "));
    }
    for (const std::string& kind : job.bad_row_texts()) sink(paragraph(kind, "Skipped: "));
    for (const std::string& warning : job.warning_texts()) sink(paragraph(warning, "Warning: "));
}

template <class JobType>
void write_result(JobType& job, const Invocation& invocation, const Output& output) {
    const RunInfo& run = job.run_info();
    const auto result = [&](const io::Sink& sink) {
        if (output.format() == io::Format::json) {
            io::JsonWriter json{sink, run.threads};
            job.describe(json);
        } else if (output.format() == io::Format::csv) {
            io::write_csv(job.csv_table(), run.threads, sink);
        } else {
            write_screen(job, sink);
            if (!table_joins_messages(invocation)) write_diagnostics(job, sink);
        }
    };
    invocation.on_first_rank([&] { output.stream(result); });
}

template <class JobType>
ExitCode run_job(const Invocation& invocation) {
    Console& console = invocation.console;
    Ranks& ranks = *invocation.ranks;
    const Output output{invocation.inputs, ranks};
    JobType job{commands::Caller::program};
    StartWatch watch{invocation, output};
    read_and_show(job, invocation);
    watch.note_input_read();

    Engine engine{invocation.ranks};
    ProgressReporter reporter{console};
    const auto on_progress = [&](const Progress& progress) {
        watch.end();
        return reporter(progress);
    };
    const std::size_t bad_rows_read = job.bad_rows().size();
    const auto simulate = [&] {
        job.run(engine, ranks, on_progress, invocation.mpi_startup_seconds);
    };
    std::optional<commands::OutputStream> stream;
    if constexpr (std::is_same_v<JobType, commands::BatchJob>) {
        if (output.format() != io::Format::table && job.can_stream()) {
            watch.end();
            stream.emplace(output.file());
            output.format() == io::Format::csv ? job.stream_csv(*stream, simulate)
                                               : job.stream_json(*stream, simulate);
            stream->finish();
        }
    }
    if (!stream) simulate();
    watch.end();
    const RunInfo& run = job.run_info();
    report_run(run, job.settings(), console);
    if (job.bad_rows().size() > bad_rows_read) show_contract_faults(job, console);
    show_new_warnings(job, console);

    if (!stream) write_result(job, invocation, output);
    if (const auto failure = stream ? stream->failure() : std::nullopt) throw RunError(*failure);
    job.write_files(ranks);

    // A script must not take a stopped run for resumable if it could not be saved.
    if (run.unsaved && run.ending != Ending::finished) return ExitCode::failed;
    return job.why_partial().empty() ? ExitCode::done : ExitCode::partial;
}

// For a job that simulates nothing, and so has no progress or hardware to tell of.
template <class JobType>
ExitCode run_formulas(const Invocation& invocation) {
    const Output output{invocation.inputs, *invocation.ranks};
    JobType job{commands::Caller::program};
    read_and_show(job, invocation);
    Engine engine;
    job.run(engine, *invocation.ranks, nullptr);
    if constexpr (std::is_same_v<JobType, commands::CalibrateJob>) {
        for (const commands::Calibration& one : job.calibrations()) {
            if (output.format() != io::Format::csv) break;  // the other formats have the errors
            invocation.console.note(fmt::format("{}: {}", one.underlying, one.errors()));
        }
    }
    show_new_warnings(job, invocation.console);
    write_result(job, invocation, output);
    return job.why_partial().empty() ? ExitCode::done : ExitCode::partial;
}

std::vector<io::Field> with_program_fields(std::vector<io::Field> fields) {
    const std::vector<io::Field> own = io::fields_in(std::array{io::Group::program});
    fields.insert(fields.end(), own.begin(), own.end());
    return fields;
}

}  // namespace

Command price_command() {
    return {
        .name = "price",
        .summary = "price one position, with the quantiles of its loss",
        .description =
            "Prices one option by Monte Carlo, and gives the exact quantiles and expected "
            "shortfalls of the position's loss. It needs --type, --spot, --strike, --rate, --vol, "
            "and one of --maturity, --days and --expiry. With --contract the payoff is a text, "
            "which "
            "takes its terms from --term, and needs --type and --strike only if it uses them. With "
            "--market a value comes from the row of --underlying, or of each of --underlyings, "
            "else from the flag. With --exercise american or bermudan the price is a lower bound, "
            "which --upper-bound pairs with an upper one; --method formula takes the closed form.",
        .example =
            "optmc price --type call --spot 100 --strike 100 --maturity 1 --rate 0.05 \\\n"
            "      --vol 0.2 --quantity -1 --paths 2e8",
        .fields = with_program_fields(commands::PriceJob::fields()),
        .stops_gracefully = true,
        .run = run_job<commands::PriceJob>,
    };
}

Command batch_command() {
    return {
        .name = "batch",
        .summary = "price every position of a book, with totals",
        .description =
            "Prices each position of BOOK, a CSV, JSON or JSON Lines file (- is standard input), "
            "exactly as 'optmc price' would alone. A value comes from the position's row, else "
            "from its underlying's row in the market file, else from the flag. Rows of type stock "
            "need only a spot and a quantity. A row's payoff may be a file that ends in .contract, "
            "named in a column contract, and its terms are then the columns of their names. "
            "--method formula values a listed book, European or American, without simulation.",
        .example =
            "optmc batch examples/book.csv --market examples/market.csv \\\n"
            "      --valuation-date 2027-01-15 --rate 4% --greeks",
        .fields = with_program_fields(commands::BatchJob::fields()),
        .operand = io::Field::book,
        .stops_gracefully = true,
        .run = run_job<commands::BatchJob>,
    };
}

Command risk_command() {
    return {
        .name = "risk",
        .summary = "VaR and expected shortfall of a whole book over a horizon",
        .description =
            "Moves every underlying of BOOK and its implied vols to the horizon, revalues each "
            "position "
            "there, and gives the exact quantiles and expected shortfalls of the book's loss, with "
            "what each position contributes. BOOK is read as by 'optmc batch'. The moves come from "
            "one of --factors, --history and --factor-vol, and --paths counts the scenarios. Vols "
            "move by factors such as ACME.vol, or by --vol-history. A position with no formula is "
            "revalued by a table, which is checked in the worst scenarios.",
        .example =
            "optmc risk examples/book.csv --market examples/market.csv \\\n"
            "      --valuation-date 2027-01-15 --rate 4% --factors examples/factors.csv \\\n"
            "      --horizon-days 10 --confidence 97.5%,99%",
        .fields = with_program_fields(commands::RiskJob::fields()),
        .narrowed = io::risk_method_info(),
        .operand = io::Field::book,
        .stops_gracefully = true,
        .run = run_job<commands::RiskJob>,
    };
}

Command stress_command() {
    return {
        .name = "stress",
        .summary = "the loss of a whole book today, under shocks to spots, vols and rates",
        .description =
            "Revalues each position of BOOK in full, at every combination of --spot-shocks, "
            "--vol-shocks and --rate-shocks, or in each named scenario of --shocks. BOOK is read "
            "as "
            "by 'optmc batch'. A position takes its formula if it has one, and else the same "
            "--paths "
            "in every scenario.",
        .example =
            "optmc stress examples/book.csv --market examples/market.csv \\\n"
            "      --valuation-date 2027-01-15 --rate 4% --spot-shocks -20%,0,20% \\\n"
            "      --vol-shocks -5%,0,10%",
        .fields = with_program_fields(commands::StressJob::fields()),
        .operand = io::Field::book,
        .run = run_job<commands::StressJob>,
    };
}

Command implied_command() {
    return {
        .name = "implied",
        .summary = "the implied vol of each option of a book, from its premium",
        .description =
            "Gives the vol at which each call or put of BOOK is worth its premium, or "
            "says "
            "why there is none. BOOK is read as by 'optmc batch', on the same curves and "
            "dividends, but it needs no vol. The premium is the price of one unit; if its column "
            "has another name, give --column premium=HEADER.",
        .example =
            "optmc implied examples/quotes.csv --spot 100 --rate 4% --dividend 1% \\\n"
            "      --valuation-date 2027-01-15",
        .fields = with_program_fields(commands::ImpliedJob::fields()),
        .operand = io::Field::book,
        .joins_ranks = false,
        .run = run_formulas<commands::ImpliedJob>,
    };
}

Command calibrate_command() {
    static constexpr std::array<std::string_view, 1> models{"heston"};
    return {
        .name = "calibrate",
        .summary = "fit Heston's model to quoted vols, and write a market file",
        .description =
            "Fits Heston's model to the --vols of each underlying, or of --underlying alone, and "
            "gives the errors in vol points. The forwards come from --market, --curves and "
            "--dividends, or from --spot, --rate and --dividend. As CSV the result is a market "
            "file, which 'optmc price' and 'optmc batch' take as --market.",
        .example =
            "optmc calibrate --model heston --vols examples/vols.csv --spot 100 --rate 4% \\\n"
            "      --dividend 1% --valuation-date 2027-01-15",
        .fields = with_program_fields(commands::CalibrateJob::fields()),
        .narrowed = io::FieldInfo{io::Field::model, "model", io::Group::position,
                                  domains::choice(models), models[0], "the model to fit"},
        .joins_ranks = false,
        .run = run_formulas<commands::CalibrateJob>,
    };
}

}  // namespace optmc::apps
