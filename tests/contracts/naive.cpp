// The language's meaning, written as plainly as it can be. It reads only what the parser wrote.
#include <algorithm>
#include <cmath>
#include <map>

#include "pricing/contracts/script.hpp"
#include "tests/contracts/one_path.hpp"

namespace optmc::test {
namespace {

using contracts::Action;
using contracts::Expression;
using contracts::Kind;
using contracts::Relation;
using contracts::Statement;

class NaiveEvaluator {
public:
    NaiveEvaluator(const Contract& contract, const OnePath& path)
        : contract_(contract), script_(contract.script()), path_(path), names_(path.inputs.terms) {}

    PathOutcome run() {
        outcome_.paid.resize(path_.dates.size());
        try {
            start();
            for (const BlockRun& run : block_runs(contract_, path_)) {
                date_ = run.date;
                names_["spot"] = path_.dates[date_].spot;
                names_["time"] = {path_.dates[date_].time};
                names_["count"] = {static_cast<double>(run.count)};
                names_["low"] = run.low;
                names_["high"] = run.high;
                if (!execute(script_.blocks[run.block].statements)) break;
            }
        } catch (const Fault& fault) {
            outcome_.fault_line = script_.source.diagnostic(fault.place, "", "").line;
        }
        return outcome_;
    }

private:
    struct Fault : std::exception {
        explicit Fault(contracts::Place where) : place(where) {}
        contracts::Place place;
    };

    void start() {
        names_["spot"] = names_["initial"] = path_.inputs.initial;
        names_["sign"] = {path_.inputs.sign};
        names_["time"] = {0};
        for (const auto role : {contracts::Role::term, contracts::Role::state}) {
            for (const contracts::Symbol& symbol : script_.symbols) {
                if (symbol.role != role || names_.contains(symbol.name)) continue;
                names_[symbol.name] = list(symbol.expression);
            }
        }
    }

    bool execute(const std::vector<Statement>& statements) {
        return std::ranges::all_of(statements, [&](const Statement& statement) {
            if (statement.action == Action::stop) {
                outcome_.stopped_on = static_cast<int>(date_);
                return false;
            }
            const std::vector<double> value = list(statement.expression);
            if (statement.action == Action::assign) names_[statement.name] = value;
            if (statement.action == Action::pay) outcome_.paid[date_] += value[0];
            return statement.action != Action::branch ||
                   execute(value[0] != 0 ? statement.then : statement.otherwise);
        });
    }

    static bool summarises_a_list(const Expression& node) {
        return node.kind >= Kind::min && node.kind <= Kind::mean && node.operands.size() == 1;
    }

    [[nodiscard]] std::size_t length(int index) const {
        const Expression& node = script_.expressions[index];
        if (node.kind == Kind::name) return names_.at(node.name).size();
        std::size_t longest = 1;
        if (node.kind == Kind::index || summarises_a_list(node)) return longest;
        for (const int operand : node.operands) longest = std::max(longest, length(operand));
        return longest;
    }

    [[nodiscard]] std::vector<double> list(int index) const {
        std::vector<double> values(length(index));
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = element(index, i);
        return values;
    }

    [[nodiscard]] double element(int index, std::size_t i) const {
        const Expression& node = script_.expressions[index];
        const double value = compute(node, i);
        if (!std::isfinite(value)) throw Fault(node.place);
        return value;
    }

    [[nodiscard]] double compute(const Expression& node, std::size_t i) const {
        const auto x = [&](std::size_t operand) { return element(node.operands[operand], i); };
        switch (node.kind) {
            case Kind::number: return node.number;
            case Kind::name:
                return names_.at(node.name).at(names_.at(node.name).size() > 1 ? i : 0);
            case Kind::index: return list(node.operands[0]).at(static_cast<std::size_t>(x(1)) - 1);
            case Kind::negate: return -x(0);
            case Kind::add: return x(0) + x(1);
            case Kind::subtract: return x(0) - x(1);
            case Kind::multiply: return x(0) * x(1);
            case Kind::divide: return x(0) / x(1);
            case Kind::power: return std::pow(x(0), x(1));
            case Kind::abs: return std::abs(x(0));
            case Kind::exp: return std::exp(x(0));
            case Kind::log: return std::log(x(0));
            case Kind::sqrt: return std::sqrt(x(0));
            case Kind::compare: return compare(node, i) ? 1 : 0;
            case Kind::both: return x(0) != 0 ? x(1) : 0;
            case Kind::either: return x(0) != 0 ? 1 : x(1);
            case Kind::invert: return 1 - x(0);
            case Kind::choose: return x(0) != 0 ? x(1) : x(2);
            case Kind::payment: return x(0);
            default: return summarise(node, i);
        }
    }

    [[nodiscard]] bool compare(const Expression& node, std::size_t i) const {
        for (std::size_t link = 0; link < node.relations.size(); ++link) {
            const double a = element(node.operands[link], i);
            const double b = element(node.operands[link + 1], i);
            const std::map<Relation, bool> holds{
                {Relation::less, a < b},    {Relation::at_most, a <= b},
                {Relation::greater, a > b}, {Relation::at_least, a >= b},
                {Relation::equal, a == b},  {Relation::unequal, a != b}};
            if (!holds.at(node.relations[link])) return false;
        }
        return true;
    }

    [[nodiscard]] double summarise(const Expression& node, std::size_t i) const {
        std::vector<double> values;
        if (summarises_a_list(node)) {
            values = list(node.operands[0]);
        } else {
            for (const int operand : node.operands) values.push_back(element(operand, i));
        }
        if (node.kind == Kind::min) return std::ranges::min(values);
        if (node.kind == Kind::max) return std::ranges::max(values);
        double sum = 0;
        for (const double value : values) sum += value;
        return node.kind == Kind::sum ? sum : sum / static_cast<double>(values.size());
    }

    const Contract& contract_;
    const Script& script_;
    const OnePath& path_;
    std::map<std::string, std::vector<double>> names_;
    std::size_t date_ = 0;
    PathOutcome outcome_;
};

}  // namespace

PathOutcome naive_outcome(const Contract& contract, const OnePath& path) {
    return NaiveEvaluator(contract, path).run();
}

}  // namespace optmc::test
