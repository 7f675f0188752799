#include "pricing/program/registers.hpp"

#include <algorithm>
#include <span>

namespace optmc {
namespace {

constexpr std::int32_t no_register = Instruction::none;

// The instructions from a register's first write to its last use. A value that is used in a loop
// but made before it lives to the loop's end.
struct Life {
    int first = -1;
    int last = -1;
    bool is_variable = false;
};

bool writes(const Instruction& one, std::int32_t name) {
    return one.result == name ||
           (one.op == Op::shortcut && std::ranges::count(one.operands, name) > 0);
}

bool mentions(const Instruction& one, std::int32_t name) {
    return one.result == name || std::ranges::count(one.operands, name) > 0;
}

std::vector<Life> lives_of(const std::vector<Instruction>& code, std::size_t names) {
    std::vector<Life> lives(names);
    std::vector<Pair<int>> loops;  // the `pass` and the `end` of each open one, the outermost first
    std::vector<int> ends{static_cast<int>(code.size())};
    for (int i = 0; i < std::ssize(code); ++i) {
        const Instruction& one = code[i];
        if (one.op == Op::repeat) ends.push_back(one.end);
        if (one.op == Op::pass) loops.push_back({i, ends.back()});
        if (i == ends.back()) {
            ends.pop_back();
            loops.pop_back();
        }
        const auto use = [&](std::int32_t name) {
            if (name == no_register) return;
            Life& life = lives[name];
            life.is_variable = life.is_variable || (life.first >= 0 && writes(one, name));
            if (life.first < 0) life.first = i;
            const auto around = std::ranges::upper_bound(loops, life.first, {}, &Pair<int>::first);
            life.last = std::max(life.last, around == loops.end() ? i : around->second);
        };
        std::ranges::for_each(one.operands, use);
        use(one.result);
    }
    return lives;
}

std::span<Instruction> between(std::vector<Instruction>& code, int after, int before) {
    return std::span(code).subspan(after + 1, std::max(before - after - 1, 0));
}

bool is_written_in(std::span<const Instruction> code, std::int32_t name) {
    return std::ranges::any_of(code, [&](const Instruction& one) { return writes(one, name); });
}

void rename(std::vector<Instruction>& code, const Life& life, std::int32_t from, std::int32_t to) {
    const int end = std::min(life.last + 1, static_cast<int>(code.size()));
    for (Instruction& one : between(code, life.first - 1, end)) {
        std::ranges::replace(one.operands, from, to);
        if (one.result == from) one.result = to;
    }
}

}  // namespace

// A copy that has been made needless is left copying a register to itself, and then erased.
void remove_copies(std::vector<Instruction>& code, std::size_t names) {
    std::vector<Life> lives = lives_of(code, names);
    for (int i = 0; i < std::ssize(code); ++i) {
        if (code[i].op != Op::copy || lives[code[i].result].is_variable) continue;
        const Life& read = lives[code[i].result];
        const std::int32_t source = code[i].operands[0];
        if (!is_written_in(between(code, i, read.last), source)) {
            rename(code, read, code[i].result, source);
        }
    }
    const auto is_needless = [](const Instruction& one) {
        return one.op == Op::copy && one.result == one.operands[0];
    };
    for (Instruction& one : code) {
        if (is_needless(one)) one = {.op = Op::allocate};  // which keeps the regions' links
    }

    lives = lives_of(code, names);
    for (int i = 0; i < std::ssize(code); ++i) {
        if (code[i].op != Op::copy || lives[code[i].operands[0]].is_variable) continue;
        const Life& value = lives[code[i].operands[0]];
        const std::int32_t variable = code[i].result;
        const auto is_in_the_way = [&](const Instruction& one) {
            return (one.op >= Op::repeat && one.op <= Op::pass) || mentions(one, variable);
        };
        if (std::ranges::none_of(between(code, value.first, i), is_in_the_way) &&
            !is_written_in(between(code, i, value.last), variable)) {
            rename(code, value, code[i].operands[0], variable);
        }
    }
    std::erase_if(
        code, [&](const Instruction& one) { return one.op == Op::allocate || is_needless(one); });
}

// An instruction may write to a register that it reads for the last time, as each works path by
// path.
int share_registers(std::vector<Instruction>& code, std::size_t names) {
    const std::vector<Life> lives = lives_of(code, names);
    std::vector<std::vector<std::int32_t>> ending(code.size() + 1);
    std::vector<std::int32_t> shared(names, no_register);
    std::vector<std::int32_t> spare;
    int count = 0;
    for (int i = 0; i < std::ssize(code); ++i) {
        Instruction& one = code[i];
        for (std::int32_t& operand : one.operands) {
            if (operand != no_register) operand = shared[operand];
        }
        spare.insert(spare.end(), ending[i].begin(), ending[i].end());
        if (one.result == no_register) continue;
        if (shared[one.result] == no_register) {
            if (spare.empty()) spare.push_back(count++);
            shared[one.result] = spare.back();
            spare.pop_back();
            ending[std::max(lives[one.result].last, i + 1)].push_back(shared[one.result]);
        }
        one.result = shared[one.result];
    }
    return count;
}

}  // namespace optmc
