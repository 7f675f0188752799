// The interpreter. Each instruction is a short loop over the paths that run together: a group of
// them in SIMD registers on the CPU backend, or one path on the host (evaluate.hpp).
#pragma once

#include <array>

#include "pricing/market/band.hpp"
#include "pricing/models/heston.hpp"
#include "pricing/program/execution.hpp"
#include "rng/math/poisson.hpp"

namespace optmc {

// Runs `Paths` paths in lanes of Real. Narrow is a lane type of which band_size fit in registers.
// A condition is held as the number 1 or 0.
template <Lanes Real, Lanes Narrow, int Paths>
class Interpreter {
    using Scalar = ScalarOf<Real>;

public:
    OPTMC_KERNEL explicit Interpreter(const Execution<Scalar>& run) : run_(run), row_(run.table) {}

    OPTMC_KERNEL void run() {
        std::array<Loop, most_nested_loops> loops;  // NOLINT(*-member-init): written first
        Loop* loop = loops.data();                  // past the innermost open one
        const Instruction* const last = run_.code + run_.last;
        for (const Instruction* next = run_.code + run_.first; next < last; ++next) {
            const Instruction& one = *next;
            const Instruction* const linked = run_.code + one.end;
            switch (one.op) {
                case Op::repeat:
                    *loop++ = {
                        .outer_row = row_, .pass = nullptr, .rows = whole(one).second, .passes = 0};
                    row_ = run_.lists + whole(one).first -
                           min<std::ptrdiff_t>(one.row_step(), 0) * (loop[-1].rows - 1);
                    break;
                case Op::pass:
                    loop[-1].pass = next;
                    loop[-1].passes = whole(one).first;
                    break;
                case Op::when:
                    if (whole(one).first == 0) next = linked;
                    break;
                case Op::where:
                    if (!holds_anywhere(one)) next = linked;
                    break;
                case Op::end:
                    if (linked->op != Op::repeat) break;
                    if (--loop[-1].passes > 0) {
                        next = loop[-1].pass;
                    } else if (--loop[-1].rows > 0) {
                        row_ += linked->row_step();
                        next = linked;
                    } else {
                        row_ = (--loop)->outer_row;
                    }
                    break;
                default: compute(one);
            }
        }
    }

private:
    struct Loop {
        const double* outer_row;
        const Instruction* pass;
        int rows;  // these two count down
        int passes;
    };

    [[nodiscard]] OPTMC_KERNEL WholeCell whole(const Instruction& one) const {
        return reinterpret<WholeCell>(row_[one.cell]);
    }
    [[nodiscard]] OPTMC_KERNEL Scalar* at(std::int32_t name) const {
        return run_.registers + std::ptrdiff_t{name} * Paths;
    }
    [[nodiscard]] OPTMC_KERNEL Scalar* in_memory(const Instruction& one) const {
        return run_.memory + (std::ptrdiff_t{whole(one).first} + one.offset) * Paths;
    }

    template <class Formula, class... Operands>
    static OPTMC_KERNEL void map(Scalar* result, Formula formula, Operands... operands) {
        OPTMC_EACH_LANE_TYPE
        for (int path = 0; path < Paths; path += width_of<Real>) {
            store(result + path, formula(load<Real>(operands + path)...));
        }
    }

    static OPTMC_KERNEL void copy(Scalar* to, const Scalar* from) {
        map(
            to, [](const Real& x) OPTMC_LAMBDA { return x; }, from);
    }

    static OPTMC_KERNEL void fill(Scalar* to, double number) {
        map(to, [=]() OPTMC_LAMBDA { return all<Real>(number); });
    }

