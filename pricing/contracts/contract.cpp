#include "optmc/contract.hpp"

#include <algorithm>
#include <utility>

#include "pricing/contracts/analysis.hpp"
#include "pricing/contracts/checker.hpp"
#include "pricing/contracts/parser.hpp"
#include "pricing/float_mode.hpp"

namespace optmc {

using contracts::Role;

namespace {

std::shared_ptr<const Script> script_of(contracts::Source source, contracts::Stage of_initial) {
    const DefaultFloatMode float_mode;  // in which its numbers are rounded
    Script script = contracts::parse(std::move(source));
    contracts::check(script);
    contracts::analyse(script, of_initial);
    for (const contracts::Symbol& symbol : script.symbols) {
        if (symbol.role != Role::term && symbol.role != Role::schedule) continue;
        script.terms.push_back({.name = symbol.name,
                                .is_schedule = symbol.role == Role::schedule,
                                .has_default = symbol.expression != contracts::absent});
    }
    return std::make_shared<const Script>(std::move(script));
}

}  // namespace

Contract::Contract(std::string text, std::string name)
    : script_(
          script_of({.name = std::move(name), .text = std::move(text)}, contracts::Stage::fixed)) {}

Contract Contract::starting_later() const {
    Contract later = *this;
    later.script_ = script_of(script_->source, contracts::Stage::path);
    return later;
}

const std::string& Contract::text() const {
    return script_->source.text;
}

const std::string& Contract::name() const {
    return script_->source.name;
}

const std::vector<ContractTerm>& Contract::terms() const {
    return script_->terms;
}

bool Contract::uses_type() const {
    return script_->reads(Role::sign);
}

bool Contract::uses_dates() const {
    return std::ranges::count(script_->blocks, "dates", &contracts::Block::schedule) > 0;
}

bool Contract::uses_extremes() const {
    return script_->reads(Role::low) || script_->reads(Role::high);
}

bool Contract::uses_exercise() const {
    return std::ranges::any_of(script_->blocks, [](const contracts::Block& block) {
        return block.exercises + block.redeems > 0;
    });
}

}  // namespace optmc
