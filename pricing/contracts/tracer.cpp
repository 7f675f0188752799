#include "pricing/contracts/tracer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "optmc/errors.hpp"
#include "pricing/contracts/evaluator.hpp"
#include "pricing/contracts/limits.hpp"

namespace optmc {

using namespace contracts;

namespace {

std::string_view failure_of(Kind kind) {
    switch (kind) {
        case Kind::divide: return "this divides by 0";
        case Kind::power: return "this power is too large or has no real value";
        case Kind::exp: return "this exp is too large to hold";
        case Kind::log: return "this log is of a number that is not positive and finite";
        case Kind::sqrt: return "this sqrt is of a negative number";
        case Kind::payment: return "this payment is too large or is not a number";
        default: return "an overflow leaves no number to compare here";
    }
}

// The way to a statement.
struct Reach {
    Condition branch = Condition::literal(true);  // the conditions of the `if`s around it
    bool is_possible = true;  // false if the host can tell that no path gets there on this date
    bool is_uniform = true;   // all paths get there or none does, on any date
};

}  // namespace

std::vector<BlockOutline> blocks_of(const Contract& contract) {
    std::vector<BlockOutline> outlines;
    for (const Block& block : contract.script().blocks) {
        outlines.push_back({block.schedule, block.pays, block.stops, block.clock_uses > 0,
                            block.exercises, block.redeems});
    }
    return outlines;
}

bool reads_initial(const Contract& contract) {
    return contract.script().reads(Role::initial);
}

int ranking_side_of(const Contract& contract) {
    for (const Expression& expression : contract.script().expressions) {
        if (expression.operands.size() != 1 || expression.stage != Stage::path) continue;
        if (expression.kind == Kind::max) return 1;
        if (expression.kind == Kind::min) return -1;
    }
    return 0;
}

int fault_sites(const Contract& contract) {
    return static_cast<int>(contract.script().sites.size());
}

Diagnostic fault_at(const Contract& contract, int site, std::string_view how_often) {
    const Script& script = contract.script();
    const Expression& expression = script.expressions[script.sites.at(site)];
    return script.source.diagnostic(expression.place, "contract-fault",
                                    fmt::format("{}, {}", failure_of(expression.kind), how_often));
}

// A path's status is 0 while it goes on, -1 once it has stopped, and 1 + a site after a fault.
// Only payments, stops and faults ask for it: what a halted path assigns is never seen.
class ContractTracer::Implementation {
public:
    Implementation(const Contract& contract, const ContractInputs& inputs, Recorder& recorder,
                   const Observation& start)
        : contract_(contract),
          script_(contract.script()),
          recorder_(recorder),
          lengths_(lengths_of(script_, inputs, recorder)),
          environment_(script_, inputs, lengths_, recorder),
          evaluator_(script_, inputs, lengths_, recorder, environment_),
          status_(recorder,
                  inputs.progress.empty() ? 0.0 : Traced::constant(inputs.progress.back())),
          halts_on_faults_(inputs.halts_on_faults),
          some_go_on_(inputs.progress.empty() || inputs.progress.back() == 0) {
        environment_.begin(start);
        for (int term = 0; term < std::ssize(script_.symbols); ++term) {
            const Symbol& symbol = script_.symbols[term];
            if (symbol.role != Role::term || inputs.terms.contains(symbol.name)) continue;
            environment_.set_default(term, traced(symbol.expression, {}).single.number.number());
        }
        std::span<const double> earlier = inputs.progress;
        for (int state = 0; state < std::ssize(script_.symbols); ++state) {
            const Symbol& symbol = script_.symbols[state];
            if (symbol.role != Role::state) continue;
            for (int i = 0; symbol.stage == Stage::path && i < lengths_.of_symbol[state]; ++i)
                path_states_.emplace_back(state, i);
            if (earlier.empty() || !changes(symbol)) {
                assign(state, symbol.expression, {});
            } else {
                const int length = lengths_.of_symbol[state];
                environment_.current(state) = list_of(symbol.stage, length, [earlier](int index) {
                    return Element{.number = Traced::constant(earlier[index])};
                });
                earlier = earlier.subspan(length);
            }
            environment_.keep(state, true);
        }
    }

    int accumulate_progress() {
        const Observation none;
        environment_.begin(none);
        int channel = 0;
        for (int state = 0; state < std::ssize(script_.symbols); ++state) {
            if (!changes(script_.symbols[state])) continue;
            const Value& value = environment_.read(state);
            for (int index = 0; index < lengths_.of_symbol[state]; ++index)
                recorder_.accumulate(channel++, value.at(index).number);
        }
        recorder_.accumulate(channel++, status_.get());
        return channel;
    }

