// C++ leaves open the order in which arguments are computed. So that every compiler records the
// same program, no call here has two arguments that record.
#include "pricing/contracts/evaluator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace optmc::contracts {
namespace {

using Elements = std::span<const Element>;
using Combine = Traced (*)(const Traced&, const Traced&);

Traced fault_unless(const Condition& holds, const Expression& expression) {
    return select(holds, 0.0, 1.0 + expression.site);
}

// The value, with the expression's fault where it fails the test. That happens on the host if the
// value is known, whatever else the expression takes.
Value tested(const Value& value, const Expression& expression,
             std::function<Condition(const Traced&)> passes) {
    return by_element({value}, [&expression, test = std::move(passes)](Elements x) {
        return Element{x[0].number,
                       first_fault(x[0].fault, fault_unless(test(x[0].number), expression))};
    });
}

Value mapped(const Value& value, std::function<Traced(const Traced&)> function) {
    return by_element({value}, [apply = std::move(function)](Elements x) {
        return Element{apply(x[0].number), x[0].fault};
    });
}

Combine combine_of(Kind kind) {
    switch (kind) {
        case Kind::subtract: return [](const Traced& a, const Traced& b) { return a - b; };
        case Kind::multiply: return [](const Traced& a, const Traced& b) { return a * b; };
        case Kind::divide: return [](const Traced& a, const Traced& b) { return a / b; };
        case Kind::min: return [](const Traced& a, const Traced& b) { return min(a, b); };
        case Kind::max: return [](const Traced& a, const Traced& b) { return max(a, b); };
        default: return [](const Traced& a, const Traced& b) { return a + b; };
    }
}

// Combines the operands from the left.
Value combined(Kind kind, std::vector<Value> operands) {
    return by_element(std::move(operands), [combine = combine_of(kind)](Elements x) {
        Element result = x[0];
        for (const Element& next : x.subspan(1)) {
            result = {combine(result.number, next.number), first_fault(result.fault, next.fault)};
        }
        return result;
    });
}

Condition relate(const Traced& a, Relation relation, const Traced& b) {
    switch (relation) {
        case Relation::less: return b > a;
        case Relation::at_most: return b >= a;
        case Relation::greater: return a > b;
        case Relation::at_least: return a >= b;
        case Relation::equal: return equal(a, b);
        default: return invert(equal(a, b));
    }
}

// A chain ends at its first link that fails, so a fault beyond that does not count.
Value compared(const Expression& chain, std::vector<Value> operands) {
    return by_element(std::move(operands), [&relations = chain.relations](Elements x) {
        Condition holds = Condition::literal(true);
        Traced fault = x[0].fault;
        for (std::size_t i = 1; i < x.size(); ++i) {
            fault = first_fault(fault, select_fault(holds, x[i].fault, 0.0));
            holds = both(holds, relate(x[i - 1].number, relations[i - 1], x[i].number));
        }
        return Element{holds.truth, fault};
    });
}

Element with_fault(const Partial& result, Elements operands, const Expression& expression) {
    const Traced earlier = first_fault(operands[0].fault, operands[1].fault);
    return {result.number, first_fault(earlier, fault_unless(result.is_defined, expression))};
}

}  // namespace

bool may_be(const Value& condition, bool truth) {
    if (condition.length > 1) return true;
    const Traced& known = condition.single.number;
    return (known.is_known() ? known.number() != 0 : condition.settled.value_or(truth)) == truth;
}

Value as_number(const Value& condition) {
    return mapped(condition, [](const Traced& truth) { return select({truth}, 1.0, 0.0); });
}

Evaluator::Evaluator(const Script& script, const ContractInputs& inputs, const Lengths& lengths,
                     Recorder& recorder, Environment& environment)
    : script_(script),
      lengths_(lengths),
      recorder_(recorder),
      environment_(environment),
      functions_(inputs.single_precision),
      largest_payment_(inputs.largest_payment) {}

Value Evaluator::evaluate(int index, bool reached) {
    const Expression& expression = script_.expressions[index];
    switch (expression.kind) {
        case Kind::number: return {.single = {.number = expression.number}};
        case Kind::name: {
            const Value& value = environment_.read(expression.symbol);
            if (!expression.is_condition) return value;
            return mapped(value, [](const Traced& x) { return (x > 0.0).truth; });
        }
        case Kind::index: return element_of(expression, reached);
        case Kind::choose: return choice(expression, reached);
        case Kind::both:
        case Kind::either: return logic(expression, reached);
        default: break;
    }
    std::vector<Value> operands;
    operands.reserve(expression.operands.size());
    for (const int operand : expression.operands) operands.push_back(evaluate(operand, reached));
    return operation(expression, std::move(operands));
}

