// optmc batch: every position of a book.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "apps/command.hpp"
#include "apps/commands/batch_table.hpp"
#include "apps/figures.hpp"
#include "apps/layout.hpp"
#include "apps/output.hpp"
#include "apps/progress.hpp"
#include "apps/run_notes.hpp"
#include "io/books/read_book.hpp"
#include "io/books/write_batch.hpp"
#include "io/text.hpp"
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

io::Book read_files(const io::Inputs& inputs, io::Remarks& remarks) {
    const auto book_file = io::read_file_name(inputs, Field::book);
    const auto market_file = io::read_file_name(inputs, Field::market);
    if (!book_file) {
        throw InputError("", "no book given: name a CSV or JSON file, or - for standard input");
    }
    const std::array files{book_file, market_file, inputs.text(Field::config)};
    if (std::ranges::count(files, "-") > 1) {
        throw InputError("", "only one of the book, --market and --config can be standard input");
    }
    const io::BookOptions options = io::read_book_options(inputs, remarks.warnings);
    const io::Market market = market_file
                                  ? io::read_market(io::load_source(*market_file), options, remarks)
                                  : io::Market{};
    return io::read_book(io::load_source(*book_file), market, options, remarks);
}

void read_book(const io::Inputs& inputs, Console& console, Job& job) {
    const bool keep_going = inputs.get_or_default<bool>(Field::keep_going);
    io::Remarks remarks;
    const auto tell = [&] {
        std::ranges::for_each(remarks.notes, [&](const auto& note) { console.note(note); });
        std::ranges::for_each(remarks.warnings, [&](const auto& text) { console.warning(text); });
    };
    try {
        job.book = read_files(inputs, remarks);
    } catch (const InputError&) {
        tell();  // how the columns were read often explains the error
        throw;
    }
    tell();
    job.warnings = std::move(remarks.warnings);
    for (const io::RowError& error : job.book.errors) {
        console.error(io::describe(error, job.book.name));
    }
    if (!job.book.errors.empty() && !keep_going) {
        throw InputError("", fmt::format("{} has {}, so nothing is priced: --keep-going prices the "
                                         "rest",
                                         job.book.name, counted(job.book.bad_rows(), "bad row")));
    }
}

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

void write_result(const Job& job, const BatchResult& result, const Output& output,
                  Console& console) {
    const io::PricedBook priced{job.book, job.settings, result};
    const std::vector<std::string> about_positions = position_warnings(job.book, result);
    std::ranges::for_each(about_positions, [&](const auto& text) { console.warning(text); });
    output.stream([&](const io::Sink& sink) {
        if (output.format() == io::Format::json) {
            return io::write_json(priced, job.warnings, sink);
        }
        if (output.format() == io::Format::csv) {
            return io::write_csv(priced, sink);
        }
        write_batch_table(priced, sink);
        if (output.is_file() || console.verbosity() == Verbosity::quiet) {
            for (const io::RowError& error : job.book.errors) {
                sink(paragraph(io::printable(io::describe(error, job.book.name)), "Skipped: "));
            }
            for (const auto* warnings : {&job.warnings, &about_positions}) {
                for (const std::string& warning : *warnings) {
                    sink(paragraph(io::printable(warning), "Warning: "));
                }
            }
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
    invocation.on_first_rank([&] { read_book(invocation.inputs, console, job); });
    share(ranks, job.book.options);

    job.settings.on_progress = ProgressReporter{console};
    BatchResult result = Engine{invocation.ranks}.batch(job.book.options, job.settings);
    result.run.startup_seconds += invocation.mpi_startup_seconds;
    report_run(result.run, job.settings, console);
    for (const std::string& warning : result.warnings) {
        console.warning(job.warnings.emplace_back(warning));
    }

    invocation.on_first_rank([&] { write_result(job, result, output, console); });
    std::string partial = io::PricedBook{job.book, job.settings, result}.is_complete() ? "" : "yes";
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
            std::array{position, units, books, simulation, hardware, long_runs, program}),
        .operand = Field::book,
        .stops_gracefully = true,
        .run = run_batch,
    };
}

}  // namespace optmc::apps
