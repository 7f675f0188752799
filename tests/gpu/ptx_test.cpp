// NVIDIA's assembler accepts the PTX of random contracts. This needs no GPU.
#include <doctest/doctest.h>

#include <cstdlib>

#include "engine/cuda/ptx/generator.hpp"
#include "engine/problems/trades_problem.hpp"
#include "optmc/machine.hpp"
#include "pricing/sensitivities/trade_reverse.hpp"
#include "tests/support/early.hpp"
#include "tests/support/random_contracts.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

bool assembles(const Program& program, const cuda::KernelKind& kind) {
    const Scratch scratch;
    write_file(scratch / "kernel.ptx", cuda::ptx_module(program, kind).text);
    const std::string command = "'" OPTMC_PTXAS
                                "' --warning-as-error -O0 -arch=sm_90 -o /dev/null '" +
                                (scratch / "kernel.ptx").string() + "'";
    return std::system(command.c_str()) == 0;  // NOLINT(concurrency-mt-unsafe, cert-env33-c)
}

bool assembles(const Trade& trade, const MarketData& market, const Settings& settings,
               const cuda::KernelKind& kind) {
    const TradesProblem problem({&trade, 1}, market, settings,
                                cpu::stages_for(cpu_info().isas.back()));
    return assembles(*problem.prepare(0).path.program, kind);
}

TEST_CASE("ptxas accepts the kernel of a reverse pass, with each kind of batch and of draws") {
    const MarketData market = live_market(5);
    const MarketIndex index(market);
    const ReverseTools tools{
        .programs = new_program,
        .probe = {},
        .pilot = [](auto&&...) {},
        .for_each = std::bind_front(&cpu::Threads::for_each_slow, cpu::Threads{})};
    for (int i = 0; const Model model : {Model::merton, Model::local_vol, Model::heston}) {
        const Trade trade = with(autocallable_on(market), &Trade::position,
                                 Position{.maturity = 1, .model = model});
        const TradeReverse reverse(trade, index, resolve(trade, index), {}, {.batching = {1000}},
                                   tools);
        CHECK(assembles(*reverse.passes()[0].paths[0].program,
                        {.source = static_cast<cuda::DrawSource>(i),
                         .is_mirrored = i == 2,
                         .reverse = cuda::ReverseKind{.by_lane = i == 0, .has_redux = i != 1}}));
        ++i;
    }
}

TEST_CASE("ptxas accepts the kernel of local vol, in both precisions") {
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        CHECK(assembles(under_local_vol(live_call()), live_market(1), {.precision = precision},
                        {.precision = precision}));
    }
}

TEST_CASE("ptxas accepts the kernel of a policy, with its hedges and its Greeks") {
    const MarketData market = market_of(5, 0.5);
    CHECK(assembles(on_dates(market, callable_note, 6), market,
                    {.greeks = true, .control_variate = true}, {}));
}

TEST_CASE(
    "ptxas accepts a random contract's kernel, with every source of draws and in both precisions") {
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
        CHECK(assembles(trade, market, settings, kind));
    }
}

}  // namespace
}  // namespace optmc::test
