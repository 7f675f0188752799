// A contract as a tree. The parser builds it, and the checker and the analysis fill in the rest.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "optmc/contract.hpp"
#include "pricing/contracts/source.hpp"

namespace optmc::contracts {

inline constexpr int absent = -1;  // in place of an index

// What a value may change with.
enum class Stage {
    fixed,  // nothing: the terms settle it
    dated,  // the date, so the host can still compute it
    path,
};

// What a value may be on a path that has no fault. Sums and products are not checked, so they may
// overflow, and infinities may then give NaN. Only a value of `any` range needs a test for that.
enum class Range { finite, infinite, any };

enum class Kind {
    number,
    name,
    index,  // a name, and a place in its list
    negate,
    add,
    subtract,
    multiply,
    divide,
    power,
    abs,
    exp,
    log,
    sqrt,
    min,  // these four take the elements of one operand, or several operands
    max,
    sum,
    mean,
    compare,  // a chain, with a relation between each operand and the next
    both,
    either,
    invert,
    choose,   // a condition, the value where it holds, and the value elsewhere
    payment,  // its operand, which must be small enough to pay
};

enum class Relation { less, at_most, greater, at_least, equal, unequal };

struct Expression {
    Kind kind = Kind::number;
    Place place = 0;
    std::vector<int> operands{};  // in Script::expressions
    double number = 0;
    std::string name{};
    std::vector<Relation> relations{};
    int height = 1;

    int symbol = absent;  // of a name
    bool is_condition = false;

    Stage stage = Stage::fixed;
    Range range = Range::finite;
    int site = absent;  // if it can fail
};

enum class Action { assign, pay, exercise, redeem, stop, branch };

struct Statement {
    Action action = Action::stop;
    Place place = 0;
    int expression = absent;
    std::string name{};  // that it assigns to
    std::vector<Statement> then{};
    std::vector<Statement> otherwise{};

    int symbol = absent;
    bool is_tally = false;        // it is as `n = n + 1`, and only the expiry reads n
    std::vector<int> assigned{};  // the symbols that either side of a branch assigns to
};

// The built-in names come first, and each one's symbol has the number of its role.
enum class Role { spot, initial, low, high, time, count, sign, term, schedule, state, local };

inline constexpr std::array<std::string_view, 7> built_in_names{"spot", "initial", "low", "high",
                                                                "time", "count",   "sign"};

struct Symbol {
    std::string name{};
    Role role = Role::local;
    Place place = 0;
    int expression = absent;  // a term's default, or a state's first value

    bool is_condition = false;
    bool is_read = false;
    int uses_before_expiry = 0;  // its reads and assignments in the blocks of other dates

    Stage stage = Stage::fixed;
    Range range = Range::finite;
};

struct Block {
    std::string schedule{};
    Place place = 0;
    std::vector<Statement> statements{};

    std::vector<int> assigned{};
    bool pays = false;
    bool stops = false;
    int exercises = 0;  // how many of those statements it has
    int redeems = 0;
    int clock_uses = 0;  // the reads and states for which the host must see each run
};

}  // namespace optmc::contracts

namespace optmc {

struct Script {
    contracts::Source source{};
    std::vector<contracts::Expression> expressions{};  // each comes after its operands
    std::vector<contracts::Symbol> symbols{};
    std::vector<contracts::Block> blocks{};

    std::vector<ContractTerm> terms{};
    std::vector<int> sites{};  // the expression at each

    [[nodiscard]] bool reads(contracts::Role role) const {
        return symbols.at(static_cast<std::size_t>(role)).is_read;
    }
};

}  // namespace optmc
