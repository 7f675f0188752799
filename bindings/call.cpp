// What a call from C and a call from Python have in common.
#include "bindings/call.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "bindings/array_job.hpp"
#include "commands/batch.hpp"
#include "commands/calibrate.hpp"
#include "commands/implied.hpp"
#include "commands/market.hpp"
#include "commands/price.hpp"
#include "commands/risk.hpp"
#include "commands/stress.hpp"
#include "io/fields/trade_terms.hpp"
#include "io/output/find_path.hpp"
#include "io/text/text.hpp"

namespace optmc::bindings {
namespace {

using commands::Job;
using commands::Request;
using io::Field;

template <class JobType>
constexpr Command command_for(std::string_view name) {
    return {name, JobType::fields, []() -> std::unique_ptr<Job> {
                return std::make_unique<JobType>(commands::Caller::library);
            }};
}

constexpr std::array command_table{
    command_for<commands::PriceJob>("price"),     command_for<commands::BatchJob>("batch"),
    command_for<commands::RiskJob>("risk"),       command_for<commands::StressJob>("stress"),
    command_for<commands::ImpliedJob>("implied"), command_for<commands::CalibrateJob>("calibrate")};

// An InputError whose text has more lines than its diagnostic's message.
class ExplainedError final : public InputError {
public:
    ExplainedError(Diagnostic fault, std::string text)
        : InputError(std::move(fault)), text_(std::move(text)) {}

