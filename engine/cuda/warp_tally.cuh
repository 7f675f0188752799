// A warp's statistics for one chunk of one position.
//
// Most payoffs matter only to the mean, as they are neither a new extreme nor near a tail. So the
// hot loop makes one integer test of each, and queues the few exceptions in shared memory. When a
// queue fills, the warp updates the extremes, and every confidence level's counts and sums.
#pragma once

#include <cub/warp/warp_reduce.cuh>

#include "engine/cuda/draws.cuh"
#include "engine/cuda/kernels.hpp"

namespace optmc::cuda {

template <class Integer>
__device__ std::uint64_t add_atomically(Integer& total, std::int64_t amount) {
    static_assert(sizeof total == sizeof(unsigned long long));
    return atomicAdd(reinterpret_cast<unsigned long long*>(&total), amount);
}

__device__ inline void add_atomically(ExactSum& sum, double term) {
    ExactSum::split(
        term, [&](int limb, std::int64_t amount) { add_atomically(sum.limbs[limb], amount); });
}

__device__ inline void raise_atomically(std::uint64_t& most, std::uint64_t candidate) {
    atomicMax(reinterpret_cast<unsigned long long*>(&most), candidate);
}

// Reduces across the warp, in the tree order that ChunkTotals defines. Every lane gets the result.
template <class Combine>
__device__ double across_warp(double value, Combine combine) {
    for (int half = lanes / 2; half > 0; half /= 2) {
        value = combine(value, __shfl_xor_sync(whole_warp, value, half));
    }
    return value;
}

__device__ inline double warp_sum(double value) {
    return across_warp(value, [](double a, double b) { return a + b; });
}

// A value's top 32 bits, which sort as the values do if those are not negative.
__device__ inline int key_of(double value) {
    return __double2hiint(value);
}

__device__ inline int key_of(float value) {
    return __float_as_int(value);
}

template <class Scalar>
class WarpTally {
    static constexpr int depth = is_double<Scalar> ? 16 : 28;
    static constexpr unsigned step = lanes * sizeof(Scalar);
    static constexpr unsigned roomy = (depth - paths_per_lane) * step;
    static constexpr int count_bits = 10;  // enough to count all that a warp can have queued
    static_assert(depth * lanes < 1 << count_bits);
    enum Count { at_low, at_high, above, counts_per_level };

public:
    struct Shared {
        std::array<Scalar, depth * lanes> queue;
        std::array<double, 2 * max_channels> sums;  // each channel's sum, then its sum of squares
        std::array<double, 2 * max_confidence_levels> tail_sums;
        std::array<int, counts_per_level * max_confidence_levels> counts;
        double min;
        double max;
    };

    __device__ WarpTally(Shared& shared, const TransferBlock& transfer, const KeptScores& kept,
                         unsigned position)
        : shared_(shared),
          transfer_(transfer),
          kept_(kept),
          position_(position),
          full_(__cvta_generic_to_shared(&shared.queue[lane()]) + roomy),
          end_(first()) {
        asm("" : "+r"(full_));  // or nvcc would work it out again in every turn
        __syncwarp();
        if (lane() < static_cast<int>(shared.tail_sums.size())) shared.tail_sums[lane()] = 0;
        if (lane() < static_cast<int>(shared.counts.size())) shared.counts[lane()] = 0;
        // Start from the extremes that other warps have found. Stale ones are still valid.
        if (lane() == 0) {
            const volatile PositionCounts& so_far = transfer.positions[position];
            const PositionCounts seen{0, so_far.max_key, so_far.inverted_min_key};
            shared.min = seen.inverted_min_key == 0 ? infinity : seen.min();
            shared.max = seen.max_key == 0 ? grid().floor : seen.max();
        }
        __syncwarp();
        set_window();
    }

    // Whether any lane has a payoff to queue. Without tails that is rare, so asking first pays.
    __device__ bool any_to_see(const std::array<Scalar, paths_per_lane>& payoffs) const {
        int least = key_of(payoffs[0]);
        int most = least;
        for (int i = 1; i < paths_per_lane; ++i) {
            least = ::min(least, key_of(payoffs[i]));
            most = ::max(most, key_of(payoffs[i]));
        }
        return __any_sync(whole_warp, outside_window(least) || outside_window(most));
    }

    __device__ void see(Scalar payoff, bool is_wanted = true) {
        if (is_wanted & outside_window(key_of(payoff))) {  // with &&, nvcc would branch
            queued(end_) = payoff;
            end_ += step;
        }
    }

