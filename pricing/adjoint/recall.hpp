// Gives a reverse pass the values of the walk forwards: from the tape, or by computing them again.
#pragma once

#include <map>
#include <vector>

#include "pricing/adjoint/code_writer.hpp"

namespace optmc::adjoint {

// Each register of the code is the index of its instruction, and is recalled under a second name.
// A *body* is one pass of a region without the regions inside it. Its values go onto the tape as
// it ends, and so come off before theirs.
class Recall {
public:
    explicit Recall(const Code& code) : code_(code), is_needed_(code.size()) {}

    static Name names_for(const Code& code) { return static_cast<Name>(2 * code.size()); }

    // Asks for a value, and returns its second name.
    Name operator()(Name name) {
        is_needed_[name] = true;
        return name + static_cast<Name>(code_.size());
    }

    // Writes what recalls the values of the body from `first` up to `end`, once all are asked for.
    void write_needed(std::size_t first, std::size_t end, CodeWriter& write);

    // Then writes what puts them on the tape, if a body ends at that index.
    void push_before(std::size_t index, CodeWriter& write) const;

private:
    [[nodiscard]] bool is_cheap(Name name, int depth) const;
    void need_operands_of(Name name);

    const Code& code_;
    std::vector<bool> is_needed_;
    std::map<std::size_t, std::vector<Name>> taped_;  // by the end of their body
};

}  // namespace optmc::adjoint
