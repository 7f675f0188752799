// A large book that goes through a GPU in several waves at once has the figures that it has
// without.
#include <deque>

#include "engine/problems/positions_problem.hpp"
#include "engine/run/run_job.hpp"
#include "tests/support/backend.hpp"
#include "tests/support/reference.hpp"
#include "tests/support/scratch.hpp"

namespace optmc::test {
namespace {

struct Traffic {
    int in_flight = 0;
    int most_in_flight = 0;
    int deliveries = 0;
    int spoilt_delivery = -1;
};

// Stands for one stream of a GPU, and computes on the CPU.
class CountedStream final : public cpu::CpuSimulator {
public:
    CountedStream(const cpu::Stages& stages, Traffic& traffic)
        : CpuSimulator(stages), traffic_(traffic) {}

    void start(const Task& /*task*/) override {
        traffic_.most_in_flight = std::max(traffic_.most_in_flight, ++traffic_.in_flight);
    }

    void finish(const Task& task, Delivery& delivery) override {
        CpuSimulator::finish(task, delivery);
        --traffic_.in_flight;
        if (traffic_.deliveries++ == traffic_.spoilt_delivery) delivery.witness.sums[0] += 1;
    }

private:
    Traffic& traffic_;
};

BatchResult run_piped(std::span<const Position> book, const Settings& settings, Traffic& traffic,
                      BracketPolicy policy = {}) {
    const cpu::Stages& stages = cpu::stages_for(cpu::usable_isas().back());
    cpu::ThreadPool pool;
    Workspace workspace;
    DeviceSetup setup{.gpus = {},
                      .stages = &stages,
                      .threads = {&pool, 3},
                      .speed = 1e12,
                      .workspace = &workspace};
    std::deque<CountedStream> streams;
    for (std::size_t slot = 0; slot < pipeline_slots; ++slot)
        setup.pipeline.push_back(&streams.emplace_back(stages, traffic));
    setup.gpus = {setup.pipeline[0]};

    DeviceGroup devices(setup);
    SingleRank alone;
    Checkpoint checkpoint(settings, alone);
    const PositionsProblem problem(book, settings);
    Job job(problem, settings);
    job.policy = policy;
    return run_job(job, checkpoint, alone, devices);
}

// Most are plain, some have a shape of their own, and one is not simulated.
std::vector<Position> large_book() {
    std::vector<Position> book;
    for (int i = 0; i < 2600; ++i) {
        book.push_back(with(written_call, &Position::strike, 80 + i / 60.0));
        book.back().quantity = i % 2 == 0 ? 1 : -1;
        if (i % 20 == 0) book.back().steps = 2 + i % 3;
    }
    book[701].payoff = Payoff::digital;
    book[900].vol = 0;
    return book;
}

const Settings short_run{.paths = 300, .confidence = {0.9}};

bool is_as_on_the_cpu(const BatchResult& result, const Settings& settings = short_run) {
    const Settings on_cpu = with(settings, &Settings::backend, Backend::cpu);
    return std::ranges::equal(result.positions, engine().batch(large_book(), on_cpu).positions,
                              identical);
}

TEST_CASE("a pipeline gives each position its own figures, and redoes a faulty wave") {
    Traffic traffic{.spoilt_delivery = 1};
    const BatchResult result = run_piped(large_book(), short_run, traffic);
    CHECK(traffic.most_in_flight > 1);
    CHECK(result.run.retries == 1);
    CHECK(is_as_on_the_cpu(result));
}

TEST_CASE("positions whose brackets miss in a pipeline are run again") {
    Traffic traffic;
    const BatchResult result = run_piped(large_book(), short_run, traffic, {.margin = 1});
    CHECK(result.run.replays > 0);
    CHECK(is_as_on_the_cpu(result));
}

TEST_CASE(
    "a book that is stopped after a pipeline's round resumes from the waves that were finished") {
    const Scratch scratch;
    const Settings saving = with(short_run, &Settings::checkpoint, scratch / "run");
    Traffic traffic;
    const BatchResult stopped = run_piped(
        large_book(), with(saving, &Settings::on_progress, [](const Progress&) { return false; }),
        traffic);
    CHECK(stopped.run.ending == Ending::cancelled);
    const BatchResult resumed = run_piped(large_book(), saving, traffic);
    CHECK(resumed.run.resumed_paths >= 512 * 300);
    CHECK(is_as_on_the_cpu(resumed));
}

TEST_SUITE("gpu") {
    TEST_CASE("a large book on a GPU's streams has the CPU's bits") {
        for (const Settings& settings :
             {short_run, Settings{.paths = 20'000, .confidence = {}, .greeks = true}}) {
            const BatchResult result = engine().batch(large_book(), tested(settings));
            CHECK(result.run.retries == 0);
            CHECK(is_as_on_the_cpu(result, settings));
        }
    }
}

}  // namespace
}  // namespace optmc::test
