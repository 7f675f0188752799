// Parses an expression. Operators bind as in Python.
#pragma once

#include "pricing/contracts/cursor.hpp"
#include "pricing/contracts/script.hpp"

namespace optmc::contracts {

// Both add to the script's expressions, and return the index of the last that they add.
int parse_expression(Cursor& cursor, Script& script);
int add_expression(Script& script, Expression expression);

}  // namespace optmc::contracts
