// One run of a command, from its request to its result and its files. It prints nothing.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "commands/output_file.hpp"
#include "commands/request.hpp"
#include "engine/run/stopwatch.hpp"
#include "io/output/records.hpp"
#include "io/report/reports.hpp"
#include "optmc/engine.hpp"

namespace optmc::commands {

using OnProgress = std::function<bool(const Progress&)>;

// A caller takes three steps, each once: read, run and write_files. All three are collective, and
// they throw on every rank or on none. Between them the caller can show what has happened so far.
class Job {
public:
    explicit Job(Caller caller) : caller_(caller) {}
    Job(const Job&) = delete;
    Job& operator=(const Job&) = delete;
    virtual ~Job() = default;

    // Checks the settings and the output files, and reads the tables. Throws InputError. The
    // diagnostics and bad rows remain available then, as they often explain the error.
    void read(const Request& request, Ranks& ranks);

    // `startup_seconds` is the time that the caller spent starting MPI.
    void run(Engine& engine, Ranks& ranks, OnProgress on_progress, double startup_seconds = 0);

    // Rank 0 writes the sensitivities, the report, and any file of the command's own. Throws
    // RunError.
    void write_files(Ranks& ranks);

    [[nodiscard]] io::Spelling spelling() const {
        return caller_ == Caller::program ? io::Spelling::flags : io::Spelling::names;
    }

    // How the input was read.
    [[nodiscard]] std::span<const Diagnostic> notes() const { return diagnostics_.notes; }
    // The readers' warnings, then the engine's, and then one for each kind that positions have.
    [[nodiscard]] std::span<const Diagnostic> warnings() const { return diagnostics_.warnings; }
    [[nodiscard]] std::vector<std::string> warning_texts() const {
        return io::worded(warnings(), spelling());
    }
    // The warnings that have arisen since the last call.
    std::span<const Diagnostic> take_warnings();
    [[nodiscard]] virtual std::span<const Diagnostic> bad_rows() const { return {}; }
    // One for each kind of fault in the bad rows.
    [[nodiscard]] std::vector<std::string> bad_row_texts() const;
    [[nodiscard]] virtual std::span<const std::string> unread_columns() const { return {}; }
    // Those that a book names by their files.
    [[nodiscard]] virtual std::span<const Contract> contracts() const { return {}; }

    // Empty unless this rank writes a file of sensitivities that has a name.
    [[nodiscard]] std::string_view sensitivity_file_name() const {
        return sensitivity_file_ ? sensitivity_file_->name() : std::string_view{};
    }

    // The functions below need `run` to have returned. If only rank 0 read the tables, only it has
    // the whole result.

    [[nodiscard]] const Settings& settings() const { return settings_; }
    [[nodiscard]] const RunInfo& run_info() const { return *run_info_; }

    // Empty if the result is complete. Every rank has it.
    [[nodiscard]] const std::string& why_partial() const { return why_partial_; }

    // Writes the whole result, with the keys of its JSON.
    virtual void describe(io::TreeWriter& out) const = 0;

    // A row for each position, in the book's order. The table refers to this job.
    [[nodiscard]] virtual io::ResultTable positions() const = 0;
    [[nodiscard]] virtual io::ResultTable csv_table() const { return positions(); }

    // The lines of the file of sensitivities, if the settings ask for them. It refers to this job.
    [[nodiscard]] virtual io::ResultTable sensitivities() const { return {}; }

protected:
    [[nodiscard]] virtual Settings read_settings(const io::Inputs& inputs) const {
        return io::read_settings(inputs);
    }

    // `read` calls these three in order. Every rank reads the fields. In the program only rank 0
    // reads the tables, since other nodes may lack the files, and `share` then sends the other
    // ranks what the engine needs.
    virtual void read_fields(const Request& /*request*/, const Ranks& /*ranks*/) {}
    virtual void read_tables(const Request& /*request*/) {}
    virtual void share(Ranks& /*ranks*/) {}

    // Calls the engine, and returns the RunInfo within the job's result.
    virtual RunInfo& simulate(Engine& engine) = 0;

    // Empty if nothing is missing. `run` gives its own reason if the run was stopped.
    [[nodiscard]] virtual std::string what_is_missing() const = 0;

    // Only for a job that takes the field `report`.
    [[nodiscard]] virtual std::string report(const io::ReportContext& /*context*/) { return {}; }
    virtual void finish_own_files() {}

    // Adds the engine's warnings after the readers'.
    void add_warnings(std::span<const Diagnostic> more);

    // Warns of each setting of Group::exercise that none of these positions had a use for.
    void warn_of_unused_settings(std::span<const Valuation> valuations);

    Caller caller_;
    Settings settings_;
    io::Diagnostics diagnostics_;

private:
    struct Report {
        OutputFile file;
        io::Inputs inputs;
    };

    std::unique_ptr<Report> report_;              // on rank 0, if a report was asked for
    std::optional<OutputFile> sensitivity_file_;  // likewise
    const RunInfo* run_info_ = nullptr;
    Stopwatch since_made_;
    std::string why_partial_;
    std::size_t warnings_taken_ = 0;
};

}  // namespace optmc::commands
