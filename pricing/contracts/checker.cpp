#include "pricing/contracts/checker.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <map>
#include <set>
#include <utility>

#include "pricing/contracts/limits.hpp"
#include "pricing/text/display.hpp"

namespace optmc::contracts {
namespace {

using NameSet = std::set<std::string, std::less<>>;

// The fields of a trade that a contract may read without declaring them.
constexpr std::array<std::string_view, 3> undeclared_terms{"strike", "barrier", "weights"};

void collect_targets(const std::vector<Statement>& statements, NameSet& names) {
    for (const Statement& statement : statements) {
        if (statement.action == Action::assign) names.insert(statement.name);
        collect_targets(statement.then, names);
        collect_targets(statement.otherwise, names);
    }
}

std::string_view noun_of(Role role) {
    if (role == Role::term) return "a term";
    if (role == Role::schedule) return "a schedule";
    return role == Role::state ? "a state" : "a built-in name";
}

std::string suggestion(std::string_view name, const std::vector<std::string_view>& candidates,
                       std::string_view otherwise) {
    const auto meant = closest(name, candidates);
    return meant ? fmt::format("did you mean {}?", *meant) : std::string{otherwise};
}

class Checker {
public:
    explicit Checker(Script& script) : script_(script) {}

    void run() {
        for (const Block& block : script_.blocks) collect_targets(block.statements, targets_);
        for (Symbol& symbol : std::exchange(script_.symbols, {})) declare(std::move(symbol));
        const int declared = static_cast<int>(script_.symbols.size());
        for (int symbol = 0; symbol < declared; ++symbol) check_first_value(symbol);
        for (Block& block : script_.blocks) check_block(block);
        for (const Symbol& symbol : script_.symbols) check_use(symbol);
        if (std::ranges::none_of(script_.blocks, &Block::pays)) {
            refuse(script_.blocks.empty() ? 0 : script_.blocks.back().place, "missing",
                   "the contract never pays: it needs 'pay' in a block such as 'on expiry:'");
        }
    }

private:
    using Symbols = std::bitset<built_in_names.size() + most_names>;

    [[noreturn]] void refuse(Place place, std::string_view code, std::string_view problem) const {
        script_.source.refuse(place, code, problem);
    }

    int declare(Symbol symbol) {
        const int number = static_cast<int>(script_.symbols.size());
        if (script_.symbols.size() == set_.size()) {
            refuse(symbol.place, "over-limit",
                   fmt::format("a contract may have {} names", most_names));
        }
        const auto [found, is_new] = visible_.try_emplace(symbol.name, number);
        if (!is_new) {
            refuse(symbol.place, "repeated",
                   fmt::format("'{}' is already {}: choose another name", symbol.name,
                               noun_of(script_.symbols[found->second].role)));
        }
        set_[number] = symbol.role < Role::state;
        script_.symbols.push_back(std::move(symbol));
        return number;
    }

    [[nodiscard]] std::vector<std::string_view> names_with(Role role) const {
        std::vector<std::string_view> names;
        for (const Symbol& symbol : script_.symbols) {
            if (symbol.role == role) names.emplace_back(symbol.name);
        }
        return names;
    }

    void check_first_value(int symbol) {
        const int expression = script_.symbols[symbol].expression;
        if (expression == absent) return;
        in_default_ = script_.symbols[symbol].role == Role::term;
        if (in_default_) require_number(expression);
        const bool is_condition = check_expression(expression);
        script_.symbols[symbol].is_condition = is_condition;
        set_[symbol] = true;
        in_default_ = false;
    }

