// NVIDIA's assembler accepts the PTX of random contracts. This needs no GPU.
#include <doctest/doctest.h>

#include <cstdlib>

#include "engine/cuda/ptx/generator.hpp"
#include "engine/problems/trades_problem.hpp"
#include "optmc/machine.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/random_contracts.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

TEST_CASE(
    "ptxas accepts a random contract's kernel, with every source of draws and in both precisions") {
    const Scratch scratch;
    const auto assembles = [&](const std::string& text) {
        write_file(scratch / "kernel.ptx", text);
        const std::string command = "'" OPTMC_PTXAS
                                    "' --warning-as-error -O1 -arch=sm_90 -o /dev/null '" +
                                    (scratch / "kernel.ptx").string() + "'";
        return std::system(command.c_str()) == 0;  // NOLINT(concurrency-mt-unsafe, cert-env33-c)
    };
    for (std::uint64_t seed = 0; seed < 12; ++seed) {
        const auto [trade, market] = random_trade(seed, seed % 5 == 0);
        CAPTURE(seed);
        const cuda::KernelKind kind{
            .precision = seed % 2 == 0 ? Precision::float64 : Precision::float32,
            .source = static_cast<cuda::DrawSource>(seed % 3),
            .is_mirrored = seed % 4 == 1};
        const Settings settings{.precision = kind.precision,
                                .greeks = seed % 5 < 2,
                                .antithetic = kind.is_mirrored,
                                .control_variate = seed % 7 < 2};
        const TradesProblem problem({&trade, 1}, market, settings,
                                    cpu::stages_for(cpu_info().isas.back()));
        CHECK(assembles(cuda::ptx_module(*problem.prepare(0).path.program, kind).text));
    }
}

}  // namespace
}  // namespace optmc::test
