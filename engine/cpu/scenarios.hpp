// Generates one chunk's risk scenarios, a group at a time: normals, then moves, then losses.
#pragma once

#include <algorithm>
#include <vector>

#include "engine/cpu/aligned.hpp"
#include "engine/cpu/words.hpp"

namespace optmc::cpu {

template <class Scalar>
class Scenarios {
public:
    Scenarios(const Stages& stages, const Task& task, std::uint64_t chunk)
        : stages_(stages.in<Scalar>()),
          view_(task.plan().view()),
          words_(stages, task.streams, chunk),
          draws_(task.layout.draws),
          next_scenario_(task.layout.paths_before(chunk)),
          normals_(static_cast<std::size_t>(draws_) * group_paths),
          moves_(static_cast<std::size_t>(view_.rows) * group_paths) {}

    // Returns the next group's rows of moves, valid until the next call.
    const Scalar* next_moves() {
        if (view_.history != nullptr) {
            for (std::size_t i = 0; i < moves_.size(); ++i) {
                moves_[i] = static_cast<Scalar>(view_.past_move(static_cast<int>(i / group_paths),
                                                                next_scenario_ + i % group_paths));
            }
        } else {
            for (int turn = 0; turn < draws_; turn += tile_turns) {
                const int turns = std::min(tile_turns, draws_ - turn);
                stages_.normals(words_.next(turns), turns, &normals_[turn * group_paths]);
            }
            stages_.moves(view_, normals_.data(), moves_.data());
        }
        next_scenario_ += group_paths;
        return moves_.data();
    }

    void next_losses(Scalar* losses) { stages_.risk_losses(view_, next_moves(), losses); }

private:
    const PrecisionStages<Scalar>& stages_;
    RiskView view_;
    Words words_;
    int draws_;
    std::uint64_t next_scenario_;
    AlignedVector<Scalar> normals_;
    AlignedVector<Scalar> moves_;
};

// Returns one scenario's move in each row.
std::vector<double> moves_in_scenario(const Stages& stages, const Task& task,
                                      std::uint64_t scenario);

// Runs the second pass over the task's chunks, on the task's threads.
void find_shares(const Stages& stages, const AttributionTask& task, Shares& shares);

}  // namespace optmc::cpu
