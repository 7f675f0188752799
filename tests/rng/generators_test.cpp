// The generators' words against their published implementations, on every instruction set.
#include <Random123/philox.h>
#include <doctest/doctest.h>

#include <random>
#include <sstream>

#include "engine/cpu/words.hpp"

namespace optmc::test {
namespace {

constexpr int turns = 43;  // several times round the twister's state, ending in a short tile

std::vector<std::uint32_t> our_words(Isa isa, const Streams& streams, std::uint64_t chunk) {
    cpu::Words source(cpu::stages_for(isa), streams, chunk);
    std::vector<std::uint32_t> words;
    for (int turn = 0; turn < turns; turn += cpu::tile_turns) {
        const int count = std::min(cpu::tile_turns, turns - turn);
        const std::uint32_t* next = source.next(count);
        words.insert(words.end(), next, next + count * group_paths);
    }
    return words;
}

std::vector<std::uint32_t> random123_words(std::uint64_t seed, std::uint64_t chunk, int count) {
    const auto low = [](std::uint64_t x) { return static_cast<std::uint32_t>(x); };
    std::vector<std::uint32_t> words;
    for (std::uint32_t block = 0; std::ssize(words) < count; ++block) {
        const auto four = r123::Philox4x32{}({{block, 0, low(chunk), low(chunk >> 32)}},
                                             {{low(seed), low(seed >> 32)}});
        words.insert(words.end(), four.begin(), four.end());
    }
    return words;
}

std::vector<Pair<std::uint64_t>> seeds_and_chunks() {
    std::vector<Pair<std::uint64_t>> cases{{0, 0}, {1, 0}, {~0ULL, ~0ULL}};
    std::mt19937_64 random(1);
    for (int i = 0; i < 10; ++i) cases.push_back({random(), random() >> 20});
    return cases;
}

TEST_CASE("philox gives Random123's words, with the seed as key and the chunk as subsequence") {
    for (const Isa isa : cpu::usable_isas()) {
        for (const Pair<std::uint64_t> stream : seeds_and_chunks()) {
            CHECK(our_words(isa, {Generator::philox, stream.first}, stream.second) ==
                  random123_words(stream.first, stream.second, turns * group_paths));
        }
    }
}

TEST_CASE("mt19937 gives std::mt19937's words from the same state") {
    for (const Pair<std::uint64_t> stream : seeds_and_chunks()) {
        std::stringstream state;
        for (const std::uint32_t word : random123_words(stream.first, stream.second, 624)) {
            state << word << ' ';
        }
        state << 624;  // libstdc++ also stores its place: the state is used up
        std::mt19937 standard;
        state >> standard;
        std::vector<std::uint32_t> expected(std::size_t{turns} * group_paths);
        for (std::uint32_t& word : expected) word = static_cast<std::uint32_t>(standard());

        for (const Isa isa : cpu::usable_isas()) {
            CHECK(our_words(isa, {Generator::mt19937, stream.first}, stream.second) == expected);
        }
    }
}

}  // namespace
}  // namespace optmc::test
