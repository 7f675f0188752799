#include "io/output/stress_outcome.hpp"

#include <algorithm>

#include "io/output/results.hpp"

namespace optmc::io {
namespace {

constexpr std::array<std::pair<const char*, double Shock::*>, 3> shock_members{
    {{"spot", &Shock::spot}, {"vol", &Shock::vol}, {"rate", &Shock::rate}}};

// The scenario's shock to every underlying that it does not name, if it has one.
std::optional<double> general_shock(const StressScenario& scenario, double Shock::*member) {
    const auto found = std::ranges::find(scenario.shocks, "", &Shock::underlying);
    return found == scenario.shocks.end() ? std::nullopt : std::optional{(*found).*member};
}

void write_stress_scenario(TreeWriter& out, const StressScenario& scenario,
                           const StressFigure& loss) {
    out.field("name", scenario.name);
    for (const auto& [key, member] : shock_members) out.field(key, general_shock(scenario, member));
    out.field("loss", loss.value);
    out.field("std_error", loss.std_error);
    out.key("shocks").objects(scenario.shocks.size(), [&](TreeWriter& item, std::size_t i) {
        const Shock& shock = scenario.shocks[i];
        item.field("underlying", shock.underlying.empty() ? "*" : shock.underlying);
        for (const auto& [key, member] : shock_members) item.field(key, shock.*member);
    });
}

void write_stress_groups(TreeWriter& out, const StressOutcome& outcome) {
    const std::vector<StressOutcome::Group> groups = outcome.by_group();
    out.key("groups").objects(groups.size(), [&](TreeWriter& item, std::size_t group) {
        outcome.groups.write_keys(item, groups[group].number);
        item.field("value", groups[group].value);
        item.key("scenarios")
            .objects(outcome.result.scenarios.size(), [&](TreeWriter& one, std::size_t k) {
                const auto [loss, std_error] = outcome.result.scenarios[k].group_losses[group];
                one.field("name", outcome.request.scenarios[k].name);
                one.field("loss", loss);
                one.field("std_error", std_error);
            });
    });
}

void write_stress_position(TreeWriter& out, const StressOutcome& outcome, std::size_t entry) {
    const StressResult& result = outcome.result;
    out.field("id", outcome.entries[entry].id);
    out.field("underlying", unless_empty(outcome.entries[entry].underlying));
    out.field("line", std::uint64_t{outcome.book.entries[outcome.rows[entry]].line});
    out.field("position_value", result.position_values[entry]);
    out.field("revaluation", name_of(result.revaluations[entry]));
    std::vector<double> losses;
    losses.reserve(result.scenarios.size());
    for (const StressLoss& scenario : result.scenarios)
        losses.push_back(scenario.position_losses[entry]);
    out.field("losses", losses);
    write_kept_cells(out, outcome.book, outcome.rows[entry]);
}

}  // namespace

std::vector<StressOutcome::Group> StressOutcome::by_group() const {
    std::vector<Group> found(result.scenarios[0].group_losses.size());
    for (std::size_t entry = 0; entry < request.groups.size(); ++entry) {
        Group& group = found[request.groups[entry]];
        group.number = groups.of(rows[entry]);
        group.value += result.position_values[entry];
    }
    return found;
}

std::size_t StressOutcome::worst() const {
    return std::ranges::max_element(result.scenarios, {},
                                    [](const StressLoss& one) { return one.loss.value; }) -
           result.scenarios.begin();
}

void write_stress(TreeWriter& out, const StressOutcome& outcome,
                  const std::vector<std::string>& warnings, Spelling spelling) {
    using enum TreeWriter::Layout;
    const StressResult& result = outcome.result;
    out.object(lines, [&] {
        out.field("value", result.value.value);
        out.field("std_error", result.value.std_error);
        out.field("paths", result.paths);
        out.field("complete", outcome.book.errors.empty());
        out.key("scenarios").objects(result.scenarios.size(), [&](TreeWriter& item, std::size_t k) {
            write_stress_scenario(item, outcome.request.scenarios[k], result.scenarios[k].loss);
        });
        out.key("positions")
            .objects(outcome.entries.size(), [&](TreeWriter& item, std::size_t entry) {
                write_stress_position(item, outcome, entry);
            });
        if (!outcome.book.kept.by.empty()) write_stress_groups(out, outcome);
        write_errors(out, outcome.book.errors, spelling);
        out.key("warnings").value(warnings, lines);
        out.key("input").object(lines, [&] {
            out.field("book", outcome.book.name);
            out.field("report_currency", unless_empty(outcome.book.report_currency));
            out.field("seed", outcome.settings.seed);
            out.field("generator", name_of(outcome.settings.generator));
        });
        write_run(out, result.run);
        write_unread_columns(out, outcome.book);
    });
}

ResultTable stress_by_scenario(const StressOutcome& outcome,
                               const std::vector<std::string>& warnings) {
    using enum ResultColumn::Type;
    const std::vector<StressScenario>& asked = outcome.request.scenarios;
    const std::vector<StressLoss>& found = outcome.result.scenarios;
    ResultTable table{asked.size(),
                      {{"name", text, [&asked](std::size_t k) -> Cell { return asked[k].name; }}}};
    for (const auto& [key, member] : shock_members) {
        table.columns.push_back({key, number, [&asked, which = member](std::size_t k) {
                                     return cell_of(general_shock(asked[k], which));
                                 }});
    }
    table.columns.push_back(
        {"loss", number, [&found](std::size_t k) -> Cell { return found[k].loss.value; }});
    table.columns.push_back(
        {"std_error", number, [&found](std::size_t k) -> Cell { return found[k].loss.std_error; }});
    table.add_lone_cell("value", number, outcome.result.value.value);
    table.add_lone_cell("complete", flag, outcome.book.errors.empty());
    table.add_lone_cell("warnings", text, list_cell(warnings));
    const std::vector<StressOutcome::Group> groups = outcome.by_group();
    for (std::size_t group = 0; group < groups.size(); ++group) {
        table.columns.push_back({"loss_" + outcome.groups.name(groups[group].number), number,
                                 [&found, group](std::size_t k) -> Cell {
                                     return found[k].group_losses[group].value;
                                 }});
    }
    return table;
}

}  // namespace optmc::io