    [[nodiscard]] const char* what() const noexcept override { return text_.c_str(); }

private:
    std::string text_;
};

ExplainedError explained(const InputError& error, const Job& job) {
    Diagnostic fault = error.diagnostic();
    std::string text = error.what();
    if (const auto rows = job.bad_rows(); fault.code == commands::bad_rows_code && !rows.empty()) {
        fault.file = rows[0].file;
        fault.line = rows[0].line;
        fault.id = rows[0].id;
        text += ", and lists every error";
        for (const std::string& kind : job.bad_row_texts()) text += '\n' + kind;
    }
    for (const std::string& warning : job.warning_texts()) text += '\n' + warning;
    return {std::move(fault), std::move(text)};
}

// What a file holds, or what the tables in a market's folder do.
std::string contents_of(const Request& request, Field field) {
    std::string bytes;
    if (field == Field::market) {
        for (const std::string& path : commands::market_folder_files(request)) {
            bytes += io::load_source(path).bytes;
        }
    }
    return bytes.empty() ? request.load_file(field).bytes : bytes;
}

// Ranks that have the same job get the same text, whatever their hardware and their tables' paths.
std::string fingerprint(const Command& command, const Request& request, const Arrays& arrays,
                        const Job& job) {
    std::size_t hash = 0;
    const auto add_hash = [&](std::size_t part) { hash = 31 * hash + part; };
    const auto add = [&](std::string_view text) { add_hash(std::hash<std::string_view>{}(text)); };
    const auto add_column = [&](const io::InputColumn& column) {
        add(column.header());
        for (std::size_t row = 0; row < column.rows(); ++row) {
            const auto number = column.number(row);
            number ? add_hash(std::hash<double>{}(*number)) : add(column.cell(row).text);
        }
    };
    add(command.name);
    for (const FieldArray& array : arrays.fields) add_column(array.cells);
    for (const Contract& contract : job.contracts()) add(contract.text());
    for (const Field field : command.fields()) {
        const auto text = request.inputs().text(field);
        if (!text || io::info(field).group == io::Group::hardware) continue;
        add(io::info(field).name);
        const auto columns = request.columns(field);
        const bool is_file = field == Field::contract
                                 ? text->find('\n') == std::string::npos
                                 : commands::is_table(field) && columns.empty();
        add(is_file ? contents_of(request, field) : *text);
        for (const io::InputColumn& column : columns) add_column(column);
    }
    return fmt::to_string(hash);
}

void require_same_job(const Command& command, const Request& request, const Arrays& arrays,
                      const Job& job, Ranks& ranks) {
    if (ranks.size() == 1) return;
    std::string own;
    all_or_none(ranks, [&] { own = fingerprint(command, request, arrays, job); });
    std::string first = own;
    ranks.broadcast(first);
    all_or_none(ranks, [&] {
        if (own == first) return;
        throw io::input_error(io::codes::conflict, {},
                              "this job is not rank 0's: only hardware settings may differ");
    });
}

void read_into(Job& job, const Command& command, const Request& request, const Arrays& arrays,
               Ranks& ranks) {
    all_or_none(ranks,
                [&] { refuse_other_fields(command.name, command.fields(), request.inputs()); });
    try {
        job.read(request, ranks);
    } catch (const InputError& error) {
        throw explained(error, job);
    }
    require_same_job(command, request, arrays, job, ranks);
}

}  // namespace

std::span<const Command> all_commands() {
    return command_table;
}

const Command& command_named(std::string_view name) {
    const auto* const found = std::ranges::find(command_table, name, &Command::name);
    if (found != command_table.end()) return *found;
    throw io::input_error("unknown-name", {}, io::in_quotes(name) + " is not a command");
}

Field field_named(std::string_view name) {
    for (std::size_t index = 0; index < io::field_count; ++index) {
        if (const auto field = static_cast<Field>(index); io::info(field).name == name)
            return field;
    }
    std::vector<Field> known;
    for (const Command& command : command_table) {
        std::ranges::copy(command.fields(), std::back_inserter(known));
    }
    const auto meant = io::closest_field(name, known);
    throw io::input_error(
        "unknown-name", {},
        fmt::format("{} is not a field{}", io::in_quotes(name),
                    meant ? fmt::format(": did you mean {}?", io::info(*meant).name) : ""));
}

void set_term(Request& request, std::string_view name, const std::optional<std::string>& value) {
    const std::string line = fmt::format("{}={}", name, value.value_or(""));
    if (name.find('=') != std::string_view::npos || line.find('\n') != std::string::npos) {
        io::refuse_value(Field::term, line);
    }
    const std::string before = request.inputs().text(Field::term).value_or("");
    std::vector<std::string_view> lines = io::split(before, '\n');
    std::erase_if(
        lines, [&](std::string_view old) { return old.empty() || io::split(old, '=')[0] == name; });
    if (value) lines.push_back(line);
    request.set_text(Field::term, lines.empty()
                                      ? std::nullopt
                                      : std::optional{fmt::to_string(fmt::join(lines, "\n"))});
}

void set_named(Request& request, std::string_view name, std::optional<std::string> text) {
    if (std::ranges::count(io::built_in_terms(), name) > 0) return set_term(request, name, text);
    request.set_text(field_named(name), std::move(text));
}

void refuse_other_fields(std::string_view call, std::span<const Field> taken,
                         const io::Inputs& inputs) {
    for (const Field field : commands::all_fields()) {
        if (inputs.has(field) && std::ranges::count(taken, field) == 0) {
            throw io::input_error(io::codes::unused, {.field = io::info(field).name},
                                  fmt::format("{} does not take it", call));
        }
    }
}

std::unique_ptr<Job> read_job(const Command& command, const Request& request, Ranks& ranks) {
    std::unique_ptr<Job> job = command.new_job();
    read_into(*job, command, request, {}, ranks);
    return job;
}

std::unique_ptr<Job> read_array_job(const Request& request, Arrays arrays, Ranks& ranks) {
    auto job = std::make_unique<ArrayJob>(std::move(arrays));
    read_into(*job, command_named("price"), request, job->arrays(), ranks);
    return job;
}

void run_job(Job& job, Session& session, const commands::OnProgress& on_progress) {
    session.in_turn(on_progress, [&](Engine& engine) {
        job.run(engine, session.ranks(), on_progress);
        job.write_files(session.ranks());
    });
}

bool find_in_result(const Job& job, std::string_view path, io::TreeWriter& target) {
    return io::find_path([&](io::TreeWriter& out) { job.describe(out); }, path, target);
}

}  // namespace optmc::bindings
