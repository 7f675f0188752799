// Writes a program's values and their arithmetic as PTX, for the four paths of a lane.
//
// Value r of path k is in the register %v(4 r + k), or %c(4 r + k) if it is a condition. A constant
// is the same on every path, and is in %k(r). Every operation has `.rn`, which forbids fusing it
// with another.
#pragma once

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <vector>

#include "engine/cuda/ptx/fragments.hpp"
#include "engine/cuda/ptx/generator.hpp"
#include "engine/cuda/ptx/registers.hpp"

namespace optmc::cuda {

class PtxValues {
protected:
    PtxValues(const Program& program, const KernelKind& kind)
        : real_(kind.scalar()), bytes_(kind.precision == Precision::float64 ? 8 : 4) {
        for (const Instruction& one : program.code) {
            if (!gives_value(one.op)) continue;
            sources_.resize(std::max<std::size_t>(sources_.size(), one.result + 1));
            sources_[one.result] = &one;
        }
    }

    template <class... Values>
    void line(fmt::format_string<Values...> format, Values&&... values) {
        fmt::format_to(std::back_inserter(text_), format, std::forward<Values>(values)...);
        text_ += ";\n";
    }

    void label(std::string_view name, std::size_t number) {
        text_ += fmt::format("{}_{}:\n", name, number);
    }

    void declare_values() {
        const std::size_t values = sources_.size() + 1;
        line(".reg .{0} %v<{1}>, %k<{2}>;\n.reg .pred %c<{1}>, %go", real_, values * paths_per_lane,
             values);
    }

    static std::string wide(int word) {
        return fmt::format("{{%word{}, %word{}}}", word, word + 1);
    }

    [[nodiscard]] std::string name_of(std::int32_t value, int path) const {
        const Instruction& source = *sources_[value];
        if (source.op == Op::constant) return fmt::format("%k{}", value);
        if (source.op != Op::literal)
            return fmt::format("%{}{}", gives_condition(source.op) ? 'c' : 'v',
                               value * paths_per_lane + path);
        if (bytes_ == 8) return fmt::format("0d{:016X}", source.immediate);
        return fmt::format(
            "0f{:08X}",
            reinterpret<std::uint32_t>(static_cast<float>(reinterpret<double>(source.immediate))));
    }

    [[nodiscard]] std::vector<std::string> on_each_path(std::int32_t value) const {
        std::vector<std::string> names;
        for (int path = 0; value != Instruction::none && path < paths_per_lane; ++path)
            names.push_back(name_of(value, path));
        return names;
    }

    void paste(const std::string& name) {
        std::string& body = fragments_[name];
        if (body.empty()) body = fragment_named(name);
        text_ += body;
    }

    void give(int first_register, const std::vector<std::string>& values) {
        for (const std::string& value : values)
            line("mov.{} %x{}, {}", real_, first_register++, value);
    }

    void take(const std::vector<std::string>& results) {
        int number = x_register::arguments;
        for (const std::string& result : results) line("mov.{} {}, %x{}", real_, result, number++);
    }

    // The driver gives each of these instructions a branch for extreme operands. Four such branches
    // would keep the paths from overlapping, and take long to compile.
    void write_with_one_branch(const Instruction& one) {
        give(x_register::arguments, on_each_path(one.operands[0]));
        give(x_register::arguments + paths_per_lane, on_each_path(one.operands[1]));
        paste(one.op == Op::divide ? "optmc_divide_f64" : "optmc_sqrt_f64");
        take(on_each_path(one.result));
    }

    // clang-format off
    void write_arithmetic(const Instruction& one, int path) {
        const std::string result = name_of(one.result, path);
        std::vector<std::string> operands;
        for (const std::int32_t operand : one.operands) {
            if (operand != Instruction::none) operands.push_back(name_of(operand, path));
        }
        const auto plain = [&](std::string_view name, std::string_view type) {
            line("{}.{} {}, {}", name, type, result, fmt::join(operands, ", "));
        };
        const auto choose = [&](std::string_view test) {
            line("setp.{0}.{1} %go, {3}, {4};\nselp.{1} {2}, {3}, {4}, %go", test, real_, result, operands[0], operands[1]);
        };
        const auto library = [&](std::string_view name) {
            give(x_register::arguments, operands);
            paste(fmt::format("optmc_{}_{}", name, real_));
            take({result});
        };
        switch (one.op) {
            case Op::add:           return plain("add.rn", real_);
            case Op::subtract:      return plain("sub.rn", real_);
            case Op::multiply:      return plain("mul.rn", real_);
            case Op::divide:        return plain("div.rn", real_);
            case Op::fma:           return plain("fma.rn", real_);
            case Op::sqrt:          return plain("sqrt.rn", real_);
            case Op::min:           return choose("lt");
            case Op::max:           return choose("gt");
            case Op::negate:        return plain("neg", real_);
            case Op::magnitude:     return plain("abs", real_);
            case Op::positive_part: return library("positive_part");
            case Op::exp2:          return library("exp2");
            case Op::ln:            return library("ln");
            case Op::upper_tail:    return library("upper_tail");
            case Op::greater:       return plain("setp.gt", real_);
            case Op::at_least:      return plain("setp.ge", real_);
            case Op::equal:         return plain("setp.eq", real_);
            case Op::both:          return plain("and", "pred");
            case Op::either:        return plain("or", "pred");
            case Op::invert:        return plain("not", "pred");
            case Op::select:
                std::rotate(operands.begin(), operands.begin() + 1, operands.end());
                return plain("selp", real_);
            case Op::finite:
                return line("abs.f64 %cell, {1};\nsetp.lt.f64 %go, %cell, 0d{2:016X};\nselp.f64 {0}, {1}, 0d0000000000000000, %go", result, operands[0], reinterpret<std::uint64_t>(largest_finite));
            case Op::poisson:       return library("poisson");
            default:                return plain("mov", real_);
        }
    }
    // clang-format on

    std::string real_;  // the type of a number,
    int bytes_;         // and its size
    std::string text_;

private:
    std::vector<const Instruction*> sources_;  // the instruction that gives each value
    std::map<std::string, std::string> fragments_;
};

}  // namespace optmc::cuda
