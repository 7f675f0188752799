#include "pricing/contracts/lengths.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "optmc/errors.hpp"
#include "pricing/contracts/limits.hpp"

namespace optmc::contracts {
namespace {

int length_of_term(const Script& script, const Symbol& term, const ContractInputs& inputs) {
    const auto refuse_term = [&](std::string_view code, std::string_view problem) {
        Diagnostic diagnostic = script.source.diagnostic(
            term.place, code, fmt::format("the term '{}' {}", term.name, problem));
        diagnostic.field = term.name;
        throw InputError(std::move(diagnostic));
    };
    const auto given = inputs.terms.find(term.name);
    if (given == inputs.terms.end()) {
        if (term.expression == absent) refuse_term("missing", "is missing, and has no default");
        return 1;
    }
    const std::vector<double>& numbers = given->second;
    if (numbers.empty()) refuse_term("missing", "is an empty list");
    if (numbers.size() > longest_list) {
        refuse_term("over-limit", fmt::format("has {} numbers, and the limit is {}", numbers.size(),
                                              longest_list));
    }
    for (const double number : numbers) {
        if (!std::isfinite(number)) {
            refuse_term("not-allowed", fmt::format("is {}: use a finite number", number));
        }
        if (inputs.single_precision && std::abs(number) > std::numeric_limits<float>::max()) {
            refuse_term("not-allowed",
                        fmt::format("is {}, too large for single precision", number));
        }
    }
    return static_cast<int>(numbers.size());
}

class Measurer {
public:
    Measurer(const Script& script, const ContractInputs& inputs, const Recorder& recorder)
        : script_(script), recorder_(recorder) {
        lengths_.of_expression.resize(script.expressions.size(), 1);
        for (const Symbol& symbol : script.symbols) {
            int length = 1;
            if (symbol.role <= Role::high) length = static_cast<int>(inputs.initial.size());
            if (symbol.role == Role::term) length = length_of_term(script, symbol, inputs);
            lengths_.of_symbol.push_back(length);
        }
    }

    // A state may be read above the line that makes it a list, so this repeats until none grows.
    Lengths run() {
        do {
            operations_ = kept_ = 0;
            lengths_.work.clear();
            for (int symbol = 0; symbol < std::ssize(script_.symbols); ++symbol) {
                const Symbol& state = script_.symbols[symbol];
                if (state.role != Role::state) continue;
                assign(symbol, measure(state.expression), state.place);
            }
            for (const Block& block : script_.blocks) measure_block(block);
        } while (std::exchange(grew_, false));
        return std::move(lengths_);
    }

private:
    static constexpr int unset = 0;

    void measure_block(const Block& block) {
        work_ = 1;
        for (const int symbol : block.assigned) {
            if (script_.symbols[symbol].role == Role::local) lengths_.of_symbol[symbol] = unset;
        }
        follow(block.statements);
        lengths_.work.push_back(work_);
    }

    void count_operation(int length, Place place) {
        work_ += length;
        operations_ += recorder_.unrolls(length) ? length : 1;
        if (operations_ <= most_operations) return;
        script_.source.refuse(
            place, "over-limit",
            fmt::format("a contract's program may have {} operations", most_operations));
    }

    void count_kept(int length, Stage stage, Place place) {
        count_operation(length, place);
        if (length > 1 && stage == Stage::path) kept_ += length;
        if (kept_ <= most_kept) return;
        script_.source.refuse(
            place, "over-limit",
            fmt::format("the lists that a contract sets may hold {} numbers in all", most_kept));
    }

    [[nodiscard]] int common(int a, int b, Place place) const {
        if (a > 1 && b > 1 && a != b) {
            script_.source.refuse(
                place, "conflict",
                fmt::format("these lists have different lengths, {} and {}", a, b));
        }
        return std::max(a, b);
    }

    void require_single(int expression, std::string_view what) {
        const int length = measure(expression);
        if (length == 1) return;
        script_.source.refuse(script_.expressions[expression].place, "conflict",
                              fmt::format("{} must be a single one, but this is a list of {}: use "
                                          "min, max, sum, mean or an index such as spot[1]",
                                          what, length));
    }

    int measure(int index) {
        const Expression& expression = script_.expressions[index];
        const std::vector<int>& operands = expression.operands;
        int length = 1;
        if (expression.kind == Kind::name) {
            length = lengths_.of_symbol[expression.symbol];
        } else if (expression.kind == Kind::index) {
            const int list = measure(operands[0]);
            require_single(operands[1], "an index");
            const Stage stage = script_.expressions[operands[0]].stage;
            const bool is_copied =
                stage == Stage::path && script_.expressions[operands[1]].stage != Stage::fixed;
            count_kept(is_copied ? list : 1, stage, expression.place);
        } else if (!operands.empty()) {
            for (const int operand : operands) {
                length = common(length, measure(operand), expression.place);
            }
            for (std::size_t i = operands.size() > 1 ? 1 : 0; i < operands.size(); ++i) {
                count_operation(length, expression.place);
            }
            const bool is_summary = expression.kind >= Kind::min && expression.kind <= Kind::mean;
            if (is_summary && operands.size() == 1) length = 1;
        }
        return lengths_.of_expression[index] = length;
    }

    void assign(int symbol, int length, Place place) {
        int& kept = lengths_.of_symbol[symbol];
        if (script_.symbols[symbol].role == Role::state) {
            length = common(kept, length, place);
            grew_ = grew_ || length > kept;
        }
        kept = length;
        count_kept(length, script_.symbols[symbol].stage, place);
    }

    // Returns whether some path gets past the statements.
    bool follow(const std::vector<Statement>& statements) {
        // NOLINTNEXTLINE(readability-use-anyofallof): the loop is for its effects
        for (const Statement& statement : statements) {
            if (statement.action == Action::assign) {
                assign(statement.symbol, measure(statement.expression), statement.place);
            }
            if (statement.action >= Action::pay && statement.action <= Action::redeem)
                require_single(statement.expression, "a payment");
            if (statement.action == Action::stop) return false;
            if (statement.action == Action::branch && !follow_branch(statement)) return false;
        }
        return true;
    }

    bool follow_branch(const Statement& branch) {
        require_single(branch.expression, "the condition of an 'if'");
        std::vector<std::pair<int, int>> other_side;  // each name's symbol and length
        for (const int symbol : branch.assigned) {
            other_side.emplace_back(symbol, lengths_.of_symbol[symbol]);
        }
        const bool then_goes_on = follow(branch.then);
        for (auto& [symbol, length] : other_side) {
            const bool is_local = script_.symbols[symbol].role == Role::local;
            if (is_local) std::swap(length, lengths_.of_symbol[symbol]);
        }
        const bool otherwise_goes_on = follow(branch.otherwise);
        if (!then_goes_on) return otherwise_goes_on;
        for (const auto& [symbol, length] : other_side) {
            const int other = otherwise_goes_on ? lengths_.of_symbol[symbol] : unset;
            assign(symbol, common(length, other, branch.place), branch.place);
        }
        return true;
    }

    const Script& script_;
    const Recorder& recorder_;
    Lengths lengths_;
    bool grew_ = false;
    std::size_t operations_ = 0;
    std::size_t kept_ = 0;
    std::size_t work_ = 0;
};

}  // namespace

Lengths lengths_of(const Script& script, const ContractInputs& inputs, const Recorder& recorder) {
    return Measurer(script, inputs, recorder).run();
}

}  // namespace optmc::contracts
