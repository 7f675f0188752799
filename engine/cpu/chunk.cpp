#include "engine/cpu/chunk.hpp"

#include <algorithm>

#include "engine/cpu/programs.hpp"

namespace optmc::cpu {
namespace {

template <class Scalar>
void average_pairs(Scalar* values, int count) {
    for (int i = 0; i < count; i += 2) values[i] = values[i + 1] = (values[i] + values[i + 1]) / 2;
}

// For the recipes that settle the sum of a path's normals. A risk scenario arrives as a single turn
// that holds losses.
template <class Scalar>
void settle_sums(const Stages& stages, const Task& task, std::uint64_t chunk,
                 const Sinks<Scalar>& sinks) {
    const int steps = task.steps();
    const std::size_t state_size = steps > 1 ? group_paths : 0;
    AlignedVector<Scalar> unfinished(task.subjects.size() * state_size);
    alignas(64) std::array<Scalar, std::size_t{max_channels} * tile_size> values;

    // One turn of a large book's scenarios is slow, and a stop should not wait for eight.
    const int most_turns = task.revalues() && task.interruption != nullptr ? 1 : tile_turns;
    const int paths = task.layout.paths_in(chunk);
    const int all_turns = (paths + group_paths - 1) / group_paths * steps;
    Draws<Scalar> draws(stages, task, chunk);
    for (int turn = 0, done = 0; turn < all_turns; turn += most_turns) {
        const int turns = std::min(most_turns, all_turns - turn);
        const int ending = std::min(paths, (turn + turns) / steps * group_paths) - done;
        if (task.interruption != nullptr) task.interruption->check();
        const Scalar* normals = draws.next(turns);
        for (std::size_t position = 0; position < task.subjects.size(); ++position) {
            stages.in<Scalar>().paths(task.subjects[position].recipe,
                                      {.normals = normals,
                                       .turns = turns,
                                       .steps = steps,
                                       .first_step = turn % steps,
                                       .unfinished = unfinished.data() + position * state_size,
                                       .values = values.data()});
            if (ending > 0) sinks.settled(position, values.data(), ending);
        }
        done += ending;
    }
}

template <class Scalar>
void walk_chunk(const Stages& stages, const Task& task, std::uint64_t chunk,
                const Sinks<Scalar>& sinks) {
    if (task.programmed() == nullptr) return settle_sums(stages, task, chunk, sinks);
    ChunkPrograms<Scalar> programs(stages, task, chunk, sinks);
    for (std::size_t position = 0; position < task.subjects.size(); ++position)
        programs.run(position);
}

// Adds some paths' sums of a channel to an item's moments, and returns them added up.
template <class Scalar>
Pair<double> add_lanes(const Task& task, const LaneSums<Scalar>& by_lane, int channel,
                       Moments* moments) {
    const ChannelCounts channels = task.channels();
    const Pair<double> totals{tree_sum(by_lane.sums),
                              channel < channels.estimated ? tree_sum(by_lane.squares) : 0};
    moments[channel].sum.add(totals.first);
    if (channel >= channels.estimated) return totals;
    moments[channel].squares.add(totals.second);
    for (int lane = 0; lane < lanes && !task.sobol.empty(); ++lane) {
        moments[scramble_channel(channels.all, channel, lane)].sum.add(by_lane.sums[lane]);
    }
    return totals;
}

// What a program accumulates is summed group by group, with no shift.
template <class Scalar>
void add_group(const Stages& stages, const Task& task, int channel, const Scalar* values, int count,
               Moments* moments) {
    alignas(64) std::array<Scalar, group_paths> paired;
    if (task.is_antithetic() && channel < task.channels().estimated) {
        std::copy_n(values, count, paired.begin());
        average_pairs(paired.data(), count);
        values = paired.data();
    }
    LaneSums<Scalar> by_lane;
    stages.in<Scalar>().moments(values, count, 0, by_lane);
    add_lanes(task, by_lane, channel, moments);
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
    const std::size_t channels = task.channels().outputs;
    const std::size_t levels = task.levels;
    std::vector<LaneSums<Scalar>> lane_sums(task.subjects.size() * channels);
    std::vector<Pair<double>> tail_sums(task.subjects.size() * levels);
    alignas(64) std::array<double, tile_size + tile_slack> scores;
    const bool is_antithetic = task.is_antithetic();
    const auto moments_of = [&](std::size_t position) {
        return &tallies.moments[position * tallies.channels];
    };

    const auto tally = [&](std::size_t position, Scalar* values, int count) {
        const Subject& subject = task.subjects[position];
        for (std::size_t i = 0; i < channels; ++i) {
            if (is_antithetic && i > 0) average_pairs(values + i * tile_size, count);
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
    const auto accumulate = [&](std::size_t position, int channel, const Scalar* values,
                                int count) {
        add_group(stages, task, channel, values, count, moments_of(position));
    };
    walk_chunk<Scalar>(stages, task, chunk, {std::ref(tally), std::ref(accumulate)});

    for (std::size_t position = 0; position < task.subjects.size(); ++position) {
        ChunkTotals totals;
        for (std::size_t i = 0; i < channels; ++i) {
            const auto [sum, squares] = add_lanes(task, lane_sums[position * channels + i],
                                                  static_cast<int>(i), moments_of(position));
            totals.sums[i] = sum;
            totals.squares[i] = squares;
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

template <class Settled, class Accumulated>
void walk_every_chunk(const Stages& stages, const Task& task, Settled settled,
                      Accumulated accumulated) {
    for (std::uint64_t chunk = 0; chunk < task.layout.chunks(); ++chunk) {
        if (task.precision == Precision::float64) {
            walk_chunk<double>(stages, task, chunk, {settled, accumulated});
        } else {
            walk_chunk<float>(stages, task, chunk, {settled, accumulated});
        }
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

std::vector<double> payoffs_of(const Stages& stages, const Task& task) {
    std::vector<double> payoffs;
    const auto append = [&](std::size_t /*position*/, const auto* values, int count) {
        payoffs.insert(payoffs.end(), values, values + count);
    };
    walk_every_chunk(stages, task, append, nullptr);
    return payoffs;
}

std::vector<double> accumulated_by_path(const Stages& stages, const Task& task) {
    const auto [outputs, estimated, all] = task.channels();
    const std::size_t width = all - outputs;
    std::vector<double> by_path(task.layout.paths * width);
    std::vector<std::size_t> paths_seen(width);
    const auto place = [&, first = outputs](std::size_t /*position*/, int channel,
                                            const auto* values, int count) {
        const std::size_t column = channel - first;
        for (int i = 0; i < count; ++i) by_path[paths_seen[column]++ * width + column] = values[i];
    };
    walk_every_chunk(
        stages, task, [](auto... /*outputs*/) {}, place);
    return by_path;
}

}  // namespace optmc::cpu
