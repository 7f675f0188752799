#include "commands/stress.hpp"

#include <array>

#include "io/report/stress.hpp"

namespace optmc::commands {

std::vector<io::Field> StressJob::fields() {
    using io::Field;
    using io::Group;
    std::vector<Field> taken =
        io::fields_in(std::array{Group::position, Group::trade, Group::market, Group::units,
                                 Group::books, Group::stress, Group::report});
    std::erase(taken, Field::sensitivities);
    taken.insert(taken.end(), {Field::paths, Field::seed, Field::generator, Field::training_paths});
    std::ranges::copy(io::fields_in(std::array{Group::hardware}), std::back_inserter(taken));
    return taken;
}

void StressJob::read_fields(const Request& request, const Ranks& /*ranks*/) {
    grid_ = io::read_shock_grid(request.inputs());
}

void StressJob::read_tables(const Request& request) {
    book_ = io::book_for_revaluing(read_book(request), false);
    refuse_bad_rows(request);
    entries_ = io::entries_of(book_, diagnostics_);
    if (book_.market) request_.market = *book_.market;
    request_.groups = io::groups_of(book_);
    if (grid_) {
        request_.scenarios = grid_->scenarios();
        return;
    }
    std::optional<io::Table> table = request.table_in_memory(io::Field::shocks);
    if (!table) table = io::shocks_table(request.load_file(io::Field::shocks), diagnostics_);
    request_.scenarios =
        io::read_shocks(*table, io::underlyings_in(entries_).all, request.inputs(), diagnostics_);
}

void StressJob::share(Ranks& ranks) {
    io::share(ranks, entries_, request_.market);
    io::share_shocks(ranks, request_);
}

RunInfo& StressJob::simulate(Engine& engine) {
    result_ = engine.stress(entries_, request_, settings_);
    add_warnings(result_.diagnostics);
    result_.warnings = warning_texts();
    outcome_.emplace(io::StressOutcome{book_, entries_, request_, grid_, settings_, result_});
    return result_.run;
}

void StressJob::describe(io::TreeWriter& out) const {
    io::write_stress(out, outcome(), result_.warnings, spelling());
}

io::ResultTable StressJob::positions() const {
    return io::stress_by_scenario(outcome(), result_.warnings);
}

std::string StressJob::report(const io::ReportContext& context) {
    return io::stress_report(context, outcome());
}

}  // namespace optmc::commands