    [[nodiscard]] OPTMC_KERNEL bool holds_anywhere(const Instruction& one) const {
        const Scalar* truths = at(one.operands[0]);
        Real most{0};
        OPTMC_EACH_LANE_TYPE
        for (int path = 0; path < Paths; path += width_of<Real>)
            most = max(most, load<Real>(truths + path));
        return any(most > Real{0});
    }

// The result of the instruction `one` is the expression, in its operands a, b and c.
#define OPTMC_UNARY(...)                                                         \
    map(                                                                         \
        at(one.result), [=](const Real& a) OPTMC_LAMBDA { return __VA_ARGS__; }, \
        at(one.operands[0]))
#define OPTMC_BINARY(...)                                                                      \
    map(                                                                                       \
        at(one.result), [](const Real& a, const Real& b) OPTMC_LAMBDA { return __VA_ARGS__; }, \
        at(one.operands[0]), at(one.operands[1]))
#define OPTMC_TERNARY(...)                                                                    \
    map(                                                                                      \
        at(one.result),                                                                       \
        [](const Real& a, const Real& b, const Real& c) OPTMC_LAMBDA { return __VA_ARGS__; }, \
        at(one.operands[0]), at(one.operands[1]), at(one.operands[2]))

    // clang-format off
    OPTMC_KERNEL void compute(const Instruction& one) const {
        const double* const cells = row_ + one.cell;
        switch (one.op) {
            case Op::literal:       return fill(at(one.result), reinterpret<double>(one.immediate));
            case Op::constant:      return fill(at(one.result), *cells);
            case Op::draw:          return draw(at(one.result));
            case Op::held:
            case Op::copy:          return copy(at(one.result), at(one.operands[0]));
            case Op::load:          return copy(at(one.result), in_memory(one));
            case Op::add:           return OPTMC_BINARY(a + b);
            case Op::subtract:      return OPTMC_BINARY(a - b);
            case Op::multiply:      return OPTMC_BINARY(a * b);
            case Op::divide:        return OPTMC_BINARY(a / b);
            case Op::fma:           return OPTMC_TERNARY(fma(a, b, c));
            case Op::sqrt:          return OPTMC_UNARY(sqrt(a));
            case Op::both:
            case Op::min:           return OPTMC_BINARY(min(a, b));
            case Op::either:
            case Op::max:           return OPTMC_BINARY(max(a, b));
            case Op::negate:        return OPTMC_UNARY(-a);
            case Op::magnitude:     return OPTMC_UNARY(magnitude(a));
            case Op::positive_part: return OPTMC_UNARY(positive_part(a));
            case Op::exp2:          return OPTMC_UNARY(exp2(a));
            case Op::ln:            return OPTMC_UNARY(ln(a));
            case Op::upper_tail:    return OPTMC_UNARY(upper_tail(a));
            case Op::poisson:       return OPTMC_UNARY(poisson_count(a, cells[0], cells[1]));
            case Op::lookup:        return lookup<false>(one);
            case Op::select:        return OPTMC_TERNARY(select(a > Real{0}, b, c));
            case Op::greater:       return OPTMC_BINARY(truth(a > b));
            case Op::at_least:      return OPTMC_BINARY(truth(a >= b));
            case Op::equal:         return OPTMC_BINARY(select(a >= b, truth(b >= a), Real{0}));
            case Op::invert:        return OPTMC_UNARY(Real{1} - a);
            case Op::store:         return copy(in_memory(one), at(one.operands[0]));
            case Op::correlate:     return correlate(one);
            case Op::rewind:        return run_.port->rewind();
            case Op::output:        return copy(run_.outputs + one.immediate * run_.output_stride, at(one.operands[0]));
            case Op::accumulate:    return accumulate(one);
            case Op::shortcut:      return heston_step(one);
            default:                return compute_in_reverse_pass(one);
        }
    }

    OPTMC_KERNEL void compute_in_reverse_pass(const Instruction& one) const {
        if constexpr (is_double<Real>) {
            const double* const cell = row_ + one.cell;
            switch (one.op) {
                case Op::slope:     return lookup<true>(one);
                case Op::finite:    return OPTMC_UNARY(select(Real{largest_finite} > magnitude(a), a, Real{0}));
                case Op::seed:      return seed(at(one.result));
                case Op::push:      return push(at(one.operands[0]));
                case Op::pop:       return pop(at(one.result));
                case Op::tally:     return run_.port->sink->tally(one, cell, at(one.operands[0]), nullptr);
                case Op::scatter:   return run_.port->sink->tally(one, cell, at(one.operands[0]), at(one.operands[1]));
                case Op::outer:     return run_.port->sink->tally(one, cell, run_.memory + std::ptrdiff_t{one.array} * Paths, run_.memory + std::ptrdiff_t{one.offset} * Paths);
                default:            return;
            }
        }
    }
    // clang-format on

#undef OPTMC_UNARY
#undef OPTMC_BINARY
#undef OPTMC_TERNARY

