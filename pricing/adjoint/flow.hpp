// Finds which of a trace's values depend on which. An Array in memory counts as one value.
#pragma once

#include <functional>
#include <vector>

#include "pricing/adjoint/code_writer.hpp"

namespace optmc::adjoint {

// A set of a trace's registers and arrays.
class Values {
public:
    explicit Values(const Trace& trace)
        : names_(names_in(trace.code)), members_(names_ + trace.memory) {}

    [[nodiscard]] bool has(Name name) const { return name != none && members_[name]; }
    [[nodiscard]] bool has_array_of(const Instruction& one) const { return has(array_of(one)); }

    // Returns whether it is new.
    bool add(Name name) { return name != none && !members_[name] && (members_[name] = true); }

    [[nodiscard]] Name array_of(const Instruction& one) const { return names_ + one.array; }

private:
    Name names_;
    std::vector<bool> members_;
};

// Those that the chosen instructions give, and all that are computed from them.
Values following(const Trace& trace, const std::function<bool(const Instruction&)>& is_chosen);

// Those that have a derivative by the marked numbers of the table. A count or a flag has none.
Values varied_in(const Trace& trace);

// Those of them by which the output has a derivative.
Values active_in(const Trace& trace);

}  // namespace optmc::adjoint
