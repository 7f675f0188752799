#include "pricing/adjoint/reverse.hpp"

#include <algorithm>
#include <numbers>
#include <set>
#include <stdexcept>

#include "pricing/adjoint/flow.hpp"
#include "pricing/adjoint/recall.hpp"

namespace optmc::adjoint {
namespace {

class ReverseWriter {
public:
    explicit ReverseWriter(const Trace& trace)
        : trace_(trace),
          code_(trace.code),
          active_(active_in(trace)),
          recall_(trace.code),
          write_(Recall::names_for(trace.code)),
          adjoints_(code_.size(), none) {}

    Trace finish() {
        write_body(1, code_.size());
        const Code backward = std::exchange(write_.code, {});
        for (std::size_t i = 0; i < code_.size(); ++i) write_forward(i);
        recall_.push_before(code_.size(), write_);
        write_.code.insert(write_.code.end(), backward.begin(), backward.end());
        return write_.finish(2 * trace_.memory + most_correlated_, trace_.own_cells);
    }

private:
    void write_forward(std::size_t index) {
        const Instruction& one = code_[index];
        recall_.push_before(index, write_);
        if (one.op == Op::correlate && active_.has_array_of(one)) {
            for (int i = 0; i < static_cast<int>(one.immediate); ++i)
                write_.effect(Op::push, {}, write_.load(one, i));
        }
        if (one.op != Op::output) write_.code.push_back(one);
    }

    // The instructions from `first` up to `end` are one pass of a region, or the whole program.
    void write_body(std::size_t first, std::size_t end) {
        const auto start = std::ssize(write_.code);
        for (std::size_t i = end; i-- > first;) {
            if (code_[i].op == Op::end) {
                i = code_[i].end;
                write_region(i);
            } else {
                write_adjoint(code_[i]);
            }
        }
        const Code adjoints(write_.code.begin() + start, write_.code.end());
        write_.code.resize(start);
        recall_.write_needed(first, end, write_);
        write_.code.insert(write_.code.end(), adjoints.begin(), adjoints.end());
    }

    // The adjoints of values from outside the region last in variables while it runs.
    void write_region(std::size_t first) {
        Instruction opening = code_[first];
        std::set<Name> outer;
        bool is_active = false;
        for (auto i = static_cast<Name>(first); i < opening.end; ++i) {
            const Instruction& one = code_[i];
            const bool stores = one.op == Op::store || one.op == Op::correlate;
            if (!(stores ? active_.has_array_of(one) : active_.has(one.result))) continue;
            is_active = true;
            for (const Name name :
                 {one.result, one.operands[0], one.operands[1], one.operands[2]}) {
                if (active_.has(name) && name < static_cast<Name>(first)) outer.insert(name);
            }
        }
        if (!is_active) return;

        std::vector<Pair<Name>> homes;
        homes.reserve(outer.size());
        for (const Name name : outer) homes.push_back({name, write_.variable(or_zero(name))});
        const auto fetch = [&] {
            for (const auto [name, home] : homes) adjoints_[name] = write_.get(home);
        };
        const bool is_loop = opening.op == Op::repeat;
        if (is_loop) opening.immediate = -opening.immediate;
        if (opening.op == Op::where) opening.operands[0] = recall_(opening.operands[0]);
        write_.code.push_back(opening);
        if (is_loop) write_.code.push_back(code_[first + 1]);
        fetch();
        write_body(first + (is_loop ? 2 : 1), opening.end);
        for (const auto [name, home] : homes) write_.set(home, or_zero(name));
        write_.code.push_back({.op = Op::end});
        fetch();
    }

    Name or_zero(Name name) {
        return adjoints_[name] == none ? write_.literal(0) : adjoints_[name];
    }

    void add(Name to, Name term) {
        if (!active_.has(to)) return;
        adjoints_[to] = adjoints_[to] == none ? term : write_(Op::add, adjoints_[to], term);
    }

    // Adds bar * factor(), and does not ask for the factor unless it is needed.
    template <class Factor>
    void add(Name to, Name bar, Factor factor) {
        if (!active_.has(to)) return;
        const Name by = factor();
        adjoints_[to] = adjoints_[to] == none ? write_(Op::multiply, bar, by)
                                              : write_(Op::fma, bar, by, adjoints_[to]);
    }

