#include "pricing/adjoint/jumps.hpp"

#include <algorithm>
#include <numbers>

#include "pricing/adjoint/flow.hpp"

namespace optmc::adjoint {
namespace {

constexpr double least_poisson_weight = 0x1p-8;
constexpr std::ptrdiff_t most_neighbours = 24;  // on each side, among which an edge is known again

bool is_edge(const Instruction& one, const Values& varied) {
    return one.is_marked &&
           (one.op == Op::poisson || (gives_condition(one.op) && (varied.has(one.operands[0]) ||
                                                                  varied.has(one.operands[1]))));
}

// Each value that an edge can change has a twin's value beside it, with a stamp. When a path picks
// another edge its stamp changes, and the older twin's values then give way to the path's own.
class TwinWriter {
public:
    TwinWriter(const Trace& trace, const Values& varied)
        : trace_(trace),
          varied_(varied),
          changed_(following(trace, [&](const Instruction& one) { return is_edge(one, varied); })),
          write_(names_in(trace.code)),
          twins_(trace.code.size()) {}

    Trace finish() {
        write_.code.push_back(trace_.code[0]);
        for (Name* state : {&total_weight_, &stamp_, &picked_, &dice_})
            *state = write_.variable(write_.literal(0));
        picked_distance_ = write_.variable(write_.literal(-1));
        for (const Instruction& one : trace_.code) {
            if (is_comparison(one.op) && is_edge(one, varied_))
                last_distances_.push_back(write_.variable(write_.literal(-1)));
        }
        for (std::size_t i = 1; i < trace_.code.size(); ++i) write_with_twin(i);
        return write_.finish(3 * trace_.memory, trace_.own_cells);
    }

private:
    struct Twin {
        Name value = none;
        Name stamp = none;
        int stretch = -1;
    };

    Name stamp() { return write_.get(stamp_); }

    Name choose(Name condition, Name if_true, Name if_false, bool among_conditions) {
        if (!among_conditions) return write_(Op::select, condition, if_true, if_false);
        const Name first = write_(Op::both, condition, if_true);
        return write_(Op::either, first, write_(Op::both, write_(Op::invert, condition), if_false));
    }

    Name twin_of(Name name) {
        if (!changed_.has(name)) return name;
        const Twin& twin = twins_[name];
        if (twin.stretch == stretch_) return twin.value;
        return choose(write_(Op::equal, twin.stamp, stamp()), twin.value, name,
                      gives_condition(trace_.code[name].op));
    }

    Instruction on_twins(Instruction one) {
        one.is_marked = false;
        for (Name& operand : one.operands) operand = twin_of(operand);
        return one;
    }

    void update(Name variable, Name condition, Name to) {
        write_.set(variable, write_(Op::select, condition, to, write_.get(variable)));
    }

    // Returns the paths that pick this edge. The low digits of `noise` serve as a random number.
    // The last one is multiplied first, as the distances from two edges may add up to a constant.
    Name pick(Name weight, Name place, Name distance, Name noise) {
        const Name total = write_(Op::add, write_.get(total_weight_), weight);
        write_.set(total_weight_, total);
        const Name stir = write_.literal(0x1p16 * std::numbers::pi);
        const Name last = write_.get(dice_);
        const Name turned = write_(Op::multiply, last, write_.literal(0x1p4 * std::numbers::e));
        const Name thrown = write_(Op::fma, noise, stir, turned);
        const Name large = write_.literal(0x1.8p52);
        const Name whole = write_(Op::subtract, write_(Op::add, thrown, large), large);
        const Name dice = write_(Op::subtract, thrown, whole);  // from -1/2 to 1/2
        write_.set(dice_, dice);
        const Name uniform = write_(Op::add, dice, write_.literal(0.5));
        const Name picks = write_(Op::greater, weight, write_(Op::multiply, uniform, total));
        update(stamp_, picks, total);
        update(picked_, picks, place);
        update(picked_distance_, picks, distance);
        ++stretch_;
        return picks;
    }

