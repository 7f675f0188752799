// Stops that come in the middle of a slow round.
#include <chrono>
#include <thread>

#include "engine/cpu/chunk.hpp"
#include "engine/devices/interruption.hpp"
#include "engine/problems/risk_problem.hpp"
#include "engine/run/prepared_wave.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"

namespace optmc::test {
namespace {

TEST_CASE("a chunk of scenarios can be left after any group, and has the same sums if it is not") {
    const std::vector<BookEntry> book{{"", "A", written_call}};
    const RiskRequest request{.moves = Factors{{{"A", 0.2}}}};
    for (const Precision precision : {Precision::float64, Precision::float32}) {
        const Settings settings{.precision = precision};
        const RiskProblem problem(RiskPlan(book, request), request);
        const Job job(problem, settings);
        PreparedMemory memory;
        PreparedWave wave(job, {}, memory);
        wave.load({0});
        Task task = wave.task();
        const cpu::Stages& stages = cpu::stages_for(cpu::usable_isas().back());
        const ChunkTotals whole = cpu::witness_totals(stages, task, {});

        int asked = 0;
        Interruption after_ten([&] { return ++asked == 10; }, 0);
        task.interruption = &after_ten;
        const ChunkTotals by_groups = cpu::witness_totals(stages, task, {});
        CHECK(asked == task.layout.chunk_paths() / group_paths);
        CHECK(by_groups.sums == whole.sums);
        CHECK(by_groups.squares == whole.squares);
        CHECK_THROWS_AS(cpu::witness_totals(stages, task, {}), RoundAbandoned);
        CHECK(asked == 10);
    }
}

TEST_CASE("a book stopped within a round has the figures of the rounds before") {
    // Each position is a wave of one slow chunk.
    const Position slow =
        with(with(written_call, &Position::payoff, Payoff::asian), &Position::steps, 100'000);
    const std::vector book{with(slow, &Position::steps, 2), slow};
    const Settings settings{.paths = 128, .greeks = true, .backend = Backend::cpu};
    int calls = 0;
    const auto on_progress = [&](const Progress&) {
        std::this_thread::sleep_for(std::chrono::milliseconds{260});  // so that the next is due
        return ++calls == 1;
    };
    const BatchResult stopped =
        engine().batch(book, with(settings, &Settings::on_progress, on_progress));
    CHECK(stopped.run.ending == Ending::cancelled);
    CHECK(identical(stopped.positions[0], engine().price(book[0], settings)));
    CHECK(stopped.positions[1].paths == 0);
}

}  // namespace
}  // namespace optmc::test
