#include "engine/cpu/scenarios.hpp"

#include <atomic>

#include "engine/devices/interruption.hpp"

namespace optmc::cpu {
namespace {

// Gathers scattered scenarios into one full group, and keeps a note with each.
template <class Scalar, class Note>
struct Gathered {
    explicit Gathered(int rows) : moves(static_cast<std::size_t>(rows) * group_paths) {}

    // `from` points at the scenario's first move in its own group. Returns true once this is full.
    bool add(const Scalar* from, Note note) {
        for (std::size_t i = 0; i < moves.size(); i += group_paths) moves[i + count] = from[i];
        notes[count] = note;
        return ++count == group_paths;
    }

    AlignedVector<Scalar> moves;
    std::array<Note, group_paths> notes{};
    int count = 0;
};

// One thread's part of the second pass. It screens scenarios by their loss bounds, revalues those
// that remain, and splits each loss in a tail among the contracts.
template <class Scalar>
class Attributor {
public:
    Attributor(const Stages& stages, const AttributionTask& task, Shares& shares)
        : stages_(stages.in<Scalar>()),
          task_(task),
          view_(task.plan().view()),
          shares_(shares),
          candidates_(task.loss_bounds.empty() ? 0 : view_.rows),
          tail_(view_.rows) {}

    // Processes a group's first `count` scenarios, and writes their losses to `losses`.
    void add(const Scalar* moves, int count, double* losses) {
        if (task_.loss_bounds.empty())
            return revalue(moves, count, [&](int i) { return losses + i; });
        std::array<double, group_paths> bounds{};
        for (int row = 0; row < view_.rows; ++row) {
            for (int i = 0; i < count; ++i)
                bounds[i] += task_.loss_bounds[row].at(moves[row * group_paths + i]);
        }
        for (int i = 0; i < count; ++i) {
            losses[i] = -infinity;
            if (bounds[i] >= task_.cuts.losses[0] && candidates_.add(moves + i, losses + i))
                revalue_candidates();
        }
    }

    void finish() {
        if (candidates_.count > 0) revalue_candidates();
        if (tail_.count > 0) share_out();
    }

private:
    template <class PlaceOf>
    void revalue(const Scalar* moves, int count, PlaceOf place_of_loss) {
        alignas(64) std::array<Scalar, group_paths> losses{};
        stages_.risk_losses(view_, moves, losses.data());
        for (int i = 0; i < count; ++i) {
            *place_of_loss(i) = losses[i];
            const int zone = task_.cuts.zone_of(losses[i]);
            if (zone >= 0 && tail_.add(moves + i, zone)) share_out();
        }
    }

    void revalue_candidates() {
        revalue(candidates_.moves.data(), candidates_.count,
                [&](int i) { return candidates_.notes[i]; });
        candidates_.count = 0;
    }

    void share_out() {
        alignas(64) std::array<Scalar, group_paths> losses{};
        for (std::uint32_t contract = 0; contract < view_.contract_count; ++contract) {
            stages_.contract_losses(view_, contract, tail_.moves.data(), tail_.count,
                                    losses.data());
            add_by_zone(&shares_.sums[contract * shares_.counts.size()],
                        [&](int i) { return in_share_steps(losses[i]); });
        }
        add_by_zone(shares_.counts.data(), [](int /*i*/) { return 1; });
        tail_.count = 0;
    }

    template <class Amount>
    void add_by_zone(std::int64_t* totals, Amount amount) const {
        std::array<std::int64_t, Cuts::most_zones> sums{};
        for (int i = 0; i < tail_.count; ++i) sums[tail_.notes[i]] += amount(i);
        for (int zone = 0; zone < task_.cuts.zones(); ++zone) {
            if (sums[zone] != 0) std::atomic_ref<std::int64_t>(totals[zone]) += sums[zone];
        }
    }

    const PrecisionStages<Scalar>& stages_;
    const AttributionTask& task_;
    RiskView view_;
    Shares& shares_;
    Gathered<Scalar, double*> candidates_;  // the note is where to write the loss
    Gathered<Scalar, int> tail_;            // the note is the scenario's zone
};

template <class Scalar>
void attribute_chunks(const Stages& stages, const AttributionTask& task, Shares& shares) {
    const std::uint64_t first = task.layout.paths_before(task.chunks.first);
    std::atomic<std::uint64_t> next_chunk = task.chunks.first;
    task.threads.together(task.chunks.size(), [&] {
        Attributor<Scalar> attributor(stages, task, shares);
        for (std::uint64_t chunk = next_chunk++; chunk < task.chunks.end; chunk = next_chunk++) {
            Scenarios<Scalar> scenarios(stages, task, chunk);
            double* losses = &shares.losses[task.layout.paths_before(chunk) - first];
            const int count = task.layout.paths_in(chunk);
            for (int done = 0; done < count; done += group_paths) {
                if (task.interruption != nullptr) task.interruption->check();
                attributor.add(scenarios.next_moves(), std::min(count - done, group_paths),
                               losses + done);
            }
        }
        attributor.finish();
    });
}

template <class Scalar>
std::vector<double> moves_in(const Stages& stages, const Task& task, std::uint64_t scenario) {
    const auto place = static_cast<int>(scenario % task.layout.chunk_paths());
    Scenarios<Scalar> scenarios(stages, task, scenario / task.layout.chunk_paths());
    const Scalar* group = scenarios.next_moves();
    for (int skipped = 0; skipped < place / group_paths; ++skipped) group = scenarios.next_moves();
    std::vector<double> moves(task.plan().moves().rows());
    for (std::size_t i = 0; i < moves.size(); ++i)
        moves[i] = group[i * group_paths + place % group_paths];
    return moves;
}

}  // namespace

std::vector<double> moves_in_scenario(const Stages& stages, const Task& task,
                                      std::uint64_t scenario) {
    return (task.precision == Precision::float64 ? moves_in<double> : moves_in<float>)(stages, task,
                                                                                       scenario);
}

void find_shares(const Stages& stages, const AttributionTask& task, Shares& shares) {
    shares.reset(task);
    (task.precision == Precision::float64 ? attribute_chunks<double>
                                          : attribute_chunks<float>)(stages, task, shares);
}

}  // namespace optmc::cpu
