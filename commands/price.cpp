// price: one position, given by fields.
#include "commands/price.hpp"

#include <algorithm>
#include <array>

#include "commands/holding.hpp"
#include "engine/results/warnings.hpp"
#include "io/output/results.hpp"
#include "io/output/sensitivities.hpp"
#include "io/trades/share.hpp"

namespace optmc::commands {
namespace {

void add_id(std::vector<Diagnostic>& warnings, const std::string& id) {
    for (Diagnostic& warning : warnings) {
        warning.id = id;
        warning.message = io::with_id(warning.message, id);
    }
}

// Those of all its assets together. A model's own steps are taken as a usual number.
std::uint64_t rough_steps_of(const Trade& trade) {
    constexpr std::uint64_t usual_steps = 64;
    const bool takes_steps =
        trade.position.model == Model::heston || trade.position.model == Model::local_vol;
    const std::uint64_t dates =
        std::max<std::uint64_t>(trade.dates.size(), trade.position.steps.value_or(1));
    const std::uint64_t steps =
        std::max(dates * trade.substeps.value_or(1), takes_steps ? usual_steps : 1);
    return steps * std::max<std::uint64_t>(trade.underlyings.size(), 1);
}

void refuse_settings_of_exercise(const io::Holding& holding, const Settings& settings) {
    if (holding.may_end_early() || !(settings.training_paths || settings.upper_bound)) return;
    io::refuse(io::codes::unused,
               settings.training_paths ? io::Field::training_paths : io::Field::upper_bound,
               "would not be used: it goes only with american or bermudan exercise, or a contract "
               "that has exercise or redeem");
}

}  // namespace

std::vector<double> first_payoffs(const io::Holding& holding, const Settings& settings,
                                  std::uint64_t paths) {
    if (paths == 0) return {};
    constexpr std::uint64_t most_paths = io::charted_paths;
    constexpr std::uint64_t most_steps = 512 * most_paths;
    const std::uint64_t steps =
        holding.trade ? rough_steps_of(*holding.trade) : steps_of(holding.position);
    const std::uint64_t count =
        std::min({paths, most_paths, std::max<std::uint64_t>(most_steps / steps, 1)});
    return holding.trade ? Engine{}.trade_payoffs(*holding.trade, *holding.market, settings, count)
                         : Engine{}.payoffs(holding.position, settings, count);
}

std::vector<io::Field> PriceJob::fields() {
    using io::Group;
    return io::fields_in(std::array{Group::position, Group::trade, Group::market, Group::units,
                                    Group::report, Group::simulation, Group::exercise,
                                    Group::hardware, Group::long_runs});
}

void PriceJob::read_tables(const Request& request) {
    holding_ = read_holding(request, diagnostics_);
    refuse_settings_of_exercise(holding_, settings_);
    add_id(diagnostics_.warnings, holding_.id);
    trades_ = {holding_.as_trade()};
    trades_.front().id = holding_.id;
    market_ = holding_.market_data();
}

void PriceJob::share(Ranks& ranks) {
    io::share(ranks, trades_, market_);
}

RunInfo& PriceJob::simulate(Engine& engine) {
    result_ = engine.price_trade(trades_.front(), market_, settings_);
    if (holding_.trade) used_ = terms_used(*holding_.trade, MarketIndex{market_});
    io::name_sensitivities(result_, holding_.underlying, holding_.currency);
    optmc::add_warnings(result_, holding_.doubts());
    add_id(result_.diagnostics, holding_.id);
    add_warnings(result_.diagnostics);
    warn_of_unused_settings({static_cast<const Valuation*>(&result_), 1});
    result_.warnings = warning_texts();
    return result_.run;
}

std::string PriceJob::what_is_missing() const {
    return result_.complete ? "" : "the target error was not reached within the paths";
}

void PriceJob::describe(io::TreeWriter& out) const {
    out.object(io::TreeWriter::Layout::lines, [&] {
        io::write_valuation(out, result_, holding_.trade.get());
        io::write_input(out, holding_, settings_, used());
        io::write_cash_greeks(out, row());
        if (settings_.sensitivities) io::write_sensitivities(out, result_.sensitivities);
        io::write_run(out, result_.run);
    });
}

io::PositionRow PriceJob::row() const {
    return {.id = holding_.id,
            .underlying = holding_.underlying,
            .position = holding_.position,
            .valuation = result_,
            .days_a_year = io::days_a_year(holding_.dates),
            .trade = holding_.trade.get(),
            .used = used()};
}

io::ResultTable PriceJob::positions() const {
    const auto row_at = [this](std::size_t /*row*/) { return row(); };
    const bool is_trade = holding_.trade != nullptr;
    io::ResultTable table{1, io::position_columns(row_at, settings_, spelling(), is_trade)};
    io::add_market_columns(table, row_at, settings_, is_trade);
    io::add_method_columns(table, row_at, result_.exercise.has_value());
    return table;
}

// An empty id would be that of a book's totals.
io::ResultTable PriceJob::sensitivities() const {
    return io::sensitivity_lines(
        {{holding_.id.empty() ? "position" : holding_.id, &result_.sensitivities}});
}

const std::vector<double>& PriceJob::charted_payoffs() {
    if (charted_payoffs_.empty()) {
        charted_payoffs_ = first_payoffs(holding_, settings_, io::simulated_paths(result_));
    }
    return charted_payoffs_;
}

std::string PriceJob::report(const io::ReportContext& context) {
    return io::price_report(context, priced(), charted_payoffs());
}

}  // namespace optmc::commands