    // Whether every quantile lies among the payoffs of 0, as those of a bought option mostly do.
    __device__ bool has_tail_of_zeros() const {
        return grid().side < 0 &&
               grid().threshold(transfer_.brackets + row(0), transfer_.levels) == 0;
    }

    // In such a tail, this stands in for seeing so many payoffs of 0 in this lane.
    __device__ void see_zeros(int count) {
        if (count > 0) see(0);  // for the extremes
        cub::WarpReduce<int>::TempStorage unused;
        const int others = cub::WarpReduce<int>(unused).Sum(::max(count - 1, 0));
        for (int level = 0; lane() == 0 && level < transfer_.levels; ++level) {
            if (transfer_.brackets[row(level)].low == 0)
                shared_.counts[counts_per_level * level + at_low] += others;
        }
    }

    // Call it after each turn. After the chunk's last, it empties the queues.
    template <bool HasSpareRegisters = !is_double<Scalar>>
    __device__ void end_turn(bool is_last = false) {
        if (__any_sync(whole_warp, end_ > (is_last ? first() : full_))) drain<HasSpareRegisters>();
    }

    // Adds up one channel's sums, of which each lane passes its own.
    __device__ void add_channel(int channel, double sum, double squares) {
        if (transfer_.tallied_channels > transfer_.channels.all) {
            add_atomically(moments(scramble_channel(transfer_.channels.all, channel, lane())).sum,
                           sum);
        }
        sum = warp_sum(sum);
        squares = warp_sum(squares);
        if (lane() == 0) {
            shared_.sums[2 * channel] = sum;
            shared_.sums[2 * channel + 1] = squares;
        }
    }

    // Adds the chunk's statistics to the transfer block. Each lane adds one figure.
    __device__ void hand_in(bool is_witness) {
        __syncwarp();
        static_assert(2 * max_channels <= lanes && 2 * max_confidence_levels <= lanes);
        const int pair = lane() / 2;
        const bool squares = lane() % 2 == 1;
        if (pair < transfer_.channels.outputs) {
            add_atomically(squares ? moments(pair).squares : moments(pair).sum,
                           shared_.sums[lane()]);
            ChunkTotals& witness = transfer_.receipt->witness;
            if (is_witness) (squares ? witness.squares : witness.sums)[pair] = shared_.sums[lane()];
        }
        hand_in_tails();
    }

    // The same for part of a chunk, whose sums another warp goes on with.
    __device__ void hand_in_tails() {
        __syncwarp();
        const int pair = lane() / 2;
        const bool squares = lane() % 2 == 1;
        if (pair < transfer_.levels) {
            Moments& beyond = tail(pair).beyond;
            add_atomically(squares ? beyond.squares : beyond.sum, shared_.tail_sums[lane()]);
        }
        if (lane() < counts_per_level * transfer_.levels && shared_.counts[lane()] != 0) {
            TailCounts& counts = tail(lane() / counts_per_level);
            const int which = lane() % counts_per_level;
            add_atomically(which == at_low    ? counts.at_low
                           : which == at_high ? counts.at_high
                                              : counts.above,
                           shared_.counts[lane()]);
        }
    }

private:
    static __device__ Scalar& queued(unsigned address) {
        return *static_cast<Scalar*>(__cvta_shared_to_generic(address));
    }
    __device__ unsigned first() const { return full_ - roomy; }
    __device__ const TailGrid& grid() const { return transfer_.subjects[position_].grid; }
    __device__ unsigned row(int level) const { return position_ * transfer_.levels + level; }
    __device__ Moments& moments(int channel) const {
        return transfer_.moments[position_ * transfer_.tallied_channels + channel];
    }
    __device__ TailCounts& tail(int level) const { return transfer_.tails[row(level)]; }

    __device__ bool outside_window(int key) const {
        return static_cast<unsigned>(key - window_start_) >= window_size_;
    }

    // Sets the range of keys that need no queueing: those surely within the extremes and short of
    // every bracket.
    __device__ void set_window() {
        const auto least = static_cast<Scalar>(shared_.min);
        int start = key_of(least);
        int end = key_of(static_cast<Scalar>(shared_.max));
        if constexpr (is_double<Scalar>) {
            start += __double2loint(least) != 0 ? 1 : 0;
        } else {
            end += 1;
        }
        const Scalar threshold =
            rounded_up<Scalar>(grid().threshold(transfer_.brackets + row(0), transfer_.levels));
        if (grid().side > 0) {
            end = min(end, max(key_of(threshold), 0));
        } else {
            start = max(start, key_of(Scalar{0} - threshold) + 1);
        }
        // Keys do not order negative outcomes, so all of those are queued.
        window_start_ = max(start, 0);
        window_size_ = max(max(end, 0) - window_start_, 0);
    }