    void require_room(std::span<const std::size_t> runs) const {
        std::size_t work = 0;
        for (std::size_t block = 0; block < runs.size(); ++block) {
            work += runs[block] * lengths_.work.at(block);
            if (work <= most_traced) continue;
            script_.source.refuse(script_.blocks[block].place, "over-limit",
                                  fmt::format("a contract may take {} operations on all its dates "
                                              "and the elements of its lists",
                                              most_traced));
        }
    }

    BlockResult run(std::size_t index, const Observation& observation) {
        const Block& block = script_.blocks.at(index);
        const bool happens = observation.count > 0;
        environment_.begin(observation);
        observation_ = &observation;
        paid_ = {};
        stopped_ = Condition::literal(false);
        Reach reach{.is_possible = happens && some_go_on_,
                    .is_uniform = std::ranges::none_of(script_.blocks, &Block::stops)};
        execute(block.statements, reach);
        for (const Statement& statement : block.statements) {
            if (statement.is_tally) repeat_tally(statement, observation.repeats - 1);
        }
        if (happens) some_go_on_ = reach.is_possible;
        for (const int symbol : block.assigned) {
            if (script_.symbols[symbol].role == Role::state) environment_.keep(symbol, happens);
        }
        return {.paid = paid_, .stopped = select(stopped_, 1.0, 0.0)};
    }

    [[nodiscard]] Traced fault() const { return can_fail_ ? max(status_.get(), 0.0) : Traced{}; }
    [[nodiscard]] Condition goes_on() const { return equal(status_.get(), 0.0); }
    [[nodiscard]] int path_states() const { return static_cast<int>(path_states_.size()); }
    [[nodiscard]] bool has_cliffs() const { return evaluator_.has_cliffs(); }

private:
    static bool changes(const Symbol& symbol) {
        return symbol.role == Role::state && symbol.stage != Stage::fixed;
    }

    [[nodiscard]] Condition paths_at(const Reach& reach) const {
        return both(reach.branch, goes_on());
    }

    // Returns the paths on which it has changed the status.
    Condition halt(const Reach& reach, const Traced& status) {
        const Condition paths = paths_at(reach);
        status_.set(select(paths, status, status_.get()));
        return paths;
    }

    void report(const Traced& fault, const Reach& reach) {
        if (is_literal_zero(fault) || !halts_on_faults_) return;
        if (!fault.is_known() || !reach.is_uniform) {
            can_fail_ = true;
            halt(reach, fault);
        } else if (reach.is_possible && fault.number() > 0) {
            const int site = static_cast<int>(fault.number()) - 1;
            throw InputError(fault_at(contract_, site, "on every path"));
        }
    }

    // An expression that is a single number or condition, with its fault reported.
    Value traced(int expression, const Reach& reach) {
        Value value = evaluator_.evaluate(expression, reach.is_possible);
        report(evaluate_now(recorder_, value), reach);
        return value;
    }

    void assign(int symbol, int expression, const Reach& reach) {
        Value value = evaluator_.evaluate(expression, reach.is_possible);
        if (script_.symbols[symbol].is_condition) value = as_number(value);
        report(evaluate_now(recorder_, value), reach);
        environment_.current(symbol) = std::move(value);
    }

    void repeat_tally(const Statement& tally, int times) {
        const int step = script_.expressions[tally.expression].operands[1];
        const auto add = [&](std::span<const Element> x) {
            double total = x[0].number.number();
            for (int time = 0; time < times; ++time) total += script_.expressions[step].number;
            return Element{.number = total};
        };
        environment_.current(tally.symbol) = by_element({environment_.read(tally.symbol)}, add);
    }

    void pay_where(const Condition& paths, const Traced& amount) {
        const Traced due = select(paths, amount, 0.0);
        paid_ = is_literal_zero(paid_) ? due : paid_ + due;
    }

    void pay(int expression, const Reach& reach) {
        const Traced amount = traced(expression, reach).single.number;
        pay_where(paths_at(reach), amount);
    }

