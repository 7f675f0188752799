// Traces expressions, with the checks that each one needs.
#pragma once

#include <utility>

#include "pricing/contracts/environment.hpp"
#include "pricing/contracts/functions.hpp"

namespace optmc::contracts {

class Evaluator {
public:
    Evaluator(const Script& script, const ContractInputs& inputs, const Lengths& lengths,
              Recorder& recorder, Environment& environment);

    // `reached` is false if the host can tell that no path gets to the expression on this date.
    // Otherwise an index outside its list throws InputError.
    Value evaluate(int index, bool reached);

    // Whether it has compared values that differ from path to path.
    [[nodiscard]] bool has_cliffs() const { return has_cliffs_; }

private:
    Value operation(const Expression& expression, std::vector<Value> operands);
    Value element_of(const Expression& expression, bool reached);
    Value choice(const Expression& expression, bool reached);
    Value logic(const Expression& expression, bool reached);
    [[nodiscard]] Value power(const Expression& expression, std::vector<Value> operands) const;
    [[nodiscard]] Value summary(const Expression& expression, std::vector<Value> operands) const;

    const Script& script_;
    const Lengths& lengths_;
    Recorder& recorder_;
    Environment& environment_;
    Functions functions_;
    double largest_payment_;
    bool has_cliffs_ = false;
};

// Whether the host cannot rule out that a condition has this truth on some path.
bool may_be(const Value& condition, bool truth);

// A name holds a condition as the number 1 or 0.
Value as_number(const Value& condition);

}  // namespace optmc::contracts
