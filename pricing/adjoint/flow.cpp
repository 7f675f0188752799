#include "pricing/adjoint/flow.hpp"

#include <algorithm>

namespace optmc::adjoint {
namespace {

Name target_of(const Instruction& one, const Values& values) {
    return one.op == Op::store || one.op == Op::correlate ? values.array_of(one) : one.result;
}

std::array<Name, 4> sources_of(const Instruction& one, const Values& values) {
    return one.op == Op::load ? std::array{values.array_of(one), none, none, none} : one.operands;
}

bool passes_derivatives(const Instruction& one) {
    return !gives_condition(one.op) && one.op != Op::held && one.op != Op::poisson;
}

// A variable may be read earlier in a loop than it is written, so it repeats until nothing is new.
template <class Passes>
Values spread_forwards(const Trace& trace, const std::function<bool(const Instruction&)>& is_seed,
                       Passes passes) {
    Values found(trace);
    const auto is_found = [&](Name name) { return found.has(name); };
    for (bool grew = true; std::exchange(grew, false);) {
        for (const Instruction& one : trace.code) {
            if (is_seed(one) ||
                (passes(one) && std::ranges::any_of(sources_of(one, found), is_found)))
                grew = found.add(target_of(one, found)) || grew;
        }
    }
    return found;
}

}  // namespace

Values following(const Trace& trace, const std::function<bool(const Instruction&)>& is_chosen) {
    return spread_forwards(trace, is_chosen, [](const Instruction& /*one*/) { return true; });
}

Values varied_in(const Trace& trace) {
    return spread_forwards(
        trace, [](const Instruction& one) { return one.is_marked && passes_derivatives(one); },
        passes_derivatives);
}

Values active_in(const Trace& trace) {
    const Values varied = varied_in(trace);
    Values active(trace);
    for (bool grew = true; std::exchange(grew, false);) {
        for (std::size_t i = trace.code.size(); i-- > 0;) {
            const Instruction& one = trace.code[i];
            if (one.op != Op::output && !active.has(target_of(one, active))) continue;
            for (const Name source : sources_of(one, active))
                grew = (varied.has(source) && active.add(source)) || grew;
        }
    }
    return active;
}

}  // namespace optmc::adjoint