    Name twin_of_count(const Instruction& one) {
        const Name mean = write_.value({.op = Op::constant, .is_marked = true, .cell = one.cell});
        const Name weight =
            write_(Op::held, write_(Op::add, mean, write_.literal(least_poisson_weight)));
        const Name place = write_(Op::negate, write_(Op::divide, mean, weight));
        const Name picks = pick(weight, place, write_.literal(-1), one.operands[0]);
        return write_(Op::select, picks, write_(Op::add, one.result, write_.literal(1)),
                      one.result);
    }

    // Epanechnikov's kernel, of the distance in widths.
    Name weight_in_band(Name side, Name place) {
        const Name quarters = write_(Op::multiply, side, write_.literal(0.75));
        const Name squared = write_(Op::multiply, place, place);
        return write_(Op::multiply, quarters, write_(Op::subtract, write_.literal(1), squared));
    }

    // Whether this comparison or another was last at the very same distance from its edge.
    Name is_known(Name distance) {
        const std::ptrdiff_t end =
            std::min(met_ + most_neighbours + 1, std::ssize(last_distances_));
        Name known = none;
        for (auto i = std::max<std::ptrdiff_t>(met_ - most_neighbours, 0); i < end; ++i) {
            const Name is_same = write_(Op::equal, distance, write_.get(last_distances_[i]));
            known = known == none ? is_same : write_(Op::either, known, is_same);
        }
        return known;
    }

    // An edge may be met again, as when a running maximum has not moved or two levels are equal.
    // It counts only in the band that first met it, and a twin that crossed it stays across.
    Name twin_of_comparison(const Instruction& one) {
        const Instruction twin = on_twins(one);
        const Name gap = write_(Op::finite, write_(Op::subtract, one.operands[0], one.operands[1]));
        const Name is_above = write_(Op::greater, gap, write_.literal(0));
        const Name distance = write_(Op::select, is_above, gap, write_(Op::negate, gap));
        const Name narrowing = write_(Op::seed);
        const Name per_width = write_(Op::multiply, narrowing, write_.constant(one.cell));
        const Name place = write_(Op::multiply, distance, per_width);
        const Name above = write_.constant(one.cell + 1);
        const Name side = write_(Op::select, is_above, above, write_.constant(one.cell + 2));
        const Name weighted = write_(Op::multiply, place, side);
        const Name has_band = write_(Op::greater, weighted, write_.literal(0));
        const Name is_near =
            write_(Op::both, has_band, write_(Op::greater, write_.literal(1), place));
        const Name is_again = is_known(distance);
        write_.set(last_distances_[met_++],
                   write_(Op::select, has_band, distance, write_.literal(-1)));

        const Name twin_distance =
            write_(Op::magnitude, write_(Op::subtract, twin.operands[0], twin.operands[1]));
        const Name stays_across = write_(
            Op::both, is_again, write_(Op::equal, twin_distance, write_.get(picked_distance_)));
        const Name holds = write_.value(twin);
        const Name unpicked = choose(stays_across, write_(Op::invert, holds), holds, true);

        const Name counts = write_(Op::both, is_near, write_(Op::invert, is_again));
        const Name in_band = weight_in_band(side, place);
        const Name weight = write_(Op::select, counts, in_band, write_.literal(0));
        const Name picks =
            pick(weight, place, distance, write_(Op::min, place, write_.literal(64)));
        return choose(picks, write_(Op::invert, one.result), unpicked, true);
    }

    // A path that moves nearer its edge is likelier to have its twin's outcome.
    void write_output(const Instruction& one) {
        const Name outcome = one.operands[0];
        const Name loss = write_(Op::finite, write_(Op::subtract, outcome, twin_of(outcome)));
        const Name weighted =
            write_(Op::held, write_(Op::multiply, loss, write_.get(total_weight_)));
        write_.effect(Op::output, one, write_(Op::fma, weighted, write_.get(picked_), outcome));
    }

