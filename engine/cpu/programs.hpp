// Runs path programs over one chunk on the CPU, a group of paths at a time.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "engine/cpu/draws.hpp"
#include "engine/devices/interruption.hpp"

namespace optmc::cpu {

// What becomes of a position's values. Each function takes the position, and a count of paths.
template <class Scalar>
struct Sinks {
    // `values` holds one tile for each output.
    std::function<void(std::size_t position, Scalar* values, int count)> settled;
    // `values` holds one group's.
    std::function<void(std::size_t position, int channel, const Scalar* values, int count)>
        accumulated{};
};

template <class Scalar>
class ChunkPrograms final : PathPort<Scalar> {
    // Beyond this many draws a path, drawing them again is quicker than reading them from memory.
    static constexpr int most_kept_draws = 8192;

public:
    ChunkPrograms(const Stages& stages, const Task& task, std::uint64_t chunk,
                  const Sinks<Scalar>& sinks)
        : stages_(stages),
          task_(task),
          chunk_(chunk),
          sinks_(sinks),
          paths_(task.layout.paths_in(chunk)) {
        const bool rereads = task.subjects.size() > 1 || task.programmed()->estimation.greeks;
        if (!task.sobol.empty() || (rereads && task.layout.draws <= most_kept_draws)) {
            kept_ = draws_.emplace(stages, task, chunk).whole_chunk(task.layout.turns_for(paths_));
        }
    }

    void run(std::size_t position) {
        position_ = position;
        const PathProgram& path = *task_.subjects[position].path;
        const Program& program = *path.program;
        registers_.resize(
            std::max(registers_.size(),
                     static_cast<std::size_t>(program.registers + program.memory) * group_paths));
        const Execution<Scalar> prologue =
            prologue_of<Scalar>(path, registers_.data(), group_paths, *this);
        stages_.in<Scalar>().program(prologue);

        alignas(64) std::array<Scalar, std::size_t{max_channels} * tile_size> values;
        for (first_path_ = 0; first_path_ < paths_; first_path_ += group_paths) {
            if (first_path_ == 0 || kept_ != nullptr) rewind();
            const int in_tile = first_path_ % tile_size;
            stages_.in<Scalar>().program(
                body_after(prologue, program, &values[in_tile], tile_size));
            const int count = std::min(in_tile + group_paths, in_tile + paths_ - first_path_);
            if (count == tile_size || first_path_ + group_paths >= paths_)
                sinks_.settled(position, values.data(), count);
        }
    }

private:
    void refill() override {
        if (task_.interruption != nullptr) task_.interruption->check();
        const int turns = std::min(tile_turns, turns_left_);
        turns_left_ -= turns;
        this->next = draws_.value().next(turns);
        this->end = this->next + turns * group_paths;
    }

    // Draws that are read again and not kept are so many that the chunk has one group.
    void rewind() override {
        if (task_.interruption != nullptr) task_.interruption->check();
        if (kept_ != nullptr) {
            this->next = kept_ + std::ptrdiff_t{first_path_} * task_.layout.draws;
            return;
        }
        draws_.emplace(stages_, task_, chunk_);
        turns_left_ = task_.layout.turns_for(paths_);
        this->next = this->end = nullptr;
    }

    void accumulate(int channel, const Scalar* values) override {
        if (sinks_.accumulated)
            sinks_.accumulated(position_, channel, values,
                               std::min(group_paths, paths_ - first_path_));
    }

    const Stages& stages_;
    const Task& task_;
    std::uint64_t chunk_;
    const Sinks<Scalar>& sinks_;
    int paths_;
    std::optional<Draws<Scalar>> draws_;
    const Scalar* kept_ = nullptr;  // the whole chunk's draws
    AlignedVector<Scalar> registers_;
    std::size_t position_ = 0;
    int first_path_ = 0;  // of the group that is running
    int turns_left_ = 0;
};

}  // namespace optmc::cpu
