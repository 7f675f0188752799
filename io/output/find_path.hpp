// Finds one value in a result's tree, without building the rest.
#pragma once

#include <functional>
#include <string_view>

#include "io/output/tree_writer.hpp"

namespace optmc::io {

// Gives `target` the value at `path` in the tree that `describe` writes, and returns whether there
// is one. A path is keys and list indices joined by dots, such as "tails.0.var", or "" for the
// whole tree. A key may contain dots itself, as in "worst.0.moves.BRK.B".
bool find_path(const std::function<void(TreeWriter&)>& describe, std::string_view path,
               TreeWriter& target);

}  // namespace optmc::io
