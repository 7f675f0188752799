// Records a program and its table, as code runs on Traced values (traced.hpp).
//
// The body of a loop runs on the host once for each row. The first run records its instructions,
// and every run adds a row of its constants to the table. So a body must do the same operations
// each time, and may pass values to the outside only through a Variable or an Array.
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "pricing/program/program.hpp"
#include "pricing/program/traced.hpp"

namespace optmc {

// A program as it was recorded, before it is simplified (simplify.hpp).
struct Trace {
    std::vector<Instruction> code;
    int memory = 0;
    int own_cells = 0;

    friend bool operator==(const Trace&, const Trace&) = default;
};

struct LabelledCell {
    std::int32_t label;
    std::size_t cell;  // in the table
};

struct Recording {
    Trace trace;
    std::vector<double> table;
    std::vector<LabelledCell> labels{};
    bool shares_comparisons = false;  // marked ones, among the elements of a list
};

// The cells of a marked comparison. Paths whose two sides are within a width of each other stand
// for those on which they are equal, with these weights (pricing/adjoint/jumps.hpp).
struct EdgeBand {
    double per_width = 0;
    double weight_above = 0;
    double weight_below = 0;
};

// A value that can change, and so outlast a pass of a loop.
class Variable {
public:
    Variable(Recorder& recorder, const Traced& first);

    [[nodiscard]] Traced get() const;
    void set(const Traced& value) const;

private:
    friend class Recorder;

    Recorder* recorder_;
    std::int32_t register_;
};

// A list of variables. One so short that Recorder::for_each unrolls it stays in registers.
class Array {
public:
    enum class Storage { by_size, memory };

    // Each element must be set before it is read. An index that changes from row to row of any loop
    // but for_each(size) needs Storage::memory.
    Array(Recorder& recorder, int size, Storage storage = Storage::by_size);

    [[nodiscard]] int size() const { return size_; }
    [[nodiscard]] Traced get(int index) const;
    void set(int index, const Traced& value) const;

private:
    friend class Recorder;

    Recorder* recorder_;
    int size_;
    int place_ = 0;                    // in memory,
    std::vector<Variable> variables_;  // unless it has these
};

// What some bodies added to their rows when they first ran. See Recorder::as_before.
class Memo {
    friend class Recorder;

    struct Run {
        std::size_t end = 0;  // in the code
        std::vector<double> cells;
        std::vector<LabelledCell> labels;  // in `cells`
    };
    std::map<std::size_t, Run> runs_;  // by their first instructions
};

class Recorder {
public:
    using Body = std::function<void()>;

    explicit Recorder(int most_unrolled = 4);
    Recorder(const Recorder&) = delete;
    Recorder& operator=(const Recorder&) = delete;

    // An instruction that gives a value. One operand at least is not known.
    static Traced record(Op op, std::initializer_list<Traced> operands);

    // The recorder of a value that is not known.
    static Recorder& of(const Traced& value) { return *value.recorder_; }

    Traced draw();
    void rewind();
    Traced poisson(const Traced& uniform, double mean, double chance_of_none);

    // Puts numbers that many rows use into the table once, and returns their place.
    int share(std::span<const double> numbers);

    // The same for a function's values at 1, 2 and so on. It is linear between them, and flat
    // beyond.
    WholeCell share_nodes(std::span<const double> nodes);

    // That function at x.
    Traced lookup(const Traced& x, WholeCell pieces);

    // Multiplies normals in memory by a shared factor (pricing/market/band.hpp).
    void correlate(const Array& normals, int factor);

    // Gives one of the first channels its value. That must happen once on each path.
    void output(int channel, const Traced& value);

    // Adds a value to one of the later channels, or to none if `channel` is negative.
    void accumulate(int channel, const Traced& value);

    // A loop over at least one row. body(row) returns how many times in a row it is to run.
    void repeat(std::size_t rows, const std::function<int(std::size_t row)>& body);

    // Runs body(0) to body(count - 1): one after another if `unrolls(count)`, else as a loop.
    void for_each(int count, const std::function<void(int index)>& body);
    [[nodiscard]] bool unrolls(int count) const { return count <= most_unrolled_; }

    // The same over a contract's list. A reverse pass knows an edge again only if each element has
    // its own comparisons, so this unrolls more while they are marked.
    void for_each_element(int count, const std::function<void(int index)>& body);
    static constexpr int most_elements_unrolled = 16;

    // Runs the body in those rows of the loop around it for which `runs` is true.
    void when(bool runs, const Body& body);

    // For a body whose numbers are the same in each row. It runs in the first, and the later rows
    // take its cells from the memo, and so share the rows of its own loops.
    void as_before(Memo& memo, const Body& body);

    // The body may be skipped if the condition fails on all the paths that run together.
    void where(const Condition& condition, const Body& body);

    // The body is Heston::advance, which the CPU runs precompiled, from a copy of the model in
    // `constants`. It reads the model price, the variance and two normals from the variables, and
    // leaves the first two and the move's variance in them.
    void shortcut(std::span<const double> constants, const std::array<Variable, 4>& variables,
                  const Body& body);

    // Whether to mark each comparison from now on, and give it a blank EdgeBand. Returns the old
    // choice.
    bool mark_comparisons(bool marks) { return std::exchange(marks_comparisons_, marks); }

    // The size of the table so far.
    [[nodiscard]] std::size_t cells() const { return lists_.size(); }

    // Makes room for a large table at once, as fresh memory costs more than filling it.
    void reserve(std::size_t cells) { lists_.reserve(cells); }

    Recording finish();

private:
    friend class Variable;
    friend class Array;

    std::int32_t emit(Instruction instruction);
    Traced value_of(Instruction instruction);
    std::int32_t register_of(const Traced& value);
    std::int32_t register_of(const Condition& condition);
    std::int32_t add_cell(double number);
    std::int32_t add_cell(WholeCell cell);
    int allocate(int size);
    void region(Instruction opening, const Body& body);
    int place_of_rows(std::size_t opening, std::span<const double> rows);

    Trace trace_;
    std::size_t next_ = 0;       // short of the code's end while a loop's later rows are run
    std::vector<double> rows_;   // the rows of the loops that are open, the innermost last
    std::size_t row_start_ = 0;  // in rows_
    std::vector<double> lists_;  // the rows of the loops that have ended
    std::vector<LabelledCell> row_labels_;  // these two are of rows_ and of lists_
    std::vector<LabelledCell> list_labels_;
    std::map<std::size_t, WholeCell> last_lists_;  // by loop; of no cells if it has numbers
    bool marks_comparisons_ = false;
    bool shares_comparisons_ = false;
    int depth_ = 0;
    int most_unrolled_;
};

// These two stand in for the functions of rng/ that branch on a path's values.

inline Traced poisson_count(const Traced& u, double mean, double chance_of_none) {
    return Recorder::of(u).poisson(u, mean, chance_of_none);
}

template <class Values, class Other>
Values replace_where(const Condition& condition, const Values& usual, Other other) {
    Recorder& recorder = Recorder::of(condition.truth);
    const auto& [usual_first, usual_second] = usual;
    const Variable first(recorder, usual_first);
    const Variable second(recorder, usual_second);
    recorder.where(condition, [&] {
        const auto [other_first, other_second] = other();
        first.set(select(condition, other_first, first.get()));
        second.set(select(condition, other_second, second.get()));
    });
    return {first.get(), second.get()};
}

}  // namespace optmc