    void offer(double side, int expression, const Reach& reach) {
        const Traced amount = traced(expression, reach).single.number;
        if (!observation_->decide) return;
        const Condition alive = goes_on();
        const auto state = [this](int index) {
            const auto [symbol, element] = path_states_.at(index);
            return environment_.read(symbol).at(element).number;
        };
        const Condition taken =
            observation_->decide({side, amount, alive, both(reach.branch, alive), paid_, state});
        if (taken.is_never()) return;
        pay_where(taken, amount);
        status_.set(select(taken, -1.0, status_.get()));
        stopped_ = either(stopped_, taken);
    }

    // Returns false if the statements end in `stop` on every branch that was traced.
    bool execute(const std::vector<Statement>& statements, Reach& reach) {
        for (const Statement& statement : statements) {
            switch (statement.action) {
                case Action::assign: assign(statement.symbol, statement.expression, reach); break;
                case Action::pay:
                    if (observation_->exercises_payment) {
                        offer(1, statement.expression, reach);
                        return true;
                    }
                    pay(statement.expression, reach);
                    break;
                case Action::exercise: offer(1, statement.expression, reach); break;
                case Action::redeem: offer(-1, statement.expression, reach); break;
                case Action::stop:
                    stopped_ = either(stopped_, halt(reach, -1.0));
                    reach.is_possible = false;
                    return false;
                case Action::branch:
                    if (!execute_branch(statement, reach)) return false;
            }
        }
        return true;
    }

    static Reach side_of(const Reach& reach, const Value& condition, bool truth) {
        const Condition holds = condition.single.holds();
        return {.branch = both(reach.branch, truth ? holds : invert(holds)),
                .is_possible = reach.is_possible && may_be(condition, truth),
                .is_uniform = reach.is_uniform && holds.truth.is_known()};
    }

    // Traces both sides from the same values, and then selects among what they have assigned.
    bool execute_branch(const Statement& branch, Reach& reach) {
        const Value condition = traced(branch.expression, reach);
        if (condition.single.number.is_literal()) {
            return execute(may_be(condition, true) ? branch.then : branch.otherwise, reach);
        }
        std::vector<std::pair<int, std::optional<Value>>> other_side;
        for (const int symbol : branch.assigned) {
            if (script_.symbols[symbol].role == Role::state) environment_.read(symbol);
            other_side.emplace_back(symbol, environment_.current(symbol));
        }
        Reach then = side_of(reach, condition, true);
        const bool then_goes_on = execute(branch.then, then);
        for (auto& [symbol, value] : other_side) value.swap(environment_.current(symbol));
        Reach otherwise = side_of(reach, condition, false);
        const bool otherwise_goes_on = execute(branch.otherwise, otherwise);
        reach.is_possible = then.is_possible || otherwise.is_possible;
        if (!then_goes_on) return otherwise_goes_on;

        for (auto& [symbol, after_then] : other_side) {
            std::optional<Value>& value = environment_.current(symbol);
            if (!otherwise_goes_on || !after_then || !value) {
                value = otherwise_goes_on ? std::nullopt : std::move(after_then);
                continue;
            }
            value = chosen(condition, *after_then, *value);
            evaluate_now(recorder_, *value);
        }
        return true;
    }

    const Contract& contract_;
    const Script& script_;
    Recorder& recorder_;
    Lengths lengths_;
    Environment environment_;
    Evaluator evaluator_;
    Variable status_;
    bool halts_on_faults_;
    bool can_fail_ = false;
    bool some_go_on_;  // false once the host can tell that every path has stopped

    std::vector<std::pair<int, int>> path_states_;  // each one's symbol and element

    const Observation* observation_ = nullptr;  // these three are of the run at hand
    Traced paid_;
    Condition stopped_;
};

ContractTracer::ContractTracer(const Contract& contract, const ContractInputs& inputs,
                               Recorder& recorder, const Observation& start)
    : implementation_(std::make_unique<Implementation>(contract, inputs, recorder, start)) {}

ContractTracer::~ContractTracer() = default;

void ContractTracer::require_room(std::span<const std::size_t> runs) const {
    implementation_->require_room(runs);
}

BlockResult ContractTracer::run(std::size_t block, const Observation& observation) {
    return implementation_->run(block, observation);
}

Traced ContractTracer::fault() {
    return implementation_->fault();
}

int ContractTracer::accumulate_progress() {
    return implementation_->accumulate_progress();
}

Condition ContractTracer::goes_on() const {
    return implementation_->goes_on();
}

int ContractTracer::path_states() const {
    return implementation_->path_states();
}

bool ContractTracer::has_cliffs() const {
    return implementation_->has_cliffs();
}

}  // namespace optmc
