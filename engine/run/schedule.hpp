// Rank 0's view of a job: what is done, what is under way, and what comes next.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "engine/risk/attribution.hpp"
#include "engine/run/growing_results.hpp"
#include "engine/run/load_balance.hpp"
#include "engine/run/wave.hpp"

namespace optmc {

// The item whose reverse passes are under way, unless it has done no chunk.
struct ReverseState {
    std::uint32_t item = 0;
    std::uint64_t chunks = 0;
    std::int32_t coarseness = 0;       // as in ReverseRequest
    std::vector<std::int64_t> sums{};  // of one pass after another
};

// All that a checkpoint needs.
struct RunState {
    std::vector<Valuation> results;  // one per item; `paths` is 0 until the item has finished
    WaveState wave;
    std::optional<Attribution> attribution{};  // the totals of risk's second pass so far
    ReverseState reverse{};
};

// Rank 0's instructions to all ranks for one round.
struct Order {
    std::vector<std::uint32_t> members;
    std::vector<Bracket> brackets;
    std::uint64_t capacity = 0;
    Range chunks;
    bool by_position = false;           // true if ranks split the members, false if the chunks
    std::vector<std::uint64_t> bounds;  // rank r's share runs from bounds[r] to bounds[r + 1]
    std::vector<QuantileRanks> sample_ranks{};  // as in Task; only a lone rank has any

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
    // Carries on from `state`, which may be empty. `has_lone_gpu` is as in Wave.
    Schedule(const Job& job, PreparedWave& prepared_wave, cpu::Threads threads, RunState state,
             bool has_lone_gpu);

    [[nodiscard]] bool finished() const;

    // Plans a round of about this many seconds.
    Order next_order(const LoadBalance& balance, double seconds);
    void absorb(Range round, Tallies& tallies) { absorb(wave_, round, tallies, state().results); }

    // For a Pipeline: the members of a wave that one launch of a fused kernel finishes within this
    // cost. It is empty if the next items make no such wave.
    std::vector<std::uint32_t> take_short_wave(double budget);
    GrowingResults grow_results(cpu::Threads threads) {
        return {state_.results, job_.items(), threads};
    }
    void absorb(Wave& wave, Range round, Tallies& tallies, std::span<Valuation> results);

    // Allocates the empty results, if they do not exist yet. For a large book that is slow enough
    // to be worth doing while a GPU works.
    void make_room();

    // For a run that ends with its last order undone.
    void drop_order();

    RunState& state() {
        make_room();
        return state_;
    }
    [[nodiscard]] unsigned reruns() const { return reruns_; }

    // Returns the progress so far. The caller fills in the times.
    [[nodiscard]] Progress progress() const;

    // Moves the results out, so call it last. An item under way gets its figures so far.
    std::vector<Valuation> take_results();

private:
    struct Rerun {
        std::vector<std::uint32_t> members;
        std::uint32_t attempt;
    };

    void begin_wave(double budget);
    [[nodiscard]] double members_that_fit(const Shape& shape, double budget, double fewest) const;
    std::vector<std::uint32_t> take_members(const Shape& shape, double most);

    const Job& job_;
    PreparedWave& prepared_;
    RunState state_;
    Wave wave_;
    std::vector<std::uint32_t> waiting_;  // the items to simulate, sorted by shape
    bool one_shape_ = true;
    std::size_t next_waiting_ = 0;
    std::deque<Rerun> missed_;
    std::uint64_t ended_items_ = 0;
    std::uint64_t ended_paths_ = 0;
    unsigned reruns_ = 0;
};

}  // namespace optmc
