// risk: the loss of a whole book over a horizon.
#include <fmt/format.h>

#include <algorithm>

#include "bindings/book_input.hpp"
#include "bindings/job.hpp"
#include "bindings/output_file.hpp"
#include "io/output/write_batch.hpp"
#include "io/output/write_risk.hpp"
#include "io/report/reports.hpp"
#include "io/text/numbers.hpp"

namespace optmc::bindings {
namespace {

class RiskJob final : public Job {
public:
    explicit RiskJob(const Request& request)
        : Job(request), scenarios_(io::read_file_name(request.inputs(), io::Field::scenarios)) {
        const auto factors = request.table_in_memory(io::Field::factors);
        const auto history = request.table_in_memory(io::Field::history);
        const io::MovesTables tables{factors ? &*factors : nullptr, history ? &*history : nullptr};
        io::check_risk_inputs(request.inputs(), tables);
        io::Diagnostics diagnostics;
        book_ = io::book_for_risk(read_requested_book(request, warnings_), request.inputs());
        refuse_bad_rows(request, book_);
        job_ = io::read_risk_job(book_, request.inputs(), diagnostics, tables);
        for (const Diagnostic& warning : diagnostics.warnings)
            warnings_.push_back(io::worded(warning, io::Spelling::names));
    }

private:
    RunInfo simulate(Engine& engine, Ranks& ranks) override {
        std::optional<OutputFile> file;
        all_or_none(ranks, [&] {
            if (scenarios_ && ranks.rank() == 0) file.emplace(io::Field::scenarios, *scenarios_);
        });
        if (scenarios_ || report_inputs_) {
            job_.request.on_scenarios = [&](std::uint64_t first, std::span<const double> losses) {
                const auto kept =
                    losses.first(std::min(losses.size(), io::charted_paths - first_losses_.size()));
                first_losses_.insert(first_losses_.end(), kept.begin(), kept.end());
                if (!file) return;
                io::write_scenarios(job_, first, losses, [&](auto text) { file->write(text); });
            };
        }
        result_ = engine.risk(job_.entries, job_.request, settings_);
        job_.request.on_scenarios = nullptr;
        all_or_none(ranks, [&] {
            if (file && result_.complete) file->finish();
        });
        if (scenarios_ && !result_.complete) {
            result_.warnings.emplace_back(
                "the file of scenarios is not written, as the run was stopped");
        }
        warnings_.insert(warnings_.end(), result_.warnings.begin(), result_.warnings.end());
        shortfall_ = skipped_rows(book_);
        return result_.run;
    }

    [[nodiscard]] io::RiskOutcome outcome() const { return {book_, job_, settings_, result_}; }

    [[nodiscard]] std::string json() const override {
        std::string text;
        io::write_json(outcome(), warnings_, [&](std::string_view piece) { text += piece; });
        return text;
    }

    [[nodiscard]] std::string report(const io::Inputs& inputs) const override {
        return io::risk_report(inputs, outcome(), first_losses_, warnings_);
    }

    void for_each_record(const std::function<void(io::Record)>& take) const override {
        for (std::size_t row = 0, entry = 0; row < book_.entries.size(); ++row) {
            const io::Entry& at = book_.entries[row];
            const bool is_bad = at.kind == io::Entry::Kind::bad;
            const io::RiskPart part = is_bad ? io::RiskPart{} : outcome().position(entry++);
            io::Record record;
            const auto cell = [&](std::string header) -> io::Cell& {
                record.emplace_back().name = std::move(header);
                return record.back().cell;
            };
            cell("id") = is_bad ? std::string{book_.id(row)} : part.name;
            cell("underlying") = book_.underlyings[at.underlying];
            if (io::Cell& value = cell("position_value"); !is_bad) value = part.value;
            for (std::size_t i = 0; i < settings_.confidence.size(); ++i) {
                const double percent = io::move_point(settings_.confidence[i], 2);
                io::Cell& contribution = cell(fmt::format("es_{}", percent));
                if (i < part.es.size()) contribution = part.es[i];
            }
            cell("error") = io::error_cell(book_.errors_of(at));
            take(std::move(record));
        }
    }

    std::optional<std::string> scenarios_;
    io::Book book_;
    io::RiskJob job_;
    RiskResult result_;
    std::vector<double> first_losses_;
};

}  // namespace

std::unique_ptr<Job> read_risk_job(const Request& request) {
    return std::make_unique<RiskJob>(request);
}

}  // namespace optmc::bindings
