// The sources of a warp's normals. Each gives a lane its four normals of a turn (layout.hpp), and
// can rewind to a `mark` to give the same ones again.
#pragma once

#include <curand_kernel.h>

#include <array>
#include <cstdint>

#include "engine/devices/layout.hpp"
#include "rng/box_muller.hpp"
#include "rng/mt19937.hpp"

namespace optmc::cuda {

inline constexpr int paths_per_lane = group_paths / lanes;
inline constexpr unsigned whole_warp = 0xffffffff;

template <class Scalar>
struct alignas(16) Normals : std::array<Scalar, paths_per_lane> {};

__device__ inline int lane() {
    return static_cast<int>(threadIdx.x % lanes);
}

// Returns what curand_init(seed, chunk, 4 * block) and then curand4 would, but keeps no state.
__device__ inline uint4 philox_block(std::uint64_t seed, std::uint64_t chunk, unsigned block) {
    return curand_Philox4x32_10(
        make_uint4(block, 0, static_cast<unsigned>(chunk), static_cast<unsigned>(chunk >> 32)),
        make_uint2(static_cast<unsigned>(seed), static_cast<unsigned>(seed >> 32)));
}

class PhiloxWords {
public:
    struct Shared {};

    __device__ PhiloxWords(Shared& /*shared*/, std::uint64_t seed, std::uint64_t chunk)
        : seed_(seed), chunk_(chunk), block_(lane()) {}

    __device__ uint4 next() {
        block_ += lanes;
        return philox_block(seed_, chunk_, block_ - lanes);
    }

    __device__ unsigned mark() const { return block_; }
    __device__ void go_back(unsigned mark) { block_ = mark; }

private:
    std::uint64_t seed_;
    std::uint64_t chunk_;
    unsigned block_;
};

// MT19937 for one warp. Its state is a ring of five turns in shared memory, indexed in quads of
// four words. The ring's first quads are repeated after its end, so that no read has to wrap.
class TwisterWords {
    static constexpr int ring = 5 * lanes;
    static constexpr int repeated = 8;
    static constexpr int state = mt19937::state_words / 4;
    static constexpr int oldest = ring - state;  // an offset from the quad being written
    // Word 397 is the second of its quad, which is this far past the turn written two turns ago.
    static constexpr int middle = oldest + mt19937::middle / 4 - 3 * lanes;

public:
    using Shared = std::array<uint4, ring + repeated>;

    __device__ TwisterWords(Shared& shared, std::uint64_t seed, std::uint64_t chunk)
        : quads_(shared.data() + lane()) {
        __syncwarp();
        for (int block = lane(); block < state; block += lanes) {
            shared[oldest + block] = philox_block(seed, chunk, block);
        }
    }

    __device__ uint4 next() {
        uint4* const now = quads_ + turn_;
        const uint4* const earlier =
            quads_ + (turn_ < 2 * lanes ? turn_ + 3 * lanes : turn_ - 2 * lanes);
        __syncwarp();
        const uint4 old = now[oldest];
        const unsigned after_old = now[oldest + 1].x;
        const uint4 mid = earlier[middle];
        const unsigned after_mid = earlier[middle + 1].x;
        __syncwarp();

        using mt19937::temper;
        using mt19937::twist;
        const uint4 fresh{twist(old.x, old.y, mid.y), twist(old.y, old.z, mid.z),
                          twist(old.z, old.w, mid.w), twist(old.w, after_old, after_mid)};
        *now = fresh;
        if (turn_ + lane() < repeated) now[ring] = fresh;
        turn_ = turn_ == ring - lanes ? 0 : turn_ + lanes;
        return {temper(fresh.x), temper(fresh.y), temper(fresh.z), temper(fresh.w)};
    }

    struct Mark {
        std::array<uint4, ring / lanes> quads;
        int turn;
    };

    __device__ Mark mark() const {
        Mark mark{{}, turn_};
        __syncwarp();
        for (int i = 0; i < ring / lanes; ++i) mark.quads[i] = quads_[i * lanes];
        return mark;
    }

    __device__ void go_back(const Mark& mark) {
        __syncwarp();
        for (int i = 0; i < ring / lanes; ++i) quads_[i * lanes] = mark.quads[i];
        if (lane() < repeated) quads_[ring] = mark.quads[0];
        turn_ = mark.turn;
    }

private:
    uint4* quads_;
    int turn_ = 0;  // the first quad of the turn to be written
};

template <class Scalar>
__device__ Normals<Scalar> normals_of(uint4 words) {
    const Pair<Scalar> early = box_muller<Scalar>(words.x, words.y);
    const Pair<Scalar> late = box_muller<Scalar>(words.z, words.w);
    return {{early.first, early.second, late.first, late.second}};
}

struct DrawSetup {
    std::uint64_t seed;
    const void* stored;  // stored normals, starting at `first_chunk`
    std::uint64_t first_chunk;
    int chunk_turns;
};

template <class Scalar, class Words>
class FreshDraws {
public:
    using Shared = typename Words::Shared;

    __device__ FreshDraws(Shared& shared, const DrawSetup& setup, std::uint64_t chunk)
        : words_(shared, setup.seed, chunk) {}

    __device__ Normals<Scalar> next() { return normals_of<Scalar>(words_.next()); }

    __device__ auto mark() const { return words_.mark(); }
    template <class Mark>
    __device__ void go_back(const Mark& mark) {
        words_.go_back(mark);
    }

private:
    Words words_;
};

// Reads draws that are stored turn by turn, then lane by lane. Single precision has too little
// arithmetic to hide a load's latency, so it reads one turn ahead: the buffer needs room for that.
template <class Scalar>
class StoredDraws {
public:
    struct Shared {};

    __device__ StoredDraws(Shared& /*shared*/, const DrawSetup& setup, std::uint64_t chunk)
        : next_(static_cast<const Normals<Scalar>*>(setup.stored) +
                (chunk - setup.first_chunk) * setup.chunk_turns * lanes + lane()) {}

    __device__ Normals<Scalar> next() {
        next_ += lanes;
        if constexpr (is_double<Scalar>) {
            return next_[-lanes];
        } else {
            const Normals<Scalar> now = ahead_;
            ahead_ = *next_;
            return now;
        }
    }

    __device__ const Normals<Scalar>* mark() const { return next_; }
    __device__ void go_back(const Normals<Scalar>* mark) {
        next_ = mark;
        ahead_ = *next_;
    }

private:
    const Normals<Scalar>* next_;
    Normals<Scalar> ahead_ = *next_;
};

}  // namespace optmc::cuda
