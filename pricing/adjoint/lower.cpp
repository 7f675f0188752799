#include "pricing/adjoint/lower.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "pricing/adjoint/flow.hpp"

namespace optmc::adjoint {
namespace {

// Writes it, unless it has no kink. Returns whether it has one.
bool write_as_select(CodeWriter& write, const Instruction& one) {
    const Name a = one.operands[0];
    Name b = one.operands[1];
    const auto exceeds = [&](Name x, Name y) {
        return write.value(
            {.op = Op::greater, .operands = {x, y, none, none}, .immediate = at_kink});
    };
    switch (one.op) {
        case Op::min: write.write(one.result, Op::select, exceeds(b, a), a, b); return true;
        case Op::magnitude: b = write(Op::negate, a); break;
        case Op::positive_part: b = write.literal(0); break;
        case Op::max: break;
        default: return false;
    }
    write.write(one.result, Op::select, exceeds(a, b), a, b);
    return true;
}

// What each variable is known to hold, as the code is read from its start.
class KnownValues {
public:
    explicit KnownValues(const Code& code) : code_(code), is_variable_(code.size()) {
        for (std::size_t i = 0; i < code.size(); ++i) {
            if (code[i].result != none && code[i].result != static_cast<Name>(i))
                is_variable_[code[i].result] = true;
        }
    }

    // Returns the register that already has what this instruction gives, if there is one.
    Name see(std::size_t index, const Instruction& one) {
        if (opens_region(one.op)) {
            for (std::size_t i = index; i < static_cast<std::size_t>(one.end); ++i)
                known_.erase(code_[i].result);
            outside_.push_back(known_);
        } else if (one.op == Op::end) {
            known_ = std::move(outside_.back());
            outside_.pop_back();
        }
        if (one.op != Op::copy) return none;
        const Name source = one.operands[0];
        if (is_variable_[one.result]) {
            known_[one.result] = source;
            return none;
        }
        if (source >= std::ssize(is_variable_) || !is_variable_[source]) return source;
        const auto [known, is_new] = known_.try_emplace(source, one.result);
        return is_new ? none : known->second;
    }

private:
    const Code& code_;
    std::vector<bool> is_variable_;
    std::map<Name, Name> known_;
    std::vector<std::map<Name, Name>> outside_;  // of the regions that are open
};

}  // namespace

Trace with_finite_values(const Trace& trace) {
    CodeWriter write(names_in(trace.code));
    for (Instruction one : trace.code) {
        if (one.op == Op::shortcut || (one.op == Op::end && trace.code[one.end].op == Op::shortcut))
            continue;
        // A branch may be tried just beyond its edge (jumps.hpp).
        if (one.op == Op::ln) one.operands[0] = write(Op::magnitude, one.operands[0]);
        if (one.op == Op::divide || one.op == Op::sqrt || one.op == Op::exp2) {
            write.write(one.result, Op::finite, write.value(one));
        } else {
            write.code.push_back(one);
        }
    }
    return write.finish(trace.memory, trace.own_cells);
}

Trace with_kinks_as_selects(const Trace& trace) {
    const Values active = active_in(trace);
    CodeWriter write(names_in(trace.code));
    KnownValues known(trace.code);
    std::vector<Name> names(trace.code.size());
    std::iota(names.begin(), names.end(), 0);
    for (std::size_t i = 0; i < trace.code.size(); ++i) {
        Instruction one = trace.code[i];
        for (Name& operand : one.operands) operand = operand == none ? none : names[operand];
        if (const Name same = known.see(i, one); same != none) {
            names[one.result] = same;
        } else if (!active.has(one.result) || !write_as_select(write, one)) {
            write.code.push_back(one);
        }
    }
    return write.finish(trace.memory, trace.own_cells);
}

}  // namespace optmc::adjoint
