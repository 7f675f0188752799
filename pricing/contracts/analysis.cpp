#include "pricing/contracts/analysis.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace optmc::contracts {
namespace {

Stage stage_of(Role role) {
    if (role == Role::spot || role == Role::low || role == Role::high) return Stage::path;
    return role == Role::time || role == Role::count ? Stage::dated : Stage::fixed;
}

// The range of an operation's result, given that its own check has passed.
Range range_of(const Script& script, const Expression& expression) {
    Range widest = Range::finite;
    int unbounded = 0;
    for (const int operand : expression.operands) {
        widest = std::max(widest, script.expressions[operand].range);
        unbounded += script.expressions[operand].range == Range::finite ? 0 : 1;
    }
    const auto overflowing = [&](bool may_be_nan) {
        return may_be_nan ? Range::any : std::max(widest, Range::infinite);
    };
    switch (expression.kind) {
        case Kind::number:  // it may be run in single precision
            return expression.number <= std::numeric_limits<float>::max() ? Range::finite
                                                                          : Range::infinite;
        case Kind::name: return script.symbols[expression.symbol].range;
        case Kind::add:
        case Kind::subtract: return overflowing(unbounded > 1);
        case Kind::sum:
        case Kind::mean:
        case Kind::multiply: return overflowing(unbounded > 0);
        case Kind::divide:
            return unbounded > 1 || script.expressions[expression.operands[0]].range == Range::any
                       ? Range::any
                       : Range::infinite;
        case Kind::power: return overflowing(false);
        case Kind::sqrt:
        case Kind::min:
        case Kind::max: return std::min(widest, Range::infinite);
        case Kind::index:
        case Kind::negate:
        case Kind::abs:
        case Kind::choose: return widest;
        default: return Range::finite;
    }
}

bool can_fail(const Script& script, const Expression& expression) {
    switch (expression.kind) {
        case Kind::divide:
        case Kind::power:
        case Kind::exp:
        case Kind::log:
        case Kind::sqrt:
        case Kind::payment: return true;
        case Kind::min:
        case Kind::max:
        case Kind::compare:  // these would hide a NaN
            return std::ranges::any_of(expression.operands, [&](int operand) {
                return script.expressions[operand].range == Range::any;
            });
        default: return false;
    }
}

// A name takes the widest stage and range of all that is assigned to it. It may be read above the
// line that widens it, so the search repeats until it finds nothing new.
class Widening {
public:
    explicit Widening(Script& script) : script_(script) {}

    void run(Stage of_initial) {
        for (Symbol& symbol : script_.symbols)
            symbol.stage = symbol.role == Role::initial ? of_initial : stage_of(symbol.role);
        do {
            for (Expression& expression : script_.expressions) update(expression);
            for (Symbol& symbol : script_.symbols) {
                if (symbol.role == Role::state) widen(symbol, symbol.expression, Stage::fixed);
            }
            for (const Block& block : script_.blocks) follow(block.statements, Stage::fixed);
        } while (std::exchange(found_, false));
    }

private:
    void update(Expression& expression) const {
        if (expression.kind == Kind::name) {
            expression.stage = script_.symbols[expression.symbol].stage;
        }
        for (const int operand : expression.operands) {
            expression.stage = std::max(expression.stage, script_.expressions[operand].stage);
        }
        expression.range = range_of(script_, expression);
    }

    void widen(Symbol& symbol, int expression, Stage least) {
        const Expression& value = script_.expressions[expression];
        const Stage stage = std::max({symbol.stage, value.stage, least});
        const Range range = std::max(symbol.range, value.range);
        found_ = found_ || stage != symbol.stage || range != symbol.range;
        symbol.stage = stage;
        symbol.range = range;
    }

    // `guard` is the stage of the conditions that lead to the statements.
    void follow(const std::vector<Statement>& statements, Stage guard) {
        for (const Statement& statement : statements) {
            if (statement.action == Action::assign) {
                Symbol& symbol = script_.symbols[statement.symbol];
                widen(symbol, statement.expression,
                      symbol.role == Role::state ? std::max(guard, Stage::dated) : guard);
            } else if (statement.action == Action::branch) {
                const Stage inner =
                    std::max(guard, script_.expressions[statement.expression].stage);
                follow(statement.then, inner);
                follow(statement.otherwise, inner);
            }
        }
    }

    Script& script_;
    bool found_ = false;
};

// The host keeps a state that is the same on every path, so it must see each run that sets one.
// But `n = count` and `n = n + 1` can do many runs at once, if only the expiry looks at n. That
// lets all the dates of an average share one row of the table.
void count_clock_uses(const Script& script, Block& block) {
    const auto is_on_host = [&](int symbol) {
        return script.symbols[symbol].role == Role::state &&
               script.symbols[symbol].stage != Stage::path;
    };
    block.clock_uses += static_cast<int>(std::ranges::count_if(block.assigned, is_on_host));
    if (block.schedule == "expiry") return;
    for (Statement& statement : block.statements) {
        if (statement.action != Action::assign || !is_on_host(statement.symbol)) continue;
        const Expression& value = script.expressions[statement.expression];
        const int uses = script.symbols[statement.symbol].uses_before_expiry;
        if (uses == 1 && value.symbol == static_cast<int>(Role::count)) block.clock_uses -= 2;
        statement.is_tally = uses == 2 && value.kind == Kind::add &&
                             script.expressions[value.operands[0]].symbol == statement.symbol &&
                             script.expressions[value.operands[1]].kind == Kind::number;
        if (statement.is_tally) --block.clock_uses;
    }
}

}  // namespace

void analyse(Script& script, Stage of_initial) {
    Widening(script).run(of_initial);

    // Sites count from the end, so the largest of an expression's faults is the one that came
    // first.
    for (int index = static_cast<int>(script.expressions.size()) - 1; index >= 0; --index) {
        if (!can_fail(script, script.expressions[index])) continue;
        script.expressions[index].site = static_cast<int>(script.sites.size());
        script.sites.push_back(index);
    }
    for (const Expression& expression : script.expressions) {
        if (expression.kind != Kind::index) continue;
        const Expression& index = script.expressions[expression.operands[1]];
        if (index.stage == Stage::path) {
            script.source.refuse(
                index.place, "not-allowed",
                "an index cannot depend on the prices: use numbers, terms and count");
        }
    }
    for (Block& block : script.blocks) count_clock_uses(script, block);
}

}  // namespace optmc::contracts
