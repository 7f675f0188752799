// optmc batch: every position of a book.
#include <fmt/format.h>

#include <array>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "apps/book_files.hpp"
#include "apps/command.hpp"
#include "apps/commands/batch_table.hpp"
#include "apps/figures.hpp"
#include "apps/output.hpp"
#include "apps/progress.hpp"
#include "apps/run_notes.hpp"
#include "io/output/write_batch.hpp"
#include "io/report/reports.hpp"
#include "io/text/text.hpp"
#include "optmc/engine.hpp"

namespace optmc::apps {
namespace {

using io::Field;

// Only rank 0 has all of this. The others have the settings and the book's options.
struct Job {
    Settings settings;
    io::Book book;
    std::vector<std::string> warnings;
};

// Collective. Other nodes may not have the files, and only rank 0 has standard input.
void share(Ranks& ranks, std::vector<Position>& positions) {
    static_assert(std::is_trivially_copyable_v<Position>);
    if (ranks.size() == 1) {
        return;
    }
    std::string bytes(reinterpret_cast<const char*>(positions.data()),
                      positions.size() * sizeof(Position));
    ranks.broadcast(bytes);
    positions.resize(bytes.size() / sizeof(Position));
    bytes.copy(reinterpret_cast<char*>(positions.data()), bytes.size());
}

// The first few. JSON and CSV have them all.
std::vector<std::string> position_warnings(const io::Book& book, const BatchResult& result) {
    constexpr std::size_t most_told = 20;
    std::vector<std::string> told;
    std::size_t count = 0;
    for (const io::Entry& entry : book.entries) {
        if (entry.kind != io::Entry::Kind::option) {
            continue;
        }
        for (const std::string& warning : result.positions[entry.index].warnings) {
            if (++count <= most_told) {
                told.push_back(fmt::format("{}, line {}: {}", book.name, entry.line, warning));
            }
        }
    }
    if (count > most_told) {
        told.push_back(fmt::format("{} about positions: --format csv or json shows them all",
                                   counted(count - most_told, "more warning")));
    }
    return told;
}

void write_result(const Job& job, const io::PricedBook& priced, const Output& output,
                  std::span<const std::string> all_warnings, const Console& console) {
    output.stream([&](const io::Sink& sink) {
        if (output.format() == io::Format::json) {
            return io::write_json(priced, job.warnings, sink);
        }
        if (output.format() == io::Format::csv) {
            return io::write_csv(priced, sink);
        }
        write_batch_table(priced, sink);
        if (output.is_file() || console.verbosity() == Verbosity::quiet) {
            write_diagnostics(job.book, all_warnings, sink);
        }
    });
}

ExitCode run_batch(const Invocation& invocation) {
    Console& console = invocation.console;
    Ranks& ranks = *invocation.ranks;
    Job job;
    all_or_none(ranks, [&] {
        job.settings = io::read_settings(invocation.inputs);
        validate(job.settings);
    });
    const Output output{invocation.inputs, ranks};
    const auto page = Output::beside(Field::report, invocation.inputs, ranks);
    invocation.on_first_rank([&] {
        job.warnings = read_and_tell(console, job.book, [&](io::Diagnostics& diagnostics) {
            job.book = read_book_files(invocation.inputs, diagnostics);
            refuse_bad_rows(job.book, invocation.inputs);
        });
    });
    share(ranks, job.book.options);

    job.settings.on_progress = ProgressReporter{console};
    BatchResult result = Engine{invocation.ranks}.batch(job.book.options, job.settings);
    result.run.startup_seconds += invocation.mpi_startup_seconds;
    report_run(result.run, job.settings, console);
    for (const std::string& warning : result.warnings) {
        console.warning(job.warnings.emplace_back(warning));
    }

    const io::PricedBook priced{job.book, job.settings, result};
    invocation.on_first_rank([&] {
        std::vector<std::string> all_warnings = job.warnings;
        for (const std::string& warning : position_warnings(job.book, result)) {
            console.warning(all_warnings.emplace_back(warning));
        }
        write_result(job, priced, output, all_warnings, console);
        if (page) {
            page->write_once(io::batch_report(invocation.inputs, priced, all_warnings));
        }
    });
    std::string partial = priced.is_complete() ? "" : "yes";
    ranks.broadcast(partial);  // only rank 0 knows of skipped rows
    return exit_code_of(result.run, partial.empty());
}

}  // namespace

Command batch_command() {
    using enum io::Group;
    return {
        .name = "batch",
        .summary = "price every position of a book, with totals",
        .description =
            "Prices each position of BOOK, a CSV, JSON or JSON Lines file (- is standard input), "
            "exactly as 'optmc price' would alone. A value comes from the position's row, else "
            "from "
            "its underlying's row in the market file, else from the flag. Rows of type stock need "
            "only a spot and a quantity.",
        .example =
            "optmc batch examples/book.csv --market examples/market.csv \\\n"
            "      --valuation-date 2027-01-15 --rate 4% --greeks",
        .fields = io::fields_in(
            std::array{position, units, books, report, simulation, hardware, long_runs, program}),
        .operand = Field::book,
        .stops_gracefully = true,
        .run = run_batch,
    };
}

}  // namespace optmc::apps
