// The steps that all the commands have in common.
#include "commands/job.hpp"

#include <algorithm>
#include <utility>

#include "commands/output_checks.hpp"
#include "engine/run/exchange.hpp"
#include "io/books/audit.hpp"
#include "io/output/results.hpp"
#include "io/text/fault_group.hpp"

namespace optmc::commands {

void Job::read(const Request& request, Ranks& ranks) {
    all_or_none(ranks, [&] {
        settings_ = read_settings(request.inputs());
        validate(settings_);
        read_fields(request, ranks);
        if (ranks.rank() != 0) return;
        if (auto file = checked_output(io::Field::report, request, caller_)) {
            report_ = std::make_unique<Report>(Report{std::move(*file), request.inputs()});
        }
        sensitivity_file_ = checked_output(io::Field::sensitivities, request, caller_);
        refuse_shared_file(io::Field::checkpoint, request, caller_);
    });
    if (caller_ == Caller::library) return all_or_none(ranks, [&] { read_tables(request); });
    on_rank_0(ranks, [&] { read_tables(request); });
    share(ranks);
}

void Job::run(Engine& engine, Ranks& ranks, OnProgress on_progress, double startup_seconds) {
    settings_.on_progress = std::move(on_progress);
    if (settings_.time_limit && caller_ == Caller::program) {  // its limit counts the reading
        settings_.time_limit = std::max(*settings_.time_limit - since_made_.seconds(), 1e-9);
    }
    RunInfo& info = simulate(engine);
    settings_.on_progress = nullptr;
    info.startup_seconds += startup_seconds;
    run_info_ = &info;

    why_partial_ = what_is_missing();
    if (!why_partial_.empty() && info.ending != Ending::finished) {
        why_partial_ = info.ending == Ending::time_limit
                           ? "stopped at the time limit, so the result is partial"
                           : "stopped early, so the result is partial";
    }
    ranks.broadcast(why_partial_);  // the other ranks may not know of skipped rows
}

void Job::write_files(Ranks& ranks) {
    on_rank_0(ranks, [&] {
        finish_own_files();
        if (sensitivity_file_) {
            sensitivity_file_->stream([&](const io::Sink& sink) {
                io::write_csv(sensitivities(), run_info().threads, sink);
            });
        }
        if (report_) report_->file.write(report({report_->inputs, warning_texts(), spelling()}));
    });
}

std::span<const Diagnostic> Job::take_warnings() {
    return warnings().subspan(std::exchange(warnings_taken_, warnings().size()));
}

std::vector<std::string> Job::bad_row_texts() const {
    return io::bad_rows_by_kind(bad_rows(), spelling());
}

void Job::add_warnings(std::span<const Diagnostic> more) {
    diagnostics_.warnings.insert(diagnostics_.warnings.end(), more.begin(), more.end());
}

void Job::warn_of_unused_settings(std::span<const Valuation> valuations) {
    if (!std::ranges::all_of(valuations, io::has_figures)) return;
    if (settings_.method == PricingMethod::formula && !valuations.empty() &&
        std::ranges::count(valuations, PricingMethod::formula, &Valuation::method) == 0) {
        diagnostics_.warn(
            io::codes::unused, {.field = io::info(io::Field::method).name},
            io::message(
                "{} formula is used by no position: without a closed form, a position is simulated",
                io::mention(io::Field::method)));
    }
    if (io::any_early_exercise(valuations)) return;
    if (settings_.training_paths) io::warn_of_unused_flag(io::Field::training_paths, diagnostics_);
    if (settings_.upper_bound) io::warn_of_unused_flag(io::Field::upper_bound, diagnostics_);
}

}  // namespace optmc::commands
