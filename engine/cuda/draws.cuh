// The sources of a warp's normals. Each gives a lane its four normals of a turn (layout.hpp).
// `seek` goes back to a turn of the chunk; a generator can go back only to the first.
#pragma once

#include <curand_philox4x32_x.h>  // curand_kernel.h would add a megabyte of tables to the PTX

#include <array>
#include <cstdint>

#include "engine/cuda/work.hpp"
#include "rng/box_muller.hpp"
#include "rng/mt19937.hpp"

namespace optmc::cuda {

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

    PhiloxWords() = default;
    __device__ PhiloxWords(Shared& /*shared*/, std::uint64_t seed, std::uint64_t chunk,
                           int turn = 0)
        : seed_(seed), chunk_(chunk), block_(turn * lanes + lane()) {}

    __device__ uint4 next() {
        block_ += lanes;
        return philox_block(seed_, chunk_, block_ - lanes);
    }

    __device__ void restart() { block_ = lane(); }

private:
    std::uint64_t seed_;
    std::uint64_t chunk_;
    unsigned block_;
};

// MT19937 for one warp. Its state is a ring of five turns in shared memory, indexed in quads of
// four words. The ring's first quads are repeated after its end, so that no read has to wrap.
class TwisterWords {
    static constexpr int turns = 5;
    static constexpr int ring = turns * lanes;
    static constexpr int repeated = 8;
    static constexpr int state = mt19937::state_words / 4;
    static constexpr int oldest = ring - state;  // an offset from the quad being written
    // Word 397 is the second of its quad, which is this far past the turn written two turns ago.
    static constexpr int middle = oldest + mt19937::middle / 4 - 3 * lanes;

public:
    using Shared = std::array<uint4, ring + repeated>;

    TwisterWords() = default;
    __device__ TwisterWords(Shared& shared, std::uint64_t seed, std::uint64_t chunk, int turn = 0)
        : seed_(seed), chunk_(chunk), quads_(__cvta_generic_to_shared(shared.data())) {
        place_ = (turn % turns * lanes + lane()) * sizeof(uint4);
        if (turn == 0) restart();
    }

    __device__ void restart() {
        __syncwarp();
        uint4* const shared = quad_at(0);
        for (int block = lane(); block < state; block += lanes) {
            shared[oldest + block] = philox_block(seed_, chunk_, block);
        }
        place_ = lane() * sizeof(uint4);
    }

    __device__ uint4 next() {
        uint4* const now = quad_at(place_);
        const uint4* const earlier = quad_at(turns_on(turns - 2));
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
        if (place_ < repeated * sizeof(uint4)) now[ring] = fresh;
        place_ = turns_on(1);
        return {temper(fresh.x), temper(fresh.y), temper(fresh.z), temper(fresh.w)};
    }

private:
    __device__ uint4* quad_at(unsigned place) const {
        return static_cast<uint4*>(__cvta_shared_to_generic(quads_ + place));
    }

    // Of the two unsigned sums, the one that has left the ring is the greater.
    __device__ unsigned turns_on(int count) const {
        constexpr int turn = lanes * sizeof(uint4);
        return ::min(place_ + count * turn, place_ + (count - turns) * turn);
    }

    std::uint64_t seed_;
    std::uint64_t chunk_;
    // The ring's address in shared memory. A pointer would lose that fact in a
    // call. In 32 bits, nvcc 13.0 never finishes ptx/library.cu.
    std::size_t quads_;
    unsigned place_;  // of the quad that this lane writes next, in bytes
};

template <class Scalar>
__device__ Normals<Scalar> normals_of(uint4 words) {
    const Pair<Scalar> early = box_muller<Scalar>(words.x, words.y);
    const Pair<Scalar> late = box_muller<Scalar>(words.z, words.w);
    return {{early.first, early.second, late.first, late.second}};
}

template <class Scalar, class Words>
class FreshDraws {
public:
    using Shared = typename Words::Shared;

    FreshDraws() = default;

    // To begin at a later turn, `shared` must be as the turn before left it.
    __device__ FreshDraws(Shared& shared, const DrawSetup& setup, std::uint64_t chunk, int turn = 0)
        : words_(shared, setup.seed, chunk, turn) {}

    __device__ Normals<Scalar> next() { return normals_of<Scalar>(words_.next()); }

    __device__ void seek(int /*turn*/) { words_.restart(); }

private:
    Words words_;
};

// Reads draws that are stored turn by turn, then lane by lane. Single precision has too little
// arithmetic to hide a load's latency, so it reads one turn ahead: the buffer needs room for that.
template <class Scalar>
class StoredDraws {
public:
    struct Shared {};

    StoredDraws() = default;
    __device__ StoredDraws(Shared& /*shared*/, const DrawSetup& setup, std::uint64_t chunk)
        : first_(static_cast<const Normals<Scalar>*>(setup.stored) +
                 (chunk - setup.first_chunk) * setup.chunk_turns * lanes + lane()) {
        seek(0);
    }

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

    __device__ void seek(int turn) {
        next_ = first_ + turn * lanes;
        if constexpr (!is_double<Scalar>) ahead_ = *next_;
    }

private:
    const Normals<Scalar>* first_;
    const Normals<Scalar>* next_;
    Normals<float> ahead_;
};

}  // namespace optmc::cuda