    void write_copy(std::size_t index, const Instruction& one) {
        Twin from{.value = one.operands[0]};
        if (changed_.has(from.value)) from = twins_[from.value];
        if (from.stamp == none) from.stamp = stamp();
        Twin& to = twins_[one.result];
        if (one.result == static_cast<Name>(index)) {
            to.value = write_.variable(from.value);
            to.stamp = write_.variable(from.stamp);
        } else {
            write_.set(to.value, from.value);
            write_.set(to.stamp, from.stamp);
        }
    }

    void write_with_twin(std::size_t index) {
        Instruction one = trace_.code[index];
        if (one.op == Op::output) return write_output(one);
        if (one.op == Op::where && changed_.has(one.operands[0]))
            one.operands[0] = write_(Op::either, one.operands[0], twin_of(one.operands[0]));
        write_.code.push_back(one);
        if (opens_region(one.op) || one.op == Op::end) ++stretch_;
        if (one.op == Op::store && changed_.has_array_of(one)) {
            write_.store(one, trace_.memory, twin_of(one.operands[0]));
            write_.store(one, 2 * trace_.memory, stamp());
        }
        if (!changed_.has(one.result)) return;
        if (one.op == Op::copy) return write_copy(index, one);
        Twin& twin = twins_[one.result];
        if (one.op == Op::load) {
            twin.value = write_.load(one, trace_.memory);
            twin.stamp = write_.load(one, 2 * trace_.memory);
            return;
        }
        if (is_edge(one, varied_)) {
            twin.value = one.op == Op::poisson ? twin_of_count(one) : twin_of_comparison(one);
        } else {
            twin.value = write_.value(on_twins(one));
        }
        twin.stamp = stamp();
        twin.stretch = stretch_;
    }

    const Trace& trace_;
    const Values& varied_;
    Values changed_;
    CodeWriter write_;
    std::vector<Twin> twins_;  // by register
    int stretch_ = 0;          // of code in which no path can pick another edge
    std::ptrdiff_t met_ = 0;   // the comparisons so far that are edges

    // These are variables of the program.
    Name total_weight_ = none;     // of the edges so far
    Name stamp_ = none;            // that total, when the path last picked one
    Name picked_ = none;           // how far from that edge it was, in widths
    Name picked_distance_ = none;  // and in the units of the comparison
    Name dice_ = none;
    std::vector<Name> last_distances_;  // from each comparison's edge, or -1 if it had no band
};

}  // namespace

Trace with_jumps(const Trace& trace) {
    const Values varied = varied_in(trace);
    const auto is_an_edge = [&](const Instruction& one) { return is_edge(one, varied); };
    return std::ranges::any_of(trace.code, is_an_edge) ? TwinWriter(trace, varied).finish() : trace;
}

bool divides_at_a_kink(const Trace& trace) {
    const auto is_size = [&](Name name) { return trace.code[name].op == Op::magnitude; };
    return std::ranges::any_of(trace.code, [&](const Instruction& one) {
        if (one.op != Op::divide || !(is_size(one.operands[0]) || is_size(one.operands[1])))
            return false;
        const Values varied = varied_in(trace);
        return varied.has(one.operands[0]) && varied.has(one.operands[1]) &&
               (is_size(one.operands[1]) || trace.code[one.operands[1]].op == Op::subtract);
    });
}

Trace pilot_of(const Trace& trace) {
    const Values varied = varied_in(trace);
    CodeWriter write(names_in(trace.code));
    bool has_edges = false;
    for (const Instruction& one : trace.code) {
        if (one.op != Op::output) write.code.push_back(one);
        if (one.op == Op::poisson || !is_edge(one, varied)) continue;
        write.effect(Op::tally, one, write(Op::subtract, one.operands[0], one.operands[1]));
        write.code.back().immediate = static_cast<std::uint64_t>(one.op);
        has_edges = true;
    }
    return has_edges ? write.finish(trace.memory, trace.own_cells) : Trace{};
}

}  // namespace optmc::adjoint