    void check_block(Block& block) {
        std::vector<std::string_view> schedules = names_with(Role::schedule);
        schedules.insert(schedules.end(), {"dates", "expiry"});
        if (std::ranges::find(schedules, block.schedule) == schedules.end()) {
            const std::string advice =
                fmt::format("use dates or expiry, or declare 'schedule {}'", block.schedule);
            refuse(block.place, "unknown-name",
                   fmt::format("there are no dates called '{}': {}", block.schedule,
                               suggestion(block.schedule, schedules, advice)));
        }
        block_ = &block;
        std::set<int> assigned;
        check_statements(block.statements, assigned);
        block.assigned.assign(assigned.begin(), assigned.end());
        std::erase_if(visible_, [&](const auto& entry) {
            return script_.symbols[entry.second].role == Role::local;
        });
    }

    // Returns whether some path gets past the statements, and adds to what they assign. Lines
    // after `stop` never run, but are checked all the same.
    bool check_statements(std::vector<Statement>& statements, std::set<int>& assigned) {
        bool goes_on = true;
        for (Statement& statement : statements) {
            switch (statement.action) {
                case Action::assign: assigned.insert(check_assignment(statement)); break;
                case Action::pay:
                    require_number(statement.expression);
                    block_->pays = true;
                    break;
                case Action::exercise:
                case Action::redeem:
                    require_number(statement.expression);
                    block_->pays = block_->stops = true;
                    ++(statement.action == Action::exercise ? block_->exercises : block_->redeems);
                    break;
                case Action::stop:
                    goes_on = false;
                    block_->stops = true;
                    break;
                case Action::branch:
                    goes_on = check_branch(statement) && goes_on;
                    assigned.insert(statement.assigned.begin(), statement.assigned.end());
            }
        }
        return goes_on;
    }

    bool check_branch(Statement& branch) {
        require_condition(branch.expression);
        std::set<int> assigned;
        const Symbols before = set_;
        const bool then_goes_on = check_statements(branch.then, assigned);
        const Symbols after_then = std::exchange(set_, before);
        const bool otherwise_goes_on = check_statements(branch.otherwise, assigned);
        if (then_goes_on) set_ = otherwise_goes_on ? set_ & after_then : after_then;
        branch.assigned.assign(assigned.begin(), assigned.end());
        return then_goes_on || otherwise_goes_on;
    }

    void count_use(Symbol& symbol) const {
        if (block_ != nullptr && block_->schedule != "expiry") ++symbol.uses_before_expiry;
    }

    int check_assignment(Statement& statement) {
        const bool is_condition = check_expression(statement.expression);
        if (!visible_.contains(statement.name)) {
            declare(
                {.name = statement.name, .place = statement.place, .is_condition = is_condition});
        }
        statement.symbol = visible_.at(statement.name);
        Symbol& symbol = script_.symbols[statement.symbol];
        count_use(symbol);
        if (symbol.role < Role::state) {
            refuse(statement.place, "not-allowed",
                   fmt::format("'{}' is {}, and cannot be set: choose another name", symbol.name,
                               noun_of(symbol.role)));
        }
        if (symbol.is_condition != is_condition) {
            refuse(statement.place, "conflict",
                   fmt::format("'{}' holds {}", symbol.name,
                               is_condition ? "a number, and cannot be set to a condition: write "
                                              "1 if CONDITION else 0"
                                            : "a condition, and cannot be set to a number"));
        }
        set_[statement.symbol] = true;
        return statement.symbol;
    }

    void require_number(int expression) {
        if (!check_expression(expression)) return;
        refuse(script_.expressions[expression].place, "not-allowed",
               "this is a condition, where a number is needed: write 1 if CONDITION else 0");
    }

    void require_condition(int expression) {
        if (check_expression(expression)) return;
        refuse(script_.expressions[expression].place, "not-allowed",
               "this is a number, where a condition is needed: compare it, as in x > 0");
    }

    // Returns whether it is a condition.
    bool check_expression(int index) {
        Expression& expression = script_.expressions[index];
        const Kind kind = expression.kind;
        const bool is_logic = kind == Kind::both || kind == Kind::either || kind == Kind::invert;
        for (const int operand : expression.operands) {
            if (is_logic || (kind == Kind::choose && operand == expression.operands[0])) {
                require_condition(operand);
            } else {
                require_number(operand);
            }
        }
        expression.is_condition =
            kind == Kind::name ? read(expression).is_condition : is_logic || kind == Kind::compare;
        return expression.is_condition;
    }

