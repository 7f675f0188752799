#include "pricing/program/simplify.hpp"

#include <algorithm>
#include <map>

#include "pricing/program/registers.hpp"

namespace optmc {
namespace {

using Code = std::vector<Instruction>;

// Sets each region's `end`, and each end's, after instructions have been moved or removed.
void link_regions(Code& code) {
    std::vector<std::int32_t> open;
    for (std::int32_t i = 0; i < std::ssize(code); ++i) {
        if (opens_region(code[i].op)) open.push_back(i);
        if (code[i].op != Op::end) continue;
        code[i].end = open.back();
        code[open.back()].end = i;
        open.pop_back();
    }
}

Code without_shortcut_bodies(const Code& code) {
    Code rest;
    for (std::size_t i = 0; i < code.size(); ++i) {
        rest.push_back(code[i]);
        if (code[i].op == Op::shortcut) i = code[i].end - 1;
    }
    return rest;
}

// An interpreter fills a whole register with each number. So every literal moves to the front,
// once, and each constant moves before its row's `pass`.
Code with_numbers_hoisted(const Code& code, std::size_t registers) {
    std::vector<Code> before(code.size());  // what goes before each `pass`
    std::vector<std::size_t> passes;
    std::map<std::uint64_t, std::int32_t> literals;
    std::vector<std::int32_t> names(registers, Instruction::none);
    for (std::size_t i = 0; i < code.size(); ++i) {
        const Instruction& one = code[i];
        if (one.op == Op::pass) passes.push_back(i);
        if (one.op == Op::end && code[one.end].op == Op::repeat) passes.pop_back();
        if (one.op == Op::constant) before[passes.back()].push_back(one);
        if (one.op != Op::literal) continue;
        const auto [first, is_new] = literals.try_emplace(one.immediate, one.result);
        names[one.result] = first->second;
        if (is_new) before[0].push_back(one);
    }
    Code hoisted;
    for (std::size_t i = 0; i < code.size(); ++i) {
        hoisted.insert(hoisted.end(), before[i].begin(), before[i].end());
        if (code[i].op == Op::literal || code[i].op == Op::constant) continue;
        for (std::int32_t& operand : hoisted.emplace_back(code[i]).operands) {
            if (operand >= 0 && names[operand] != Instruction::none) operand = names[operand];
        }
    }
    return hoisted;
}

}  // namespace

// A draw or a pop stays even if it is unused, as it moves on. A variable may be read earlier in a
// loop than it is written, so the search repeats until it finds nothing new.
Code without_dead_code(Code code) {
    std::vector<bool> live(code.size());
    const auto is_needed = [&](const Instruction& one) {
        return gives_value(one.op) ? live[one.result] || one.op == Op::draw || one.op == Op::pop
                                   : one.op != Op::allocate;
    };
    for (bool found = true; std::exchange(found, false);) {
        for (std::size_t i = code.size(); i-- > 0;) {
            if (!is_needed(code[i])) continue;
            for (const std::int32_t operand : code[i].operands) {
                if (operand != Instruction::none && !live[operand]) found = live[operand] = true;
            }
        }
    }
    std::erase_if(code, std::not_fn(is_needed));
    link_regions(code);
    return code;
}

std::uint64_t hash_of(std::span<const Instruction> code) {
    std::uint64_t hash = code.size();
    const auto add = [&](std::uint64_t word) {
        hash = (hash ^ word) * 0x9e3779b97f4a7c15;
        hash ^= hash >> 32;
    };
    const auto pair = [](std::int32_t a, std::int32_t b) {
        return reinterpret<std::uint64_t>(WholeCell{a, b});
    };
    for (const Instruction& one : code) {
        add(pair(static_cast<std::int32_t>(one.op), one.result));
        add(pair(one.operands[0], one.operands[1]));
        add(pair(one.operands[2], one.operands[3]));
        add(pair(one.cell, one.end));
        add(one.immediate ^ pair(one.array, one.offset));
    }
    return hash;
}

std::shared_ptr<const Program> new_program(const Trace& recorded, Derivation derive) {
    const Trace trace = derive != nullptr ? derive(recorded) : recorded;
    Program program{.code = without_dead_code(trace.code),
                    .compact = {},
                    .memory = trace.memory,
                    .own_cells = trace.own_cells};
    program.hash = hash_of(program.code);
    program.outputs =
        static_cast<int>(std::ranges::count(program.code, Op::output, &Instruction::op));

    Code& compact = program.compact = without_shortcut_bodies(program.code);
    link_regions(compact);
    compact = with_numbers_hoisted(compact, trace.code.size());
    link_regions(compact);
    remove_copies(compact, trace.code.size());
    link_regions(compact);
    program.registers = share_registers(compact, trace.code.size());
    program.first_pass =
        static_cast<int>(std::ranges::find(compact, Op::pass, &Instruction::op) - compact.begin());
    return std::make_shared<const Program>(std::move(program));
}

}  // namespace optmc
