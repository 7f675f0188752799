#include "pricing/program/recorder.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <utility>

namespace optmc {
namespace {

constexpr std::int32_t none = Instruction::none;

std::int32_t whole(std::size_t count) {
    return static_cast<std::int32_t>(count);
}

// How many of an instruction's first operands are conditions.
std::size_t conditions_among_operands(Op op) {
    if (op == Op::both || op == Op::either) return 2;
    return op == Op::select || op == Op::invert ? 1 : 0;
}

bool has_numbers(const Instruction& one) {
    return one.op == Op::constant || one.op == Op::poisson || one.op == Op::shortcut ||
           one.is_marked;
}

}  // namespace

Variable::Variable(Recorder& recorder, const Traced& first)
    : recorder_(&recorder),
      register_(recorder.emit(
          {.op = Op::copy, .operands = {recorder.register_of(first), none, none, none}})) {}

Traced Variable::get() const {
    return recorder_->value_of({.op = Op::copy, .operands = {register_, none, none, none}});
}

void Variable::set(const Traced& value) const {
    recorder_->emit({.op = Op::copy,
                     .result = register_,
                     .operands = {recorder_->register_of(value), none, none, none}});
}

Array::Array(Recorder& recorder, int size, Storage storage) : recorder_(&recorder), size_(size) {
    if (storage == Storage::memory || !recorder.unrolls(size)) {
        place_ = recorder.allocate(size);
        return;
    }
    variables_.reserve(size);
    for (int i = 0; i < size; ++i) variables_.emplace_back(recorder, 0.0);
}

Traced Array::get(int index) const {
    if (!variables_.empty()) return variables_.at(index).get();
    return recorder_->value_of(
        {.op = Op::load, .cell = recorder_->add_cell(WholeCell{place_ + index}), .array = place_});
}

void Array::set(int index, const Traced& value) const {
    if (!variables_.empty()) return variables_.at(index).set(value);
    recorder_->emit({.op = Op::store,
                     .operands = {recorder_->register_of(value), none, none, none},
                     .cell = recorder_->add_cell(WholeCell{place_ + index}),
                     .array = place_});
}

Recorder::Recorder(int most_unrolled) : most_unrolled_(most_unrolled) {
    trace_.code.reserve(128);
    emit({.op = Op::pass});
}

// Returns the instruction's number, which is also the register of any new value that it gives.
[[gnu::always_inline]] inline std::int32_t Recorder::emit(Instruction instruction) {
    const std::int32_t number = whole(next_++);
    if (gives_value(instruction.op) && instruction.result == none) instruction.result = number;
    if (next_ > trace_.code.size()) {
        trace_.code.push_back(instruction);
        return number;
    }
    const Instruction& recorded = trace_.code[number];
    instruction.end = recorded.end;
    if (instruction.op == Op::repeat) instruction.immediate = recorded.immediate;
    if (instruction != recorded) throw std::logic_error("a loop's rows differ in their operations");
    return number;
}

[[gnu::always_inline]] inline Traced Recorder::value_of(Instruction instruction) {
    Traced value;
    value.recorder_ = this;
    value.register_ = emit(instruction);
    return value;
}

[[gnu::always_inline]] inline std::int32_t Recorder::register_of(const Traced& value) {
    if (!value.is_known()) return value.register_;
    if (value.label_ != Traced::no_label) row_labels_.push_back({value.label_, rows_.size()});
    if (!value.is_literal()) return emit({.op = Op::constant, .cell = add_cell(value.number())});
    return emit({.op = Op::literal, .immediate = reinterpret<std::uint64_t>(value.number())});
}

std::int32_t Recorder::register_of(const Condition& condition) {
    if (!condition.truth.is_known()) return condition.truth.register_;
    return emit({.op = Op::greater,
                 .operands = {register_of(condition.truth), register_of(Traced{0}), none, none}});
}

[[gnu::always_inline]] inline std::int32_t Recorder::add_cell(double number) {
    rows_.push_back(number);
    return whole(rows_.size() - 1 - row_start_);
}

std::int32_t Recorder::add_cell(WholeCell cell) {
    return add_cell(reinterpret<double>(cell));
}

int Recorder::allocate(int size) {
    const bool is_recorded = next_ < trace_.code.size();
    const std::int32_t place = is_recorded ? trace_.code[next_].cell : trace_.memory;
    emit({.op = Op::allocate, .cell = place, .immediate = static_cast<std::uint64_t>(size)});
    if (!is_recorded) trace_.memory += size;
    return place;
}

Traced Recorder::record(Op op, std::initializer_list<Traced> operands) {
    Recorder& recorder = of(*std::ranges::find_if_not(operands, &Traced::is_known));
    Instruction instruction{.op = op};
    std::size_t count = 0;
    for (const Traced& operand : operands) {
        instruction.operands.at(count) = count < conditions_among_operands(op)
                                             ? recorder.register_of(Condition{operand})
                                             : recorder.register_of(operand);
        ++count;
    }
    if (recorder.marks_comparisons_ && is_comparison(op)) {
        instruction.is_marked = true;
        instruction.cell = whole(recorder.rows_.size() - recorder.row_start_);
        recorder.rows_.resize(recorder.rows_.size() + sizeof(EdgeBand) / sizeof(double));
    }
    return recorder.value_of(instruction);
}

Traced Recorder::draw() {
    return value_of({.op = Op::draw});
}

void Recorder::rewind() {
    emit({.op = Op::rewind});
}

Traced Recorder::poisson(const Traced& uniform, double mean, double chance_of_none) {
    const Instruction instruction{.op = Op::poisson,
                                  .operands = {register_of(uniform), none, none, none},
                                  .cell = add_cell(mean)};
    add_cell(chance_of_none);
    return value_of(instruction);
}

int Recorder::share(std::span<const double> numbers) {
    lists_.insert(lists_.end(), numbers.begin(), numbers.end());
    return whole(lists_.size() - numbers.size());
}

// Each piece is its line's value at 0, and then its slope.
WholeCell Recorder::share_nodes(std::span<const double> nodes) {
    const std::size_t first = lists_.size() + lists_.size() % 2;
    const int count = whole(nodes.size());
    lists_.resize(first + 2 * (nodes.size() + 1));
    double* const pieces = &lists_[first];
    pieces[0] = nodes.front();
    for (int k = 1; k < count; ++k) {
        const double slope = nodes[k] - nodes[k - 1];
        pieces[2 * k] = nodes[k - 1] - k * slope;
        pieces[2 * k + 1] = slope;
    }
    pieces[2 * count] = nodes.back();
    return {whole(first), count + 1};
}

Traced Recorder::lookup(const Traced& x, WholeCell pieces) {
    const std::int32_t operand = register_of(x);
    return value_of(
        {.op = Op::lookup, .operands = {operand, none, none, none}, .cell = add_cell(pieces)});
}

void Recorder::correlate(const Array& normals, int factor) {
    emit({.op = Op::correlate,
          .cell = add_cell(WholeCell{normals.place_, factor}),
          .immediate = static_cast<std::uint64_t>(normals.size()),
          .array = normals.place_});
}

void Recorder::output(int channel, const Traced& value) {
    emit({.op = Op::output,
          .operands = {register_of(value), none, none, none},
          .immediate = static_cast<std::uint64_t>(channel)});
}

void Recorder::accumulate(int channel, const Traced& value) {
    emit({.op = Op::accumulate,
          .operands = {register_of(value), none, none, none},
          .cell = add_cell(WholeCell{channel})});
}

void Recorder::region(Instruction opening, const Body& body) {
    const std::int32_t first = emit(opening);
    body();
    trace_.code[first].end = emit({.op = Op::end, .end = first});
}

// A loop that only moves values, as over the assets, keeps the rows that it last had.
int Recorder::place_of_rows(std::size_t opening, std::span<const double> rows) {
    const auto [known, is_new] = last_lists_.try_emplace(opening);
    auto& [place, size] = known->second;
    if (size == std::ssize(rows) &&
        std::memcmp(&lists_[place], rows.data(), rows.size_bytes()) == 0)
        return place;
    const auto body = std::span(trace_.code).first(next_).subspan(opening);
    if (is_new ? std::ranges::none_of(body, has_numbers) : size > 0) size = whole(rows.size());
    return place = share(rows);
}

void Recorder::repeat(std::size_t rows, const std::function<int(std::size_t)>& body) {
    if (++depth_ > most_nested_loops) throw std::logic_error("loops are nested too deeply");
    const std::int32_t list = add_cell(0.0);
    const std::size_t outer_start = row_start_;
    const std::size_t first_row = rows_.size();
    const std::size_t opening = next_;
    region({.op = Op::repeat, .cell = list}, [&] {
        for (std::size_t row = 0; row < rows; ++row) {
            next_ = opening + 1;
            row_start_ = rows_.size();
            emit({.op = Op::pass, .cell = add_cell(0.0)});
            const int times = body(row);
            rows_[row_start_] = reinterpret<double>(WholeCell{times});
        }
        trace_.code[opening].immediate = rows_.size() - row_start_;
    });
    const int place = place_of_rows(opening, std::span(rows_).subspan(first_row));
    rows_.resize(first_row);
    for (; !row_labels_.empty() && row_labels_.back().cell >= first_row; row_labels_.pop_back()) {
        const auto [label, cell] = row_labels_.back();
        list_labels_.push_back({label, cell - first_row + place});
    }
    row_start_ = outer_start;
    rows_[row_start_ + list] = reinterpret<double>(WholeCell{place, whole(rows)});
    --depth_;
}

void Recorder::for_each(int count, const std::function<void(int)>& body) {
    if (unrolls(count)) {
        for (int index = 0; index < count; ++index) body(index);
        return;
    }
    repeat(count, [&](std::size_t row) {
        body(static_cast<int>(row));
        return 1;
    });
}

void Recorder::for_each_element(int count, const std::function<void(int)>& body) {
    if (marks_comparisons_ && count <= most_elements_unrolled) {
        for (int index = 0; index < count; ++index) body(index);
        return;
    }
    const std::size_t first = next_;
    for_each(count, body);
    const auto loop = std::span(trace_.code).first(next_).subspan(first);
    if (marks_comparisons_ && std::ranges::any_of(loop, &Instruction::is_marked))
        shares_comparisons_ = true;
}

// The instruction's `immediate` is the length of the row at the region's end, which lets a later
// row that skips the body fill its cells without running it.
void Recorder::when(bool runs, const Body& body) {
    const std::size_t first = next_;
    const std::int32_t cell = add_cell(WholeCell{runs ? 1 : 0});
    const bool is_recorded = first < trace_.code.size();
    const std::uint64_t row_length = is_recorded ? trace_.code[first].immediate : 0;
    region({.op = Op::when, .cell = cell, .immediate = row_length}, [&] {
        if (runs || !is_recorded) return body();
        rows_.resize(row_start_ + row_length);
        next_ = trace_.code[first].end;
    });
    trace_.code[first].immediate = rows_.size() - row_start_;
}

void Recorder::as_before(Memo& memo, const Body& body) {
    const auto [known, is_new] = memo.runs_.try_emplace(next_);
    Memo::Run& run = known->second;
    const std::size_t first_cell = rows_.size();
    if (!is_new) {
        rows_.insert(rows_.end(), run.cells.begin(), run.cells.end());
        for (const auto [label, cell] : run.labels)
            row_labels_.push_back({label, first_cell + cell});
        next_ = run.end;
        return;
    }
    const std::size_t first_label = row_labels_.size();
    body();
    run.end = next_;
    run.cells.assign(rows_.begin() + whole(first_cell), rows_.end());
    for (const auto [label, cell] : std::span(row_labels_).subspan(first_label))
        run.labels.push_back({label, cell - first_cell});
}

void Recorder::where(const Condition& condition, const Body& body) {
    region({.op = Op::where, .operands = {register_of(condition), none, none, none}}, body);
}

void Recorder::shortcut(std::span<const double> constants, const std::array<Variable, 4>& variables,
                        const Body& body) {
    Instruction opening{.op = Op::shortcut, .cell = whole(rows_.size() - row_start_)};
    rows_.insert(rows_.end(), constants.begin(), constants.end());
    std::ranges::transform(variables, opening.operands.begin(), &Variable::register_);
    const bool marked = mark_comparisons(false);  // the scheme's two branches have the same moments
    region(opening, body);
    mark_comparisons(marked);
}

Recording Recorder::finish() {
    rows_.resize(rows_.size() + rows_.size() % 2);
    lists_.resize(lists_.size() + lists_.size() % 2);
    trace_.own_cells = whole(rows_.size());
    lists_.insert(lists_.begin(), rows_.begin(), rows_.end());
    for (const auto [label, cell] : list_labels_)
        row_labels_.push_back({label, cell + rows_.size()});
    return {std::move(trace_), std::move(lists_), std::move(row_labels_), shares_comparisons_};
}

}  // namespace optmc