Value Evaluator::operation(const Expression& expression, std::vector<Value> operands) {
    const Kind kind = expression.kind;
    const bool hides_nan = kind == Kind::min || kind == Kind::max || kind == Kind::compare;
    for (std::size_t i = 0; hides_nan && i < operands.size(); ++i) {
        if (script_.expressions[expression.operands[i]].range != Range::any) continue;
        operands[i] = tested(operands[i], expression, [](const Traced& x) { return equal(x, x); });
    }
    Value& last = operands.back();
    const auto test = [&](Condition (Functions::*passes)(const Traced&) const) {
        return tested(last, expression, std::bind_front(passes, functions_));
    };
    switch (kind) {
        case Kind::negate: return mapped(last, [](const Traced& x) { return -x; });
        case Kind::abs: return mapped(last, [](const Traced& x) { return magnitude(x); });
        case Kind::exp:
            return mapped(test(&Functions::has_exponential),
                          std::bind_front(&Functions::exponential, functions_));
        case Kind::log:
            return mapped(test(&Functions::has_logarithm), [](const Traced& x) { return ln(x); });
        case Kind::sqrt:
            return mapped(tested(last, expression, [](const Traced& x) { return x >= 0.0; }),
                          [](const Traced& x) { return sqrt(x); });
        case Kind::divide:
            last = test(&Functions::can_divide_by);
            return combined(kind, std::move(operands));
        case Kind::power: return power(expression, std::move(operands));
        case Kind::min:
        case Kind::max:
        case Kind::sum:
        case Kind::mean: return summary(expression, std::move(operands));
        case Kind::compare:
            has_cliffs_ =
                has_cliffs_ || std::ranges::count(operands, Stage::path, &Value::stage) > 0;
            return compared(expression, std::move(operands));
        case Kind::invert: {
            Value opposite =
                mapped(last, [](const Traced& truth) { return invert({truth}).truth; });
            if (last.settled) opposite.settled = !*last.settled;
            return opposite;
        }
        case Kind::payment:
            return tested(last, expression, [largest = largest_payment_](const Traced& x) {
                return Traced::constant(largest) >= magnitude(x);
            });
        default: return combined(kind, std::move(operands));
    }
}

Value Evaluator::power(const Expression& expression, std::vector<Value> operands) const {
    const Value& exponent = operands[1];
    const Traced& known = exponent.single.number;
    const bool multiplies = exponent.stage == Stage::fixed && exponent.length == 1 &&
                            (known.is_literal() || operands[0].stage == Stage::path);
    const auto whole = multiplies ? whole_exponent(known.number()) : std::nullopt;
    return by_element(std::move(operands),
                      [&expression, whole, functions = functions_](Elements x) {
                          return with_fault(whole ? functions.whole_power(x[0].number, *whole)
                                                  : functions.power(x[0].number, x[1].number),
                                            x, expression);
                      });
}

Value Evaluator::summary(const Expression& expression, std::vector<Value> operands) const {
    const Kind kind = expression.kind;
    int count = static_cast<int>(operands.size());
    Value result;
    if (count > 1) {
        result = combined(kind, std::move(operands));
    } else {
        constexpr double infinity = std::numeric_limits<double>::infinity();
        double neutral = kind == Kind::min ? infinity : -0.0;
        if (kind == Kind::max) neutral = -infinity;
        count = lengths_.of_expression[expression.operands[0]];
        result = {.stage = operands[0].stage,
                  .single = fold(recorder_, operands[0], count, neutral, combine_of(kind))};
    }
    if (kind != Kind::mean) return result;
    return mapped(result, [count](const Traced& sum) { return sum / Traced::constant(count); });
}

Value Evaluator::element_of(const Expression& expression, bool reached) {
    const Value list = evaluate(expression.operands[0], reached);
    const Value index = evaluate(expression.operands[1], reached);
    const int length = lengths_.of_expression[expression.operands[0]];
    const double wanted = index.single.number.number();
    const bool is_in_list = wanted >= 1 && wanted <= length && wanted == std::trunc(wanted);
    if (reached && !is_in_list) {
        script_.source.refuse(
            expression.place, "not-allowed",
            fmt::format(
                "'{}' has no element {}: its {}", script_.expressions[expression.operands[0]].name,
                wanted,
                length == 1 ? "only index is 1" : fmt::format("indices run from 1 to {}", length)));
    }
    const int place = is_in_list ? static_cast<int>(wanted) - 1 : 0;
    Value element{.stage = std::max(list.stage, index.stage),
                  .single = {.fault = index.single.fault}};
    if (list.stage == Stage::path && list.length > 1 && index.stage != Stage::fixed) {
        const Array copy(recorder_, length, Array::Storage::memory);  // a register has no index
        copy_to(recorder_, copy, list);
        element.single.number = copy.get(place);
    } else {
        element.single.number = list.at(place).number;
    }
    return element;
}

Value Evaluator::choice(const Expression& expression, bool reached) {
    const Value condition = evaluate(expression.operands[0], reached);
    const auto side = [&](bool truth) {
        if (condition.length == 1 && condition.single.number.is_literal() &&
            !may_be(condition, truth)) {
            return Value{};
        }
        return evaluate(expression.operands[truth ? 1 : 2], reached && may_be(condition, truth));
    };
    const Value if_true = side(true);
    return chosen(condition, if_true, side(false));
}

// The right side of `and` counts only where the left holds, and that of `or` where it fails.
Value Evaluator::logic(const Expression& expression, bool reached) {
    const bool is_and = expression.kind == Kind::both;
    Value left = evaluate(expression.operands[0], reached);
    const bool needs_right = may_be(left, is_and);
    if (!needs_right && left.single.number.is_literal()) return left;
    const Value right = evaluate(expression.operands[1], reached && needs_right);
    Value result = by_element({left, right}, [is_and](Elements x) {
        const Traced later = is_and ? select_fault(x[0].holds(), x[1].fault, 0.0)
                                    : select_fault(x[0].holds(), 0.0, x[1].fault);
        return Element{(is_and ? both : either)(x[0].holds(), x[1].holds()).truth,
                       first_fault(x[0].fault, later)};
    });
    if (!needs_right || !may_be(right, is_and)) result.settled = !is_and;
    return result;
}

}  // namespace optmc::contracts
