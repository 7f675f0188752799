// What an expression gives as it is traced: a number, or a list whose elements are traced when they
// are asked for. So a whole formula on lists becomes one loop, and takes no memory.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pricing/contracts/script.hpp"
#include "pricing/program/recorder.hpp"

namespace optmc::contracts {

// A fault travels with its number, so a choice that drops the number drops the fault too.
struct Element {
    Traced number{};  // or the truth of a condition. It means nothing where there is a fault
    Traced fault{};   // 0, or 1 + a site

    [[nodiscard]] Condition holds() const { return {number}; }
};

inline bool is_literal_zero(const Traced& x) {
    return x.is_literal() && x.number() == 0;
}

// These record nothing for a fault that cannot happen.
Traced first_fault(const Traced& a, const Traced& b);
Traced select_fault(const Condition& condition, const Traced& if_true, const Traced& if_false);

struct Value {
    using Elements = std::function<Element(int index)>;

    Stage stage = Stage::fixed;  // below Stage::path, every element is known
    int length = 1;
    Element single{};
    std::shared_ptr<const Elements> elements{};  // if it is longer
    std::optional<bool> settled{};  // a condition's truth, if the host can tell it for all paths

    [[nodiscard]] Element at(int index) const { return length == 1 ? single : (*elements)(index); }
};

Value list_of(Stage stage, int length, Value::Elements elements);

// Applies a formula to the operands' first elements, then to their second, and so on.
using Formula = std::function<Element(std::span<const Element>)>;
Value by_element(std::vector<Value> operands, Formula formula);

// `if_true` where the condition holds, and `if_false` elsewhere.
Value chosen(const Value& condition, const Value& if_true, const Value& if_false);

// Combines `length` elements from the first on. `neutral` must change nothing that it is combined
// with.
Element fold(Recorder& recorder, const Value& list, int length, double neutral,
             Traced (*combine)(const Traced&, const Traced&));

// Traces every element now, so that reading one again costs nothing. Returns their first fault,
// which the value no longer has.
Traced evaluate_now(Recorder& recorder, Value& value);

// Sets each element of the array, and returns their first fault.
Traced copy_to(Recorder& recorder, const Array& array, const Value& value);

}  // namespace optmc::contracts
