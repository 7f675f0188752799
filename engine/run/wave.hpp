// A wave: items that advance through the chunks together, and what is known of them so far.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/results/valuation.hpp"
#include "engine/run/prepared_wave.hpp"

namespace optmc {

inline constexpr std::uint32_t most_attempts = 40;

struct WaveState {
    std::vector<std::uint32_t> members;  // the indices of its items in the job
    std::uint32_t attempt = 0;           // how often their brackets have missed
    std::uint64_t chunks_done = 0;
    std::uint64_t narrowed_at = 0;  // the path count for which the brackets were last set
    std::vector<Bracket> brackets;  // for each member, one per confidence level
    Tallies tallies;
};

// Plans a wave's rounds and takes in their tallies. Only rank 0 has one.
class Wave {
public:
    // `has_lone_gpu` says that one GPU does all the job's work, and may select its quantiles.
    Wave(const Job& job, PreparedWave& prepared_wave, cpu::Threads threads, WaveState& state,
         bool has_lone_gpu)
        : job_(job),
          prepared_(prepared_wave),
          threads_(threads),
          state_(state),
          has_lone_gpu_(has_lone_gpu) {}

    void begin(std::vector<std::uint32_t> members, std::uint32_t attempt);

    // Returns the next round's chunks: about `wanted`, or fewer if the brackets or a target error
    // need that. After a small pilot it may return the whole run.
    Range plan(std::uint64_t wanted);

    // How many scores one bracket might keep in that round.
    [[nodiscard]] std::uint64_t capacity(Range round) const;

    // As in Task, for that round.
    [[nodiscard]] std::vector<QuantileRanks> sample_ranks(Range round) const;

    // Adds a round's tallies. Members that finish put their result in `results`, and those whose
    // bracket missed are returned for a rerun. Both kinds leave the wave.
    std::vector<std::uint32_t> absorb(Range round, Tallies& tallies, std::span<Valuation> results);

    [[nodiscard]] const WaveState& state() const { return state_; }
    [[nodiscard]] Layout layout() const { return prepared_.layout(); }
    [[nodiscard]] Evidence evidence(std::size_t row) const;
    [[nodiscard]] Valuation valuation(std::size_t row);

private:
    [[nodiscard]] double margin() const;
    [[nodiscard]] bool can_guess() const;
    [[nodiscard]] bool gpu_narrows(Range round) const;
    TailView tail(std::size_t row, std::size_t level);
    void guess_brackets(std::uint64_t paths);
    void narrow_brackets();
    [[nodiscard]] std::optional<Valuation> final_valuation(std::size_t row, bool at_milestone);

    const Job& job_;
    PreparedWave& prepared_;
    cpu::Threads threads_;
    WaveState& state_;
    bool has_lone_gpu_;
};

}  // namespace optmc
