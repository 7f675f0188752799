#include "engine/cpu/chunk.hpp"

#include <algorithm>

#include "engine/cpu/draws.hpp"
#include "engine/devices/interruption.hpp"

namespace optmc::cpu {
namespace {

template <class Scalar>
void average_pairs(Scalar* values, int count) {
    for (int i = 0; i < count; i += 2) values[i] = values[i + 1] = (values[i] + values[i + 1]) / 2;
}

// One turn of a large book's scenarios is slow, and a stop should not wait for eight.
int turns_a_tile(const Task& task, int step_turns) {
    const bool slow = task.revalues() && task.interruption != nullptr;
    return slow ? 1 : tile_turns / step_turns * step_turns;
}

// Calls settled(position, values, count) as paths finish. `values` holds one tile per channel.
template <class Scalar, class Settled>
void walk_chunk(const Stages& stages, const Task& task, std::uint64_t chunk, Settled settled) {
    const Walked* walked = task.walked();
    const int steps = task.steps();
    const std::size_t state_size = walked != nullptr ? walked->walks() * walk_state_scalars
                                   : steps > 1       ? group_paths
                                                     : 0;
    AlignedVector<Scalar> unfinished(task.subjects.size() * state_size);
    alignas(64) std::array<Scalar, std::size_t{max_channels} * tile_size> values;

    // A risk scenario arrives as a single turn that holds losses. A tile holds whole steps only.
    const int step_turns = task.revalues() ? 1 : task.normals_a_step();
    const int most_turns = turns_a_tile(task, step_turns);
    const int paths = task.layout.paths_in(chunk);
    const int all_turns = (paths + group_paths - 1) / group_paths * steps * step_turns;
    const int paired_channels = task.is_antithetic() ? task.channels() : 0;
    Draws<Scalar> draws(stages, task, chunk);
    for (int turn = 0, done = 0; turn < all_turns; turn += most_turns) {
        const int turns = std::min(most_turns, all_turns - turn);
        const int ending =
            std::min(paths, (turn + turns) / step_turns / steps * group_paths) - done;
        if (task.interruption != nullptr) task.interruption->check();
        const Scalar* normals = draws.next(turns);
        for (std::size_t position = 0; position < task.subjects.size(); ++position) {
            const PathTile<Scalar> tile{.normals = normals,
                                        .turns = turns,
                                        .steps = steps,
                                        .first_step = turn / step_turns % steps,
                                        .unfinished = unfinished.data() + position * state_size,
                                        .values = values.data()};
            if (walked != nullptr) {
                stages.in<Scalar>().walks(*walked, &task.walks[position * walked->walks()], tile);
            } else {
                stages.in<Scalar>().paths(task.subjects[position].recipe, tile);
            }
            for (int i = 1; i < paired_channels; ++i) average_pairs(&values[i * tile_size], ending);
            if (ending > 0) settled(position, values.data(), ending);
        }
        done += ending;
    }
}

template <class Scalar>
double tree_sum(const std::array<Scalar, lanes>& by_lane) {
    std::array<double, lanes> sums{};
    std::ranges::copy(by_lane, sums.begin());
    for (int half = lanes / 2; half > 0; half /= 2) {
        for (int lane = 0; lane < half; ++lane) sums[lane] += sums[lane + half];
    }
    return sums[0];
}

// Adds a tile's candidate scores to the tail of one confidence level. Terms that can be summed
// exactly in doubles go to `ordinary`.
void add_to_tail(const Stages& stages, std::span<double> scores, bool all_ordinary,
                 const Bracket& bracket, const TailGrid& grid, std::uint64_t capacity,
                 TailCounts& counts, std::vector<double>& kept, Pair<double>& ordinary) {
    const TailTotals tile =
        stages.tail(scores.data(), static_cast<int>(scores.size()), bracket, grid);
    // If the bracket's ends are equal, a tie counts at the low end.
    const double from_high = std::min(tile.from_high, tile.over_low);
    counts.at_low += static_cast<std::int64_t>(tile.from_low - tile.over_low);
    counts.inside += static_cast<std::int64_t>(tile.over_low - from_high);
    counts.at_high += static_cast<std::int64_t>(from_high - tile.over_high);
    counts.above += static_cast<std::int64_t>(tile.over_high);

    if (all_ordinary) {
        ordinary.first += tile.sum;
        ordinary.second += tile.squares;
    } else {
        for (const double score : scores) {
            if (score > bracket.high) add_term(counts.beyond, grid, score);
        }
    }
    if (tile.over_low > from_high && kept.size() < capacity) {
        for (const double score : scores) {
            if (score < bracket.high && score > bracket.low) kept.push_back(score);
        }
    }
}

template <class Scalar>
void simulate(const Stages& stages, const Task& task, std::uint64_t chunk, Delivery& delivery) {
    Tallies& tallies = delivery.tallies;
    const std::size_t channels = task.channels();
    const std::size_t levels = task.levels;
    std::vector<LaneSums<Scalar>> lane_sums(task.subjects.size() * channels);
    std::vector<Pair<double>> tail_sums(task.subjects.size() * levels);
    alignas(64) std::array<double, tile_size + tile_slack> scores;

    const auto tally = [&](std::uint64_t position, const Scalar* values, int count) {
        const Subject& subject = task.subjects[position];
        for (std::size_t i = 0; i < channels; ++i) {
            stages.in<Scalar>().moments(values + i * tile_size, count,
                                        static_cast<Scalar>(subject.shifts[i]),
                                        lane_sums[position * channels + i]);
        }
        const TailGrid& grid = subject.grid;
        const Bracket* brackets = task.brackets.data() + position * levels;
        const Sifted sifted = stages.in<Scalar>().sift(
            values, count, static_cast<Scalar>(grid.side),
            rounded_up<Scalar>(grid.threshold(brackets, static_cast<int>(levels))), scores.data());
        tallies.paths[position] += count;
        tallies.min[position] = std::min(tallies.min[position], sifted.min);
        tallies.max[position] = std::max(tallies.max[position], sifted.max);
        if (sifted.candidates == 0) return;

        const double top = grid.side > 0 ? sifted.max : -sifted.min;
        const bool top_is_ordinary = grid.is_ordinary(top);
        for (std::size_t i = 0; i < levels; ++i) {
            const bool ordinary =
                top <= brackets[i].high || (top_is_ordinary && grid.is_ordinary(brackets[i].high));
            add_to_tail(stages, std::span(scores).first(sifted.candidates), ordinary, brackets[i],
                        grid, task.capacity, tallies.tails[position * levels + i],
                        tallies.kept[position * levels + i], tail_sums[position * levels + i]);
        }
    };
    walk_chunk<Scalar>(stages, task, chunk, tally);

    for (std::size_t position = 0; position < task.subjects.size(); ++position) {
        ChunkTotals totals;
        Moments* moments = &tallies.moments[position * tallies.channels];
        for (std::size_t i = 0; i < channels; ++i) {
            const LaneSums<Scalar>& by_lane = lane_sums[position * channels + i];
            totals.sums[i] = tree_sum(by_lane.sums);
            totals.squares[i] = tree_sum(by_lane.squares);
            moments[i].sum.add(totals.sums[i]);
            moments[i].squares.add(totals.squares[i]);
            for (int lane = 0; lane < lanes && !task.sobol.empty(); ++lane) {
                moments[scramble_channel(task.channels(), static_cast<int>(i), lane)].sum.add(
                    by_lane.sums[lane]);
            }
        }
        for (std::size_t i = 0; i < levels; ++i) {
            Moments& beyond = tallies.tails[position * levels + i].beyond;
            beyond.sum.add(tail_sums[position * levels + i].first);
            beyond.squares.add(tail_sums[position * levels + i].second);
        }
        if (task.witness && task.witness->position == position && task.witness->chunk == chunk) {
            delivery.witness = totals;
        }
        delivery.chunk_checksum += chunk - task.chunks.first + 1;
    }
}

}  // namespace

void simulate_chunk(const Stages& stages, const Task& task, std::uint64_t chunk,
                    Delivery& delivery) {
    (task.precision == Precision::float64 ? simulate<double> : simulate<float>)(stages, task, chunk,
                                                                                delivery);
}

ChunkTotals witness_totals(const Stages& stages, const Task& task, const Witness& witness) {
    Task alone = task.part({witness.position, witness.position + 1});
    alone.brackets = {};
    alone.levels = 0;
    alone.witness = Witness{.position = 0, .chunk = witness.chunk};
    Delivery delivery;
    delivery.tallies.reset(1, alone.tallied_channels(), 0);
    simulate_chunk(stages, alone, witness.chunk, delivery);
    return delivery.witness;
}

void append_payoffs(const Stages& stages, const Task& task, std::uint64_t chunk,
                    std::vector<double>& payoffs) {
    const auto append = [&](std::uint64_t /*position*/, const auto* values, int count) {
        payoffs.insert(payoffs.end(), values, values + count);
    };
    if (task.precision == Precision::float64) {
        walk_chunk<double>(stages, task, chunk, append);
    } else {
        walk_chunk<float>(stages, task, chunk, append);
    }
}

}  // namespace optmc::cpu