    template <class Mask>
    static OPTMC_KERNEL Real truth(const Mask& holds) {
        return select(holds, Real{1}, Real{0});
    }

    OPTMC_KERNEL void draw(Scalar* result) const {
        PathPort<Scalar>& port = *run_.port;
        if (port.next == port.end) port.refill();
        copy(result, port.next);
        port.next += Paths;
    }

    OPTMC_KERNEL void seed(Scalar* result) const {
        const Scalar* const seeds = run_.port->seeds;
        for (int path = 0; path < Paths; ++path) result[path] = seeds[path];
    }

    OPTMC_KERNEL void push(const double* values) const {
        std::uint32_t* const words = (run_.port->tape += Paths) - Paths;
        for (int path = 0; path < Paths; ++path)
            words[path] = static_cast<std::uint32_t>(
                (reinterpret<std::uint64_t>(values[path]) + (1U << 31)) >> 32);
    }

    OPTMC_KERNEL void pop(double* values) const {
        const std::uint32_t* const words = run_.port->tape -= Paths;
        for (int path = 0; path < Paths; ++path)
            values[path] = reinterpret<double>(std::uint64_t{words[path]} << 32);
    }

    OPTMC_KERNEL void accumulate(const Instruction& one) const {
        if (whole(one).first >= 0) run_.port->accumulate(whole(one).first, at(one.operands[0]));
    }

    template <bool GivesSlope>
    OPTMC_KERNEL void lookup(const Instruction& one) const {
        const double* const pieces = run_.lists + whole(one).first;
        const auto last = static_cast<Scalar>(whole(one).second - 1);
        const Scalar* const from = at(one.operands[0]);
        Scalar* const to = at(one.result);
        OPTMC_EACH_LANE_TYPE
        for (int path = 0; path < Paths; ++path) {
            const Scalar x = from[path];
            const double* const piece =
                pieces + 2 * static_cast<std::ptrdiff_t>(min(max(x, Scalar{0}), last));
            const auto slope = static_cast<Scalar>(piece[1]);
            to[path] = GivesSlope ? slope : fma(x, slope, static_cast<Scalar>(piece[0]));
        }
    }

    OPTMC_KERNEL void correlate(const Instruction& one) const {
        const double* factor = run_.lists + whole(one).second;
        Scalar* const first = in_memory(one);
        OPTMC_EACH_LANE_TYPE
        for (Scalar* normals = first; normals < first + Paths; normals += width_of<Narrow>) {
            correlate_in_place<Narrow>(
                factor, static_cast<int>(one.immediate),
                [=](std::ptrdiff_t j) OPTMC_LAMBDA { return load<Narrow>(normals + j * Paths); },
                [=](std::ptrdiff_t i, const Narrow& z)
                    OPTMC_LAMBDA { store(normals + i * Paths, z); });
        }
    }

    OPTMC_KERNEL void heston_step(const Instruction& one) const {
        Heston model;  // NOLINT(*-member-init): written next
        memcpy(static_cast<void*>(&model), row_ + one.cell, sizeof model);
        Scalar* const prices = at(one.operands[0]);
        Scalar* const variances = at(one.operands[1]);
        Scalar* const first = at(one.operands[2]);
        const Scalar* const second = at(one.operands[3]);
        OPTMC_EACH_LANE_TYPE
        for (int path = 0; path < Paths; path += width_of<Real>) {
            ModelState<Real> state{load<Real>(prices + path), load<Real>(variances + path)};
            store(first + path,
                  model.advance(state, {load<Real>(first + path), load<Real>(second + path)}));
            store(prices + path, state.model_price);
            store(variances + path, state.variance);
        }
    }

    const Execution<Scalar> run_;
    const double* row_;
};

}  // namespace optmc
