// The random words of one chunk, a tile at a time.
#pragma once

#include <array>
#include <cstdint>

#include "engine/cpu/stages.hpp"
#include "engine/devices/task.hpp"
#include "rng/mt19937.hpp"

namespace optmc::cpu {

// For mt19937, the state is the first 624 words of the chunk's Philox stream.
class Words {
public:
    // NOLINTNEXTLINE(*-member-init): both buffers are written before they are read
    Words(const Stages& stages, const Streams& streams, std::uint64_t chunk)
        : stages_(stages), streams_(streams), chunk_(chunk) {
        if (streams.generator != Generator::philox) {
            stages.philox(streams.seed, chunk, 0, 5 * group_paths, state_.data());
        }
    }

    // Returns the next `turns` turns of words (at most tile_turns), valid until the next call.
    const std::uint32_t* next(int turns) {
        const int count = turns * group_paths;
        if (streams_.generator == Generator::philox) {
            stages_.philox(streams_.seed, chunk_, given_, count, words_.data());
        } else {
            stages_.twister(state_.data(), count, words_.data());
        }
        given_ += count;
        return words_.data();
    }

private:
    alignas(64) std::array<std::uint32_t, mt19937::state_words + tile_size> state_;
    alignas(64) std::array<std::uint32_t, tile_size> words_;
    const Stages& stages_;
    Streams streams_;
    std::uint64_t chunk_;
    std::uint64_t given_ = 0;
};

}  // namespace optmc::cpu
