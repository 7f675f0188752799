#include "engine/cpu/scenarios.hpp"

#include <atomic>

namespace optmc::cpu {
namespace {

// One thread's scenarios from the tails, gathered until they fill a group.
template <class Scalar>
class TailGroup {
public:
    TailGroup(const Stages& stages, const Task& task, Shares& shares)
        : stages_(stages.in<Scalar>()),
          book_(task.book->view()),
          zones_(task.cuts->zones()),
          shares_(shares),
          moves_(static_cast<std::size_t>(book_.moves()) * group_paths) {}

    // `moves` points at the scenario's place in its own group.
    void add(const Scalar* moves, int zone) {
        for (int i = 0; i < book_.underlyings * group_paths; i += group_paths)
            moves_[i + count_] = moves[i];
        zone_of_[count_] = zone;
        if (++count_ == group_paths) hand_in();
    }

    void hand_in() {
        if (count_ == 0) return;
        alignas(64) std::array<Scalar, group_paths> losses{};
        for (std::uint32_t contract = 0; contract < book_.contract_count; ++contract) {
            stages_.contract_losses(book_, contract, moves_.data(), count_, losses.data());
            add_by_zone(&shares_.sums[std::size_t{contract} * zones_],
                        [&](int i) { return in_share_steps(losses[i]); });
        }
        add_by_zone(shares_.counts.data(), [](int /*i*/) { return 1; });
        count_ = 0;
    }

private:
    template <class Amount>
    void add_by_zone(std::int64_t* totals, Amount amount) const {
        std::array<std::int64_t, Cuts::most_zones> sums{};
        for (int i = 0; i < count_; ++i) sums[zone_of_[i]] += amount(i);
        for (int zone = 0; zone < zones_; ++zone) {
            if (sums[zone] != 0) std::atomic_ref<std::int64_t>(totals[zone]) += sums[zone];
        }
    }

    const PrecisionStages<Scalar>& stages_;
    BookView book_;
    int zones_;
    Shares& shares_;
    AlignedVector<Scalar> moves_;
    std::array<int, group_paths> zone_of_{};
    int count_ = 0;
};

template <class Scalar>
void replay_chunks(const Stages& stages, const Task& task, Shares& shares) {
    const std::uint64_t first = task.layout.paths_before(task.chunks.first);
    std::atomic<std::uint64_t> next_chunk = task.chunks.first;
    task.crew.together(task.chunks.size(), [&] {
        TailGroup<Scalar> tail(stages, task, shares);
        alignas(64) std::array<Scalar, group_paths> losses{};
        for (std::uint64_t chunk = next_chunk++; chunk < task.chunks.end; chunk = next_chunk++) {
            Scenarios<Scalar> scenarios(stages, task, chunk);
            double* next_loss = &shares.losses[task.layout.paths_before(chunk) - first];
            for (int left = task.layout.paths_in(chunk); left > 0; left -= group_paths) {
                const Scalar* moves = scenarios.next_losses(losses.data());
                for (int i = 0; i < std::min(left, group_paths); ++i) {
                    *next_loss++ = losses[i];
                    if (const int zone = task.cuts->zone_of(losses[i]); zone >= 0)
                        tail.add(moves + i, zone);
                }
            }
        }
        tail.hand_in();
    });
}

template <class Scalar>
std::vector<double> moves_in(const Stages& stages, const Task& task, std::uint64_t scenario) {
    const auto place = static_cast<int>(scenario % task.layout.chunk_paths());
    Scenarios<Scalar> scenarios(stages, task, scenario / task.layout.chunk_paths());
    const Scalar* group = scenarios.next_moves();
    for (int skipped = 0; skipped < place / group_paths; ++skipped) group = scenarios.next_moves();
    std::vector<double> moves(task.book->names.size());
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

void find_shares(const Stages& stages, const Task& task, Shares& shares) {
    shares.reset(task);
    (task.precision == Precision::float64 ? replay_chunks<double>
                                          : replay_chunks<float>)(stages, task, shares);
}

}  // namespace optmc::cpu
