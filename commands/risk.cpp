// risk: the loss of a whole book over a horizon.
#include "commands/risk.hpp"

#include <algorithm>
#include <array>

#include "commands/output_checks.hpp"

namespace optmc::commands {

using io::Field;

std::vector<Field> RiskJob::fields() {
    using io::Group;
    std::vector<Field> taken = io::fields_in(std::array{
        Group::position, Group::trade, Group::market, Group::units, Group::books, Group::risk,
        Group::report, Group::simulation, Group::hardware, Group::long_runs});
    for (const Field only_for_prices : {Field::greeks, Field::antithetic, Field::control_variate,
                                        Field::target_error, Field::sensitivities}) {
        std::erase(taken, only_for_prices);
    }
    taken.insert(std::ranges::find(taken, Field::factor_vol), Field::method);
    return taken;
}

// Its `method` is not the one of Settings.
Settings RiskJob::read_settings(const io::Inputs& inputs) const {
    io::Inputs others = inputs;
    others.replace(Field::method, std::nullopt);
    return io::read_settings(others);
}

void RiskJob::read_fields(const Request& request, const Ranks& ranks) {
    io::check_risk_inputs(request.inputs());
    const std::optional<bool> keeps_losses =
        io::switch_for_file(request.inputs(), Field::scenarios);
    if (keeps_losses == true) losses_.emplace();
    asks_for_file_ = request.inputs().has(Field::scenarios) && !keeps_losses;
    asks_for_losses_ = asks_for_file_ || losses_ || request.inputs().has(Field::report);
    if (ranks.rank() == 0) scenario_file_ = checked_output(Field::scenarios, request, caller_);
}

void RiskJob::read_tables(const Request& request) {
    book_ = io::book_for_revaluing(read_book(request), true);
    refuse_bad_rows(request);
    const auto factors = request.table_in_memory(Field::factors);
    const auto history = request.table_in_memory(Field::history);
    const auto vols = request.table_in_memory(Field::vol_history);
    job_ = io::read_risk_job(
        book_, request.inputs(), diagnostics_,
        {factors ? &*factors : nullptr, history ? &*history : nullptr, vols ? &*vols : nullptr});
}

void RiskJob::share(Ranks& ranks) {
    io::share(ranks, job_);
}

RunInfo& RiskJob::simulate(Engine& engine) {
    if (asks_for_losses_)
        job_.request.on_scenarios = std::bind_front(&RiskJob::take_scenarios, this);
    result_ = engine.risk(job_.entries, job_.request, settings_);
    add_warnings(result_.diagnostics);
    if (!result_.complete) losses_.reset();
    if (asks_for_file_ && !result_.complete) {
        scenario_writer_.reset();
        diagnostics_.warn("not-written", {.field = io::info(Field::scenarios).name},
                          "the file of scenarios is not written, as the run was stopped");
    }
    result_.warnings = warning_texts();
    outcome_.emplace(book_, job_, settings_, result_);
    return result_.run;
}

// A failed write is reported by finish_own_files, so that the run can end and give its result.
void RiskJob::take_scenarios(std::uint64_t first, std::span<const double> losses) {
    const auto kept =
        losses.first(std::min(losses.size(), io::charted_paths - charted_losses_.size()));
    charted_losses_.insert(charted_losses_.end(), kept.begin(), kept.end());
    if (losses_) losses_->insert(losses_->end(), losses.begin(), losses.end());
    if (!scenario_file_) return;
    if (!scenario_writer_) scenario_writer_.emplace(*scenario_file_);
    io::write_scenarios(job_, first, losses, [&](auto text) { scenario_writer_->write(text); });
}

void RiskJob::finish_own_files() {
    if (!scenario_writer_) return;
    const std::error_code error = scenario_writer_->finish();
    scenario_writer_.reset();
    if (error) throw RunError(scenario_file_->describe_failure(error));
}

std::string RiskJob::what_is_missing() const {
    return result_.complete ? skipped_rows() : "the run was stopped";
}

void RiskJob::describe(io::TreeWriter& out) const {
    io::write_risk(out, outcome(), result_.warnings, spelling(), losses_);
}

io::ResultTable RiskJob::positions() const {
    return io::risk_by_position(outcome(), spelling());
}

io::ResultTable RiskJob::csv_table() const {
    return io::risk_by_part(outcome(), result_.warnings, spelling());
}

std::string RiskJob::report(const io::ReportContext& context) {
    return io::risk_report(context, outcome(), charted_losses_);
}

}  // namespace optmc::commands
