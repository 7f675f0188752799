// Prints, for each usable instruction set, a hash of the tallies of a few jobs. It needs no
// compiled library, so it can be cross-compiled and run under an emulator.
#include <cstdio>

#include "engine/cpu/chunk.hpp"
#include "engine/serial/records.hpp"
#include "optmc/names.hpp"
#include "pricing/position/prepare.hpp"

namespace optmc {
namespace {

// A vanilla in one step and with its Greeks, and the longest formulas of the other kernels.
std::vector<Position> positions() {
    const Position vanilla{.spot = 100, .strike = 105, .maturity = 2, .rate = 0.05, .vol = 0.3};
    std::vector<Position> all(4, vanilla);
    all[1].steps = 3;
    all[2].model = Model::merton;
    all[2].jump_intensity = all[2].jump_mean = all[2].jump_vol = 0.3;
    all[3].model = Model::heston;
    all[3].maturity = all[3].v0 = all[3].theta = all[3].rho = 0.05;
    all[3].kappa = all[3].xi = 9;
    all[3].payoff = Payoff::lookback;
    all[3].monitoring = Monitoring::continuous;
    return all;
}

std::string tallies_of(Isa isa, Generator generator, Precision precision,
                       const Position& position) {
    const Estimation estimation{.greeks = position.steps.has_value()};
    const Prepared prepared = prepare(position, estimation);
    const Shape shape = shape_of(position, estimation);
    const Subject subject{.recipe = prepared.recipe, .path = &prepared.path, .grid = {}};
    const auto sobol = sobol_dimensions(shape.steps, shape.normals, 11);
    const Bracket bracket{.low = 0.5, .high = 0.6};
    const Task task{
        .subjects = {&subject, 1},
        .sobol = std::span(sobol).first(generator == Generator::sobol ? sobol.size() : 0),
        .brackets = {&bracket, 1},
        .levels = 1,
        .capacity = 1000,
        .streams = {.generator = generator, .seed = 11},
        .precision = precision,
        .layout = {.draws = shape.draws(), .paths = shape.programmed ? 130U : 3001U},
        .step_normals = shape.normals};
    Delivery delivery;
    delivery.tallies.reset(1, task.tallied_channels(), 1);
    cpu::simulate_chunk(cpu::stages_for(isa), task, 0, delivery);
    return to_bytes(delivery.tallies);
}

}  // namespace
}  // namespace optmc

int main() {
    using namespace optmc;
    for (const Isa isa : cpu::usable_isas()) {
        std::string bytes;
        for (const Generator generator :
             {Generator::mt19937, Generator::philox, Generator::sobol}) {
            for (const Precision precision : {Precision::float64, Precision::float32}) {
                for (const Position& position : positions()) {
                    bytes += tallies_of(isa, generator, precision, position);
                }
            }
        }
        std::uint64_t hash = 0;
        for (const char byte : bytes) hash = hash * 1'000'003 + static_cast<unsigned char>(byte);
        std::printf("%s %llx\n", name_of(isa).data(), static_cast<unsigned long long>(hash));
    }
}
