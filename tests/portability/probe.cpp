// Prints, for each usable instruction set, a hash of the tallies of a few jobs. It needs no
// library, so it can be cross-compiled and run under an emulator.
#include <cstdio>

#include "engine/cpu/chunk.hpp"
#include "engine/records.hpp"
#include "optmc/names.hpp"
#include "pricing/prepare.hpp"

namespace optmc {
namespace {

std::string tallies_of(Isa isa, Generator generator, Precision precision, std::uint32_t steps) {
    const Position position{
        .spot = 100, .strike = 105, .maturity = 2, .rate = 0.05, .vol = 0.3, .steps = steps};
    const Subject subject{.recipe = prepare(position, steps > 1).recipe, .grid = {}};
    const Bracket bracket{.low = 0.5, .high = 0.6};
    const Task task{.subjects = {&subject, 1},
                    .brackets = {&bracket, 1},
                    .levels = 1,
                    .capacity = 1000,
                    .streams = {.generator = generator, .seed = 11},
                    .precision = precision,
                    .layout = {.steps = static_cast<int>(steps), .paths = 3001}};
    Delivery delivery;
    delivery.tallies.reset(1, channels_of(subject.recipe), 1);
    cpu::simulate_chunk(cpu::stages_for(isa), task, 0, delivery);
    return to_bytes(delivery.tallies);
}

}  // namespace
}  // namespace optmc

int main() {
    using namespace optmc;
    for (const Isa isa : cpu::usable_isas()) {
        std::string bytes;
        for (const Generator generator : {Generator::mt19937, Generator::philox}) {
            for (const Precision precision : {Precision::float64, Precision::float32}) {
                bytes += tallies_of(isa, generator, precision, 1) +
                         tallies_of(isa, generator, precision, 3);
            }
        }
        std::uint64_t hash = 0;
        for (const char byte : bytes) hash = hash * 1'000'003 + static_cast<unsigned char>(byte);
        std::printf("%s %llx\n", name_of(isa).data(), static_cast<unsigned long long>(hash));
    }
}
