#include "engine/cpu/reverse.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "engine/cpu/draws.hpp"

namespace optmc::cpu {
namespace {

// The task's sums, with a lock for each batch.
struct SharedSums {
    std::span<std::int64_t> values;
    std::array<std::mutex, adjoint::batches> locks{};
    std::atomic<bool> overflows = false;
};

// One thread's work. It keeps the sums of a chunk's group, which it then hands in.
class ReverseRunner final : PathPort<double>, TallySink<double> {
public:
    ReverseRunner(const Stages& stages, const ReverseTask& task, SharedSums& shared)
        : stages_(stages),
          task_(task),
          shared_(shared),
          registers_(static_cast<std::size_t>(task.program().registers + task.program().memory) *
                     group_paths),
          tape_(task.tape * group_paths),
          sums_(static_cast<std::size_t>(batches_in_group()) * task.slots) {
        sink = this;
        seeds = seeds_.data();
    }

    void run(std::size_t subject, std::uint64_t chunk) {
        const PathProgram& path = *task_.subjects[subject].path;
        notes_ = path.table.size() / 2;
        const Execution<double> prologue =
            prologue_of<double>(path, registers_.data(), group_paths, *this);
        stages_.doubles.program(prologue);
        draws_.emplace(stages_, task_, chunk);
        const int paths = task_.layout.paths_in(chunk);
        turns_left_ = task_.layout.turns_for(paths);
        next = end = nullptr;
        for (int first = 0; first < paths; first += group_paths) {
            const std::uint64_t first_path = task_.layout.paths_before(chunk) + first;
            for (int i = 0; i < group_paths; ++i)
                seeds_[i] = first + i < paths ? adjoint::narrowing_of(batch_of(first_path, i)) : 0;
            tape = tape_.data();
            stages_.doubles.program(body_after<double>(prologue, task_.program(), nullptr, 0));
            if (!task_.by_lane || first + group_paths >= paths) hand_in(subject, first_path);
        }
    }

private:
    [[nodiscard]] int batches_in_group() const { return task_.by_lane ? adjoint::batches : 1; }

    [[nodiscard]] int batch_of(std::uint64_t first_path, int in_group) const {
        return static_cast<int>((task_.by_lane ? in_group : first_path / group_paths) %
                                adjoint::batches);
    }

    void hand_in(std::size_t subject, std::uint64_t first_path) {
        const std::size_t slots = task_.slots;
        for (int own = 0; own < batches_in_group(); ++own) {
            const int batch = batch_of(first_path, own);
            const std::scoped_lock lock(shared_.locks.at(batch));
            add_sums({reinterpret_cast<const std::int64_t*>(sums_.data()) + own * slots, slots},
                     shared_.values.data() + (subject * adjoint::batches + batch) * slots);
        }
        std::ranges::fill(sums_, 0);
        if (adjoint::is_too_large(excess_)) shared_.overflows = true;
    }

    void tally(const Instruction& one, const double* cell, const double* a,
               const double* b) override {
        const auto note = reinterpret<adjoint::Note>(cell[notes_]);
        if (note.slot < 0) return;
        Slot slot{&sums_[note.slot], task_.by_lane ? task_.slots : 0, note.scale()};
        if (one.op == Op::tally) excess_ |= stages_.tally(a, nullptr, slot);
        if (one.op == Op::scatter)
            excess_ |= stages_.scatter(a, b, slot, reinterpret<WholeCell>(*cell).second - 1);
        for (std::size_t i = 0; one.op == Op::outer && i < one.immediate; ++i) {
            for (std::size_t j = 0; j <= i; ++j, ++slot.sum)
                excess_ |= stages_.tally(a + i * group_paths, b + j * group_paths, slot);
        }
    }

    void refill() override {
        const int turns = std::min(tile_turns, turns_left_);
        turns_left_ -= turns;
        next = draws_.value().next(turns);
        end = next + turns * group_paths;
    }
    void rewind() override {}
    void accumulate(int /*channel*/, const double* /*values*/) override {}

    const Stages& stages_;
    const ReverseTask& task_;
    SharedSums& shared_;
    AlignedVector<double> registers_;
    AlignedVector<std::uint32_t> tape_;
    std::vector<std::uint64_t> sums_;
    std::array<double, group_paths> seeds_{};
    std::optional<Draws<double>> draws_;
    std::size_t notes_ = 0;  // from a cell to its note
    std::uint64_t excess_ = 0;
    int turns_left_ = 0;
};

}  // namespace

// The tapes of all the threads together take at most 4 GiB.
void run_reverse(const Stages& stages, const ReverseTask& task, std::span<std::int64_t> sums) {
    constexpr std::uint64_t most_values =
        (std::uint64_t{4} << 30) / (group_paths * sizeof(std::uint32_t));
    const std::uint64_t items = task.chunks.size() * task.subjects.size();
    SharedSums shared{sums};
    Threads threads = task.threads;
    threads.count = static_cast<unsigned>(
        std::min<std::uint64_t>(threads.count, most_values / (task.tape + 1)));
    threads.share_among(
        items, [&] { return ReverseRunner(stages, task, shared); },
        [&](ReverseRunner& runner, std::size_t item) {
            runner.run(item / task.chunks.size(), task.chunks.first + item % task.chunks.size());
        });
    if (shared.overflows) sums.back() = 1;
}

}  // namespace optmc::cpu
