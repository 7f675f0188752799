// optmc price: one position, given by flags.
#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "apps/command.hpp"
#include "apps/commands/price_table.hpp"
#include "apps/layout.hpp"
#include "apps/output.hpp"
#include "apps/progress.hpp"
#include "apps/run_notes.hpp"
#include "io/output/results.hpp"
#include "io/report/reports.hpp"
#include "io/text/text.hpp"
#include "optmc/engine.hpp"

namespace optmc::apps {
namespace {

struct PriceJob {
    io::Holding holding;
    Settings settings;
    std::vector<std::string> warnings;  // about units
};

PriceJob read_job(const io::Inputs& inputs) {
    PriceJob job;
    io::Diagnostics diagnostics;
    job.holding = io::read_holding(inputs, diagnostics);
    job.warnings = io::worded(diagnostics.warnings, io::Spelling::flags);
    job.settings = io::read_settings(inputs);
    validate(job.holding.position);
    validate(job.settings);
    return job;
}

// The histogram takes 65,536 paths, or fewer of those so long that it would hold up the result.
std::vector<double> first_payoffs(Engine& engine, const PriceJob& job, const Result& result) {
    constexpr std::uint64_t most_paths = io::charted_paths;
    constexpr std::uint64_t most_steps = 512 * most_paths;
    const Position& position = job.holding.position;
    const std::uint64_t count =
        std::min({result.paths, most_paths, most_steps / steps_of(position)});
    return engine.payoffs(position, job.settings, count);
}

std::string table_of(const PriceJob& job, const Result& result, std::span<const double> payoffs,
                     bool with_warnings) {
    std::string table = price_table(job.holding, job.settings, result, payoffs);
    if (with_warnings) {
        for (const std::string& warning : result.warnings) {
            table += paragraph(io::printable(warning), "Warning: ");
        }
    }
    return table;
}

ExitCode run_price(const Invocation& invocation) {
    Console& console = invocation.console;
    PriceJob job;
    all_or_none(*invocation.ranks, [&] { job = read_job(invocation.inputs); });
    const Output output{invocation.inputs, *invocation.ranks};
    const auto page = Output::beside(io::Field::report, invocation.inputs, *invocation.ranks);
    for (const std::string& warning : job.warnings) {
        console.warning(warning);  // now, and not hours later
    }

    Engine engine{invocation.ranks};
    job.settings.on_progress = ProgressReporter{console};
    Result result = engine.price(job.holding.position, job.settings);
    result.run.startup_seconds += invocation.mpi_startup_seconds;

    report_run(result.run, job.settings, console);
    for (const std::string& warning : result.warnings) {
        console.warning(warning);
    }
    result.warnings.insert(result.warnings.begin(), job.warnings.begin(), job.warnings.end());

    invocation.on_first_rank([&] {
        const bool has_charts = page || output.format() == io::Format::table;
        const auto payoffs =
            has_charts ? first_payoffs(engine, job, result) : std::vector<double>{};
        if (output.format() == io::Format::json) {
            output.write(io::to_json(job.holding, job.settings, result));
        } else if (output.format() == io::Format::csv) {
            output.write(io::to_csv(std::array{io::to_record(job.holding, job.settings, result)}));
        } else {
            const bool warnings_unseen =
                output.is_file() || console.verbosity() == Verbosity::quiet;
            output.write(table_of(job, result, payoffs, warnings_unseen));
        }
        if (page) {
            page->write_once(
                io::price_report(invocation.inputs, job.holding, job.settings, result, payoffs));
        }
    });
    return exit_code_of(result.run, result.complete);
}

}  // namespace

Command price_command() {
    using enum io::Group;
    return {
        .name = "price",
        .summary = "price one position, with the quantiles of its loss",
        .description =
            "Prices one European option by Monte Carlo, and gives the exact quantiles and expected "
            "shortfalls of the position's loss. It needs --type, --spot, --strike, --rate, --vol, "
            "and one of --maturity, --days and --expiry.",
        .example =
            "optmc price --type call --spot 100 --strike 100 --maturity 1 --rate 0.05 \\\n"
            "      --vol 0.2 --quantity -1 --paths 2e8",
        .fields = io::fields_in(
            std::array{position, units, report, simulation, hardware, long_runs, program}),
        .stops_gracefully = true,
        .run = run_price,
    };
}

}  // namespace optmc::apps
