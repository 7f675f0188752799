// optmc contracts: lists the built-in contracts, or prints one to copy and change.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "apps/command.hpp"
#include "apps/layout.hpp"
#include "apps/output.hpp"
#include "io/output/json_writer.hpp"
#include "io/output/records.hpp"
#include "io/text/text.hpp"
#include "optmc/contract.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

struct ListedContract {
    Payoff payoff;
    Contract contract;

    // The comment on its first line.
    [[nodiscard]] std::string summary() const {
        const std::string_view line = io::split(contract.text(), '\n').front();
        return line.starts_with('#') ? std::string{io::trim(line.substr(1))} : "";
    }

    [[nodiscard]] std::vector<std::string> terms(bool with_default) const {
        std::vector<std::string> found;
        if (contract.uses_type() && !with_default) found.emplace_back("type");
        for (const ContractTerm& term : contract.terms()) {
            const bool has_default = term.has_default || term.name == "weights";
            if (has_default == with_default) found.push_back(term.name);
        }
        if (contract.uses_extremes() && !with_default) found.emplace_back("monitoring");
        if (contract.uses_dates() && !with_default) found.emplace_back("dates");
        return found;
    }
};

std::vector<ListedContract> listed_contracts() {
    std::vector<ListedContract> listed;
    for (std::size_t i = 0; i < names<Payoff>.size(); ++i) {
        const auto payoff = static_cast<Payoff>(i);
        if (auto contract = built_in_contract(payoff)) listed.push_back({payoff, *contract});
    }
    std::stable_partition(listed.begin(), listed.end(),
                          [](const ListedContract& one) { return is_contract(one.payoff); });
    return listed;
}

ListedContract contract_named(std::span<const ListedContract> listed, const std::string& name) {
    std::vector<std::string_view> known;
    for (const ListedContract& one : listed) {
        if (io::same_name(name, known.emplace_back(name_of(one.payoff)))) return one;
    }
    const auto meant = io::closest(name, known);
    throw InputError("", fmt::format("{} is not a built-in contract: {}", io::in_quotes(name),
                                     meant ? fmt::format("did you mean {}?", *meant)
                                           : "use " + io::one_of(known)));
}

std::string contract_lines(const ListedContract& one) {
    constexpr std::size_t indent = 19;
    std::vector<std::string> terms = one.terms(false);
    for (const std::string& term : one.terms(true)) terms.push_back('[' + term + ']');
    std::string about =
        paragraph(one.summary(), fmt::format("  {:<{}}", name_of(one.payoff), indent - 2));
    if (terms.empty()) return about;
    return about +
           paragraph(fmt::to_string(fmt::join(terms, ", ")), std::string(indent, ' ') + "Terms: ");
}

std::string contracts_table(std::span<const ListedContract> listed) {
    std::string contracts = "Built-in contracts, for --payoff:\n";
    std::string payoffs = "\nThe other payoffs, written as contracts to start from:\n";
    for (const ListedContract& one : listed) {
        (is_contract(one.payoff) ? contracts : payoffs) += contract_lines(one);
    }
    return contracts + payoffs + '\n' +
           paragraph(
               "A term in brackets has a default, and --steps may stand in for dates. "
               "'optmc contracts NAME > mine.contract' makes a "
               "copy to change, and 'optmc price --contract mine.contract' prices it.");
}

std::string contracts_json(std::span<const ListedContract> listed) {
    return io::to_json([&](io::TreeWriter& out) {
        out.object(io::TreeWriter::Layout::lines, [&] {
            out.key("contracts").objects(listed.size(), [&](io::TreeWriter& item, std::size_t i) {
                item.field("name", name_of(listed[i].payoff));
                item.field("summary", listed[i].summary());
                item.field("required_terms", listed[i].terms(false));
                item.field("optional_terms", listed[i].terms(true));
                item.field("text", listed[i].contract.text());
            });
        });
    });
}

std::string contracts_csv(std::span<const ListedContract> listed) {
    std::vector<io::Record> records;
    for (const ListedContract& one : listed) {
        records.push_back({{"name", std::string{name_of(one.payoff)}},
                           {"summary", one.summary()},
                           {"required_terms", fmt::to_string(fmt::join(one.terms(false), ";"))},
                           {"optional_terms", fmt::to_string(fmt::join(one.terms(true), ";"))},
                           {"text", one.contract.text()}});
    }
    return io::to_csv(records);
}

ExitCode run_contracts(const Invocation& invocation) {
    const Output output{invocation.inputs, *invocation.ranks};
    std::vector<ListedContract> listed = listed_contracts();
    const auto name = invocation.inputs.text(io::Field::payoff);
    if (name) listed = {contract_named(listed, *name)};
    invocation.on_first_rank([&] {
        switch (output.format()) {
            case io::Format::json: return output.write(contracts_json(listed));
            case io::Format::csv: return output.write(contracts_csv(listed));
            case io::Format::table:
                return output.write(name ? listed[0].contract.text() : contracts_table(listed));
        }
    });
    return ExitCode::done;
}

}  // namespace

Command contracts_command() {
    return {
        .name = "contracts",
        .summary = "list the built-in contracts, or print one to copy and change",
        .description =
            "Lists the contracts that --payoff can name, each with its terms. Given a NAME, it "
            "prints that contract's text, which --contract can then read from a file.",
        .example = "optmc contracts autocallable > mine.contract",
        .fields = {io::Field::mpi, io::Field::format, io::Field::output},
        .operand = io::Field::payoff,
        .operand_usage = " [NAME]",
        .joins_ranks = false,
        .run = run_contracts,
    };
}

}  // namespace optmc::apps
