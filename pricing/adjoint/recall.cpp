#include "pricing/adjoint/recall.hpp"

#include <algorithm>

#include "pricing/adjoint/lower.hpp"

namespace optmc::adjoint {
namespace {

constexpr int most_steps_to_a_condition = 3;

// A copy reads a variable.
bool must_be_taped(Op op) {
    return op == Op::draw || op == Op::load || op == Op::copy || op == Op::poisson;
}

}  // namespace

// Whether it follows in a few steps from values that are needed anyway. Those are rounded, so a
// comparison that decides anything must not be made again.
bool Recall::is_cheap(Name name, int depth) const {
    if (name == none) return true;
    const Instruction& one = code_[name];
    if (one.op == Op::literal || one.op == Op::constant) return true;
    if (is_needed_[name] && !gives_condition(one.op)) return true;
    if (is_comparison(one.op) && one.immediate != at_kink) return false;
    return depth > 0 && !must_be_taped(one.op) &&
           std::ranges::all_of(one.operands, [&](Name from) { return is_cheap(from, depth - 1); });
}

void Recall::need_operands_of(Name name) {
    for (const Name operand : code_[name].operands) {
        if (operand != none) is_needed_[operand] = true;
    }
}

// A condition that is dear to compute again, such as a policy's decision, is taped as 1 or 0.
void Recall::write_needed(std::size_t first, std::size_t end, CodeWriter& write) {
    std::vector<Name> own;  // the last first
    for (auto i = static_cast<Name>(end); i-- > static_cast<Name>(first);) {
        if (code_[i].op == Op::end) i = code_[i].end;
        if (code_[i].result == i) own.push_back(i);
    }
    for (const Name name : own) {
        const Op op = code_[name].op;
        if (is_needed_[name] && !must_be_taped(op) && !gives_condition(op)) need_operands_of(name);
    }
    std::vector<Name>& taped = taped_[end];
    for (const Name name : own) {
        if (!is_needed_[name]) continue;
        const Op op = code_[name].op;
        if (gives_condition(op) ? !is_cheap(name, most_steps_to_a_condition) : must_be_taped(op)) {
            taped.push_back(name);
        } else {
            need_operands_of(name);
        }
    }

    for (const Name name : taped) {
        if (gives_condition(code_[name].op)) {
            const Name truth = write(Op::pop);
            write.write((*this)(name), Op::greater, truth, write.literal(0));
        } else {
            write.write((*this)(name), Op::pop);
        }
    }
    for (std::size_t i = own.size(); i-- > 0;) {
        const Name name = own[i];
        if (!is_needed_[name] || std::ranges::binary_search(taped, name, std::greater{})) continue;
        Instruction& again = write.code.emplace_back(code_[name]);
        again.result = (*this)(name);
        for (Name& operand : again.operands) operand = operand == none ? none : (*this)(operand);
    }
}

void Recall::push_before(std::size_t index, CodeWriter& write) const {
    const auto taped = taped_.find(index);
    if (taped == taped_.end()) return;
    for (std::size_t i = taped->second.size(); i-- > 0;) {
        Name value = taped->second[i];
        if (gives_condition(code_[value].op)) {
            const Name yes = write.literal(1);
            value = write(Op::select, value, yes, write.literal(0));
        }
        write.effect(Op::push, {}, value);
    }
}

}  // namespace optmc::adjoint
