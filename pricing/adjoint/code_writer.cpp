#include "pricing/adjoint/code_writer.hpp"

#include <algorithm>

namespace optmc::adjoint {
namespace {

// Each register becomes the index of the instruction that first writes it.
void renumber(Code& code) {
    std::vector<Name> names(names_in(code), none);
    for (Name index = 0; Instruction & one : code) {
        for (Name& operand : one.operands) {
            if (operand != none) operand = names[operand];
        }
        if (one.result != none) {
            if (names[one.result] == none) names[one.result] = index;
            one.result = names[one.result];
        }
        ++index;
    }
}

}  // namespace

Name names_in(const Code& code) {
    return std::ranges::max(code, {}, &Instruction::result).result + 1;
}

Trace CodeWriter::finish(int memory, int own_cells) {
    renumber(code);
    Trace trace{without_dead_code(std::move(code)), memory, own_cells};
    renumber(trace.code);
    return trace;
}

}  // namespace optmc::adjoint
