#include "pricing/contracts/value.hpp"

#include <algorithm>
#include <utility>

namespace optmc::contracts {
namespace {

Value stored(Stage stage, std::vector<Element> elements) {
    const int length = static_cast<int>(elements.size());
    return list_of(stage, length, [kept = std::move(elements)](int index) { return kept[index]; });
}

// These two serve a value that is the same on every path. If the terms alone show that it has no
// fault, the program needs no test for one. A dated value may have a fault in a later row of the
// loop.
void settle_faults(Stage stage, std::span<Element> elements) {
    const bool may_fail = std::ranges::any_of(elements, [&](const Element& element) {
        return element.fault.number() != 0 ||
               (stage == Stage::dated && !element.fault.is_literal());
    });
    for (Element& element : elements)
        element.fault = may_fail ? Traced::constant(element.fault.number()) : Traced{};
}

Value computed_on_host(const Value& list) {
    std::vector<Element> elements(list.length);
    for (int index = 0; index < list.length; ++index) {
        elements[index] = list.at(index);
        elements[index].number = Traced::constant(elements[index].number.number());
    }
    settle_faults(list.stage, elements);
    return stored(list.stage, std::move(elements));
}

// Most formulas have few operands, which then need no memory.
Element applied(const Formula& formula, std::span<const Value> operands, int index) {
    std::array<Element, 3> few;
    std::vector<Element> many(operands.size() > few.size() ? operands.size() : 0);
    const std::span elements(many.empty() ? few.data() : many.data(), operands.size());
    for (std::size_t i = 0; i < operands.size(); ++i) elements[i] = operands[i].at(index);
    return formula(elements);
}

bool needs_loop(const Recorder& recorder, const Value& list, int length) {
    return list.stage == Stage::path && length > 1 && !recorder.unrolls(length);
}

}  // namespace

Traced first_fault(const Traced& a, const Traced& b) {
    if (is_literal_zero(a)) return b;
    return is_literal_zero(b) ? a : max(a, b);
}

Traced select_fault(const Condition& condition, const Traced& if_true, const Traced& if_false) {
    if (is_literal_zero(if_true) && is_literal_zero(if_false)) return {};
    return select(condition, if_true, if_false);
}

Value list_of(Stage stage, int length, Value::Elements elements) {
    if (length == 1) return {.stage = stage, .single = elements(0)};
    return {.stage = stage,
            .length = length,
            .elements = std::make_shared<const Value::Elements>(std::move(elements))};
}

Value by_element(std::vector<Value> operands, Formula formula) {
    const Stage stage = std::ranges::max_element(operands, {}, &Value::stage)->stage;
    const int length = std::ranges::max_element(operands, {}, &Value::length)->length;
    if (length == 1) {
        Value value{.stage = stage, .single = applied(formula, operands, 0)};
        if (stage != Stage::path) settle_faults(stage, {&value.single, 1});
        return value;
    }
    const Value list = list_of(
        stage, length, [lists = std::move(operands), apply = std::move(formula)](int index) {
            return applied(apply, lists, index);
        });
    return stage == Stage::path ? list : computed_on_host(list);
}

Value chosen(const Value& condition, const Value& if_true, const Value& if_false) {
    return by_element({condition, if_true, if_false}, [](std::span<const Element> x) {
        return Element{select(x[0].holds(), x[1].number, x[2].number),
                       first_fault(x[0].fault, select_fault(x[0].holds(), x[1].fault, x[2].fault))};
    });
}

Element fold(Recorder& recorder, const Value& list, int length, double neutral,
             Traced (*combine)(const Traced&, const Traced&)) {
    if (!needs_loop(recorder, list, length)) {
        Element result = list.at(0);
        for (int index = 1; index < length; ++index) {
            const Element next = list.at(index);
            result = {combine(result.number, next.number), first_fault(result.fault, next.fault)};
        }
        return result;
    }
    const Variable result(recorder, neutral);
    const Variable fault(recorder, 0.0);
    bool may_fail = false;
    recorder.for_each_element(length, [&](int index) {
        const Element next = list.at(index);
        result.set(combine(result.get(), next.number));
        may_fail = !is_literal_zero(next.fault);
        if (may_fail) fault.set(max(fault.get(), next.fault));
    });
    return {result.get(), may_fail ? fault.get() : Traced{}};
}

Traced copy_to(Recorder& recorder, const Array& array, const Value& value) {
    const Value copying = list_of(Stage::path, array.size(), [&](int index) {
        const Element element = value.at(index);
        array.set(index, element.number);
        return Element{.fault = element.fault};
    });
    const auto ignore = [](const Traced& a, const Traced& /*b*/) { return a; };
    return fold(recorder, copying, array.size(), 0, ignore).fault;
}

Traced evaluate_now(Recorder& recorder, Value& value) {
    if (value.length == 1) return std::exchange(value.single.fault, {});
    if (needs_loop(recorder, value, value.length)) {
        const Array array(recorder, value.length);
        const Traced fault = copy_to(recorder, array, value);
        value = list_of(Stage::path, value.length,
                        [array](int index) { return Element{.number = array.get(index)}; });
        return fault;
    }
    Traced fault;
    std::vector<Element> elements;
    for (int index = 0; index < value.length; ++index) {
        const Element element = value.at(index);
        elements.push_back({.number = element.number});
        fault = first_fault(fault, element.fault);
    }
    value = stored(value.stage, std::move(elements));
    return fault;
}

}  // namespace optmc::contracts
