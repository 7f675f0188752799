// price: one position, given by fields.
#include "commands/price.hpp"

#include <algorithm>
#include <array>

#include "io/output/results.hpp"

namespace optmc::commands {
namespace {

void add_id(std::vector<Diagnostic>& warnings, const std::string& id) {
    for (Diagnostic& warning : warnings) {
        warning.id = id;
        warning.message = io::with_id(warning.message, id);
    }
}

}  // namespace

std::vector<double> first_payoffs(const Position& position, const Settings& settings,
                                  std::uint64_t paths) {
    constexpr std::uint64_t most_paths = io::charted_paths;
    constexpr std::uint64_t most_steps = 512 * most_paths;
    return Engine{}.payoffs(position, settings,
                            std::min({paths, most_paths, most_steps / steps_of(position)}));
}

std::vector<io::Field> PriceJob::fields() {
    using io::Group;
    return io::fields_in(std::array{Group::position, Group::trade, Group::market, Group::units,
                                    Group::report, Group::simulation, Group::hardware,
                                    Group::long_runs});
}

void PriceJob::read_fields(const Request& request, const Ranks& /*ranks*/) {
    holding_ = io::read_holding(request.inputs(), diagnostics_);
    validate(holding_.position);
    add_id(diagnostics_.warnings, holding_.id);
}

RunInfo& PriceJob::simulate(Engine& engine) {
    result_ = engine.price(holding_.position, settings_);
    add_id(result_.diagnostics, holding_.id);
    add_warnings(result_.diagnostics);
    result_.warnings = warning_texts();
    return result_.run;
}

std::string PriceJob::what_is_missing() const {
    return result_.complete ? "" : "the target error was not reached within the paths";
}

void PriceJob::describe(io::TreeWriter& out) const {
    out.object(io::TreeWriter::Layout::lines, [&] {
        io::write_valuation(out, result_);
        io::write_input(out, holding_, settings_);
        io::write_run(out, result_.run);
    });
}

io::ResultTable PriceJob::positions() const {
    const auto row_at = [this](std::size_t /*row*/) {
        return io::PositionRow{holding_.id, holding_.underlying, holding_.position, result_,
                               io::days_a_year(holding_.dates)};
    };
    return {1, io::position_columns(row_at, settings_, spelling())};
}

const std::vector<double>& PriceJob::charted_payoffs() {
    if (charted_payoffs_.empty()) {
        charted_payoffs_ = first_payoffs(holding_.position, settings_, result_.paths);
    }
    return charted_payoffs_;
}

std::string PriceJob::report(const io::ReportContext& context) {
    return io::price_report(context, priced(), charted_payoffs());
}

}  // namespace optmc::commands