    struct Extremes {
        Scalar least;
        Scalar most;

        __device__ void add(Scalar payoff) {
            // CUDA's own min is one instruction for floats, but five for doubles.
            least = is_double<Scalar> ? optmc::min(least, payoff) : ::min(least, payoff);
            most = optmc::max(most, payoff);
        }
    };

    __device__ Extremes records() const {
        return {static_cast<Scalar>(shared_.min), static_cast<Scalar>(shared_.max)};
    }

    // The tails' own pass finds the extremes too, if there are registers to hold them meanwhile.
    template <bool HasSpareRegisters>
    __device__ void drain() {
        Extremes known = records();
        Extremes seen = known;
        for (int level = 0; level < transfer_.levels; ++level) update_tail(level, seen);
        if (!HasSpareRegisters) seen = known = records();
#pragma unroll 1
        for (unsigned at = first(); (!HasSpareRegisters || transfer_.levels == 0) && at != end_;
             at += step)
            seen.add(queued(at));
        end_ = first();
        if (__any_sync(whole_warp, seen.least < known.least || seen.most > known.most))
            update_records(seen.least, seen.most);
    }

    __device__ void update_records(double low, double high) {
        low = across_warp(low, [](double a, double b) { return min(a, b); }) + 0.0;
        high = across_warp(high, [](double a, double b) { return max(a, b); }) + 0.0;
        __syncwarp();
        if (lane() == 0) {
            shared_.min = low;
            shared_.max = high;
            PositionCounts& counts = transfer_.positions[position_];
            raise_atomically(counts.inverted_min_key, ~PositionCounts::key_of(low));
            raise_atomically(counts.max_key, PositionCounts::key_of(high));
        }
        __syncwarp();
        set_window();
    }

    __device__ void update_tail(int level, Extremes& seen) {
        const TailGrid own_grid = grid();
        const Bracket bracket = transfer_.brackets[row(level)];
        const auto side = static_cast<Scalar>(own_grid.side);
        const Scalar high = -rounded_up<Scalar>(-bracket.high);
        unsigned counts = 0;
        double sum = 0;
        double squares = 0;
#pragma unroll 1
        for (unsigned at = first(); at != end_; at += step) {
            seen.add(queued(at));
            const double score = side * queued(at);
            const double term = own_grid.term(score);
            if (side * queued(at) > high && fabs(term) < TailGrid::ordinary) {
                counts += 1 << count_bits * above;
                sum += term;
                squares += TailGrid::square(term);
            } else if (score == bracket.low) {
                counts += 1 << count_bits * at_low;
            } else if (score > bracket.low) {
                counts += tally_rare(level, score, term, bracket.high);
            }
        }
        cub::WarpReduce<unsigned>::TempStorage unused;  // a whole warp needs only shuffles
        counts = cub::WarpReduce<unsigned>(unused).Sum(counts);
        sum = warp_sum(sum);
        squares = warp_sum(squares);
        if (lane() != 0) return;
        shared_.tail_sums[2 * level] += sum;
        shared_.tail_sums[2 * level + 1] += squares;
        for (int which = 0; which < counts_per_level; ++which, counts >>= count_bits) {
            shared_.counts[counts_per_level * level + which] += counts % (1 << count_bits);
        }
    }

    // Tallies a score inside the bracket, at its top, or too large to be summed in a double.
    __device__ unsigned tally_rare(int level, double score, double term, double high) const {
        if (score == high) return 1 << count_bits * at_high;
        if (score < high) {
            const std::uint64_t slot = add_atomically(tail(level).inside, 1);
            if (slot < kept_.capacity) kept_.scores[row(level) * kept_.capacity + slot] = score;
            return 0;
        }
        add_atomically(tail(level).beyond.sum, term);
        add_atomically(tail(level).beyond.squares, TailGrid::square(term));
        return 1 << count_bits * above;
    }

    Shared& shared_;
    const TransferBlock& transfer_;
    const KeptScores& kept_;
    unsigned position_;
    // Places in this lane's queue, as 32-bit addresses in shared memory. Pointers take 64 bits.
    unsigned full_;  // where it has only just room for another turn
    unsigned end_;
    int window_start_;
    unsigned window_size_;
};

}  // namespace optmc::cuda