    const Symbol& read(Expression& use) {
        const auto refuse_name = [&](std::string_view code, std::string_view problem) {
            refuse(use.place, code, fmt::format("'{}' {}", use.name, problem));
        };
        if (in_default_)
            refuse_name("not-allowed", "cannot be in a default, which has only numbers");
        use.symbol = look_up(use);
        Symbol& symbol = script_.symbols[use.symbol];
        const Role role = symbol.role;
        if (role == Role::schedule) refuse_name("not-allowed", "is a schedule, and not a number");
        if (block_ == nullptr && (role == Role::low || role == Role::high || role == Role::count)) {
            refuse_name("not-allowed", "has no value at the start, when a state is first set");
        }
        if (role >= Role::state && !set_[use.symbol]) {
            refuse_name("missing",
                        role == Role::state
                            ? "is not set yet: declare it above this state"
                            : "may be unset here: set it in every branch, or before them");
        }
        if (block_ != nullptr && (role == Role::time || role == Role::count)) {
            ++block_->clock_uses;
        }
        symbol.is_read = true;
        count_use(symbol);
        return symbol;
    }

    int look_up(const Expression& use) {
        if (const auto found = visible_.find(use.name); found != visible_.end()) {
            return found->second;
        }
        if (targets_.contains(use.name)) {
            refuse(
                use.place, "missing",
                fmt::format("'{0}' is unset here, as a name lasts only for one run of its block: "
                            "set it first, or declare 'state {0} = ...' to keep it",
                            use.name));
        }
        if (std::ranges::find(undeclared_terms, use.name) != undeclared_terms.end()) {
            return declare({.name = use.name, .role = Role::term, .place = use.place});
        }
        std::vector<std::string_view> names(undeclared_terms.begin(), undeclared_terms.end());
        for (const auto& entry : visible_) names.emplace_back(entry.first);
        const bool is_truth = same_name(use.name, "true") || same_name(use.name, "false");
        const std::string advice =
            fmt::format("to take it from the trade, add 'terms {}'", use.name);
        refuse(use.place, "unknown-name",
               fmt::format("unknown name '{}': {}", use.name,
                           is_truth ? "use 1 or 0" : suggestion(use.name, names, advice)));
    }

    // Setting a misspelt state would make a new name, and leave the state as it was.
    void check_use(const Symbol& symbol) const {
        constexpr std::size_t shortest_misspelling = 4;
        if (symbol.role == Role::local && !symbol.is_read &&
            symbol.name.size() >= shortest_misspelling) {
            if (const auto meant = closest(symbol.name, names_with(Role::state))) {
                refuse(symbol.place, "unused",
                       fmt::format("'{}' is set but never read: did you mean {}?", symbol.name,
                                   *meant));
            }
        }
        if (symbol.role != Role::schedule) return;
        if (symbol.name == "dates" || symbol.name == "expiry") {
            refuse(symbol.place, "repeated",
                   fmt::format("every contract has '{}', with no declaration", symbol.name));
        }
        if (std::ranges::count(script_.blocks, symbol.name, &Block::schedule) == 0) {
            refuse(symbol.place, "unused",
                   fmt::format("the schedule '{0}' has no block 'on {0}:'", symbol.name));
        }
    }

    Script& script_;
    std::map<std::string, int, std::less<>> visible_;
    NameSet targets_;         // every name that some block assigns to
    Symbols set_;             // the states and locals that have a value on every way to here
    Block* block_ = nullptr;  // none at the start
    bool in_default_ = false;
};

}  // namespace

void check(Script& script) {
    Checker(script).run();
}

}  // namespace optmc::contracts