    Name over(double number, Name name) {
        const Name above = write_.literal(number);
        return write_(Op::finite, write_(Op::divide, above, recall_(name)));
    }

    Name times(double number, Name value) {
        return write_(Op::multiply, value, write_.literal(number));
    }

    Name minus_density(Name z) {
        const Name squared = write_(Op::multiply, recall_(z), recall_(z));
        const Name bounded = write_(Op::min, squared, write_.literal(36 * 36));
        return times(-std::numbers::inv_sqrtpi / std::numbers::sqrt2,
                     write_(Op::exp2, times(-std::numbers::log2e / 2, bounded)));
    }

    // Only draws are correlated, so the adjoint goes to the factor alone.
    void write_correlation(const Instruction& one) {
        const auto size = static_cast<int>(one.immediate);
        const int draws = 2 * trace_.memory;
        most_correlated_ = std::max(most_correlated_, size);
        for (int i = size; i-- > 0;) write_.store(one, draws + i - one.array, write_(Op::pop));
        write_.code.push_back({.op = Op::outer,
                               .cell = one.cell,
                               .immediate = one.immediate,
                               .array = trace_.memory + one.array,
                               .offset = draws});
    }

    // An array's adjoints lie after the program's own memory.
    void write_adjoint(const Instruction& one) {
        if (one.op == Op::output) {
            const Name seed = write_(Op::seed);
            return add(one.operands[0], write_(Op::min, seed, write_.literal(1)));
        }
        if (one.op == Op::correlate && active_.has_array_of(one)) return write_correlation(one);
        if (one.op == Op::store && active_.has_array_of(one)) {
            add(one.operands[0], write_.load(one, trace_.memory));
            return write_.store(one, trace_.memory, write_.literal(0));
        }
        if (one.result == none || adjoints_[one.result] == none) return;
        hand_back(one, std::exchange(adjoints_[one.result], none));
    }

    // The chain rule, for the adjoint `bar` of the instruction's result.
    void hand_back(const Instruction& one, Name bar) {
        const Name a = one.operands[0];
        const Name b = one.operands[1];
        const Name c = one.operands[2];
        switch (one.op) {
            case Op::constant: return write_.effect(Op::tally, one, bar);
            case Op::load:
                return write_.store(one, trace_.memory,
                                    write_(Op::add, write_.load(one, trace_.memory), bar));
            case Op::copy:
            case Op::finite: return add(a, bar);
            case Op::negate: return add(a, write_(Op::negate, bar));
            case Op::add: add(a, bar); return add(b, bar);
            case Op::subtract: add(a, bar); return add(b, write_(Op::negate, bar));
            case Op::fma: add(c, bar); [[fallthrough]];
            case Op::multiply:
                add(a, bar, [&] { return recall_(b); });
                return add(b, bar, [&] { return recall_(a); });
            case Op::divide:
                bar = write_(Op::multiply, bar, over(1, b));
                add(a, bar);
                return add(b, bar, [&] {
                    return write_(Op::negate, write_(Op::finite, recall_(one.result)));
                });
            case Op::sqrt: return add(a, bar, [&] { return over(0.5, one.result); });
            case Op::ln: return add(a, bar, [&] { return over(1, a); });
            case Op::exp2:
                return add(a, bar, [&] {
                    return times(std::numbers::ln2, write_(Op::finite, recall_(one.result)));
                });
            case Op::upper_tail: return add(a, bar, [&] { return minus_density(a); });
            case Op::lookup:
                if (one.is_marked) write_.effect(Op::scatter, one, recall_(a), bar);
                return add(a, bar, [&] {
                    return write_.value({.op = Op::slope,
                                         .operands = {recall_(a), none, none, none},
                                         .cell = one.cell});
                });
            case Op::select:
                add(b, write_(Op::select, recall_(a), bar, write_.literal(0)));
                return add(c, write_(Op::select, recall_(a), write_.literal(0), bar));
            default: throw std::logic_error("an instruction has no derivative");
        }
    }

    const Trace& trace_;
    const Code& code_;
    Values active_;
    Recall recall_;
    CodeWriter write_;
    std::vector<Name> adjoints_;  // of each register so far, or none for 0
    int most_correlated_ = 0;
};

}  // namespace

Trace reversed(const Trace& trace) {
    return ReverseWriter(trace).finish();
}

}  // namespace optmc::adjoint
