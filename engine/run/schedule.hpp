// Rank 0's view of a job: what is done, what is under way, and what comes next.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "engine/risk/attribution.hpp"
#include "engine/run/load_balance.hpp"
#include "engine/run/wave.hpp"

namespace optmc {

// All that a checkpoint needs.
struct RunState {
    std::vector<Valuation> results;  // with no paths where a position has not ended
    WaveState wave;
    std::optional<Attribution> attribution{};  // of a book's second pass so far
};

// One round, for all ranks.
struct Order {
    std::vector<std::uint32_t> members;
    std::vector<Bracket> brackets;
    std::uint64_t capacity = 0;
    Range chunks;
    bool by_position = false;           // whether ranks share out the members, or the chunks
    std::vector<std::uint64_t> bounds;  // of each rank's share

    [[nodiscard]] Range share(std::size_t rank) const { return {bounds[rank], bounds[rank + 1]}; }
    [[nodiscard]] Range rows_of(std::size_t rank) const {
        return by_position ? share(rank) : Range{0, members.size()};
    }
    [[nodiscard]] Range chunks_of(std::size_t rank) const {
        return by_position ? chunks : share(rank);
    }
};

class Schedule {
public:
    // Carries on from `state`, which may be empty.
    Schedule(const Job& job, PreparedWave& prepared_wave, cpu::Threads threads, RunState state);

    [[nodiscard]] bool finished() const;

    // A round of about this many seconds.
    Order next_order(const LoadBalance& balance, double seconds);
    void absorb(const Order& order, Tallies& tallies);

    // Makes the empty results, if they do not exist yet. For a large book that takes long enough to
    // be worth doing while a GPU works.
    void make_room() { state_.results.resize(job_.items()); }

    RunState& state() {
        make_room();
        return state_;
    }
    [[nodiscard]] unsigned reruns() const { return reruns_; }

    // Without the times.
    [[nodiscard]] Progress progress() const;

    // Every position's result, from the paths so far where it has not ended. The last call.
    std::vector<Valuation> take_results();

private:
    struct Rerun {
        std::vector<std::uint32_t> members;
        std::uint32_t attempt;
    };

    void begin_wave(double budget);

    const Job& job_;
    PreparedWave& prepared_;
    RunState state_;
    Wave wave_;
    std::vector<std::uint32_t> waiting_;  // by shape
    bool one_shape_ = true;
    std::size_t next_waiting_ = 0;
    std::deque<Rerun> missed_;
    std::uint64_t ended_items_ = 0;
    std::uint64_t ended_paths_ = 0;
    unsigned reruns_ = 0;
};

}  // namespace optmc
