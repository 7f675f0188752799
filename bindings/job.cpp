// What the commands have in common.
#include "bindings/job.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>
#include <variant>

#include "bindings/output_file.hpp"

namespace optmc::bindings {
namespace {

// These are text even where every cell is empty.
ResultColumn empty_column(const std::string& header) {
    const bool text = header == "id" || header == "underlying" || header == "digest" ||
                      header == "warnings" || header == "error";
    return {.header = header, .type = text ? ResultColumn::Type::text : ResultColumn::Type::number};
}

void append_cell(ResultColumn& column, io::Cell cell) {
    using enum ResultColumn::Type;
    double& value = column.numbers.emplace_back(std::numeric_limits<double>::quiet_NaN());
    if (column.type == text) column.texts.emplace_back();
    if (auto* words = std::get_if<std::string>(&cell)) {
        column.type = text;
        column.texts.resize(column.numbers.size());
        column.texts.back() = std::move(*words);
    } else if (const auto* real = std::get_if<double>(&cell)) {
        value = *real;
    } else if (const auto* whole = std::get_if<std::uint64_t>(&cell)) {
        column.type = count;
        value = static_cast<double>(*whole);
    } else if (const auto* truth = std::get_if<bool>(&cell)) {
        column.type = flag;
        value = *truth ? 1 : 0;
    }
}

}  // namespace

Job::Job(const Request& request) : settings_(io::read_settings(request.inputs())) {
    validate(settings_);
    if (io::read_file_name(request.inputs(), io::Field::report)) {
        report_inputs_ = std::make_unique<io::Inputs>(request.inputs());
    }
}

void Job::run(Session& session, const OnProgress& on_progress) {
    settings_.on_progress = on_progress;
    session.in_turn(on_progress,
                    [&](Engine& engine) { simulate_and_report(engine, session.ranks()); });
    settings_.on_progress = nullptr;
}

void Job::simulate_and_report(Engine& engine, Ranks& ranks) {
    std::optional<OutputFile> page;
    all_or_none(ranks, [&] {
        if (!report_inputs_ || ranks.rank() != 0) return;
        page.emplace(io::Field::report, report_inputs_->text(io::Field::report).value());
    });
    const RunInfo info = simulate(engine, ranks);
    all_or_none(ranks, [&] {
        if (!page) return;
        page->write(report(*report_inputs_));
        page->finish();
    });
    if (info.ending != Ending::finished) {
        shortfall_ = fmt::format("stopped {}, so the result is partial",
                                 info.ending == Ending::time_limit ? "at the time limit" : "early");
    }
}

JsonDocument& Job::document() {
    return document_ ? *document_ : document_.emplace(json());
}

const std::vector<ResultColumn>& Job::columns() {
    if (!columns_.empty()) return columns_;
    std::vector<ResultColumn> columns;
    for_each_record([&](io::Record cells) {
        for (std::size_t i = 0; i < cells.size(); ++i) {
            if (i == columns.size()) columns.push_back(empty_column(cells[i].name));
            append_cell(columns[i], std::move(cells[i].cell));
        }
    });
    return columns_ = std::move(columns);
}

std::vector<std::string> Job::take_warnings() {
    std::vector<std::string> fresh;
    for (; warnings_taken_ < warnings_.size(); ++warnings_taken_) {
        fresh.push_back(without_flags(warnings_[warnings_taken_]));
    }
    return fresh;
}

std::unique_ptr<Job> read_job(Command command, const Request& request, Ranks& ranks) {
    std::unique_ptr<Job> job;
    std::string own;
    all_or_none(ranks, [&] {
        request.require_only_fields_of(command);
        switch (command) {
            case Command::price: job = read_price_job(request); break;
            case Command::batch: job = read_batch_job(request); break;
            case Command::risk: job = read_risk_job(request); break;
        }
        if (ranks.size() > 1) own = request.fingerprint(command);
    });
    std::string first = own;
    ranks.broadcast(first);
    all_or_none(ranks, [&] {
        if (own == first) return;
        throw InputError("", "this job is not rank 0's: only hardware settings may differ");
    });
    return job;
}

}  // namespace optmc::bindings
