// Supplies a chunk's normals (for risk, its losses) a tile at a time, in layout.hpp's order.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "engine/cpu/aligned.hpp"
#include "engine/cpu/scenarios.hpp"
#include "engine/cpu/words.hpp"

namespace optmc::cpu {

template <class Scalar>
class Draws {
public:
    // NOLINTNEXTLINE(*-member-init): the tile is written before it is read
    Draws(const Stages& stages, const Task& task, std::uint64_t chunk)
        : stages_(stages.in<Scalar>()), mirrored_(task.is_antithetic()) {
        if (task.revalues()) {
            scenarios_.emplace(stages, task, chunk);
        } else if (task.sobol.empty()) {
            words_.emplace(stages, task.streams, chunk);
        } else {
            draw_sobol(task, chunk);
        }
    }

    // Returns the next `turns` turns, valid until the next call. `turns` is at most tile_turns, and
    // is even except in the last call.
    const Scalar* next(int turns) {
        if (scenarios_) {
            for (int turn = 0; turn < turns; ++turn)
                scenarios_->next_losses(&tile_[turn * group_paths]);
        } else if (words_) {
            const int fresh = mirrored_ ? (turns + 1) / 2 : turns;
            stages_.normals(words_->next(fresh), fresh, tile_.data());
            if (mirrored_) mirror(fresh);
        } else {
            given_ += turns * group_paths;
            return &whole_chunk_[given_ - turns * group_paths];
        }
        return tile_.data();
    }

    // Returns all the chunk's `turns` turns, in place of any call of `next`.
    const Scalar* whole_chunk(int turns) {
        if (!whole_chunk_.empty()) return whole_chunk_.data();
        whole_chunk_.reserve(static_cast<std::size_t>(turns) * group_paths);
        for (int done = 0; done < turns; done += tile_turns) {
            const int count = std::min(tile_turns, turns - done);
            const Scalar* normals = next(count);
            whole_chunk_.insert(whole_chunk_.end(), normals, normals + count * group_paths);
        }
        return whole_chunk_.data();
    }

private:
    // A bridge finishes one motion before it starts the next, so this draws the whole chunk.
    void draw_sobol(const Task& task, std::uint64_t chunk) {
        const int turns = task.layout.turns_for(task.layout.paths_in(chunk));
        whole_chunk_.resize(static_cast<std::size_t>(turns) * group_paths);
        std::uint64_t group = task.layout.paths_before(chunk) / group_paths;
        for (int turn = 0; turn < turns; turn += task.layout.draws, ++group) {
            for (int motion = 0; motion < task.step_normals; ++motion) {
                stages_.sobol(&task.sobol[motion * task.steps()], task.steps(), group,
                              &whole_chunk_[(turn + motion) * group_paths],
                              task.step_normals * group_paths);
            }
        }
    }

    // Makes the antithetic pairs in place, last turn first, so that no turn is overwritten unread.
    void mirror(int fresh) {
        for (int turn = fresh - 1; turn >= 0; --turn) {
            const Scalar* from = &tile_[turn * group_paths];
            Scalar* to = &tile_[2 * turn * group_paths];
            for (int i = 0; i < group_paths; i += 2) {
                const Scalar even = from[i];
                const Scalar odd = from[i + 1];
                to[i] = even;
                to[i + 1] = -even;
                to[group_paths + i] = odd;
                to[group_paths + i + 1] = -odd;
            }
        }
    }

    alignas(64) std::array<Scalar, tile_size> tile_;
    std::optional<Words> words_;
    std::optional<Scenarios<Scalar>> scenarios_;
    AlignedVector<Scalar> whole_chunk_;
    const PrecisionStages<Scalar>& stages_;
    int given_ = 0;
    bool mirrored_;
};

}  // namespace optmc::cpu
