// optmc bench: times jobs over lists of settings.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "apps/command.hpp"
#include "apps/commands/bench_report.hpp"
#include "apps/commands/bench_sweep.hpp"
#include "apps/output.hpp"
#include "engine/run/stopwatch.hpp"
#include "io/text/figures.hpp"
#include "optmc/engine.hpp"
#include "optmc/machine.hpp"

namespace optmc::apps {
namespace {

using io::Field;

template <class Price>
Call timed(Ranks& ranks, const Price& price) {
    all_or_none(ranks, [] {});  // so that the ranks start together
    const Stopwatch stopwatch;
    Result result = price();
    return {stopwatch.seconds(), std::move(result)};
}

// A short call is still slowed by the cold one before it, so the last of several is timed.
template <class Price>
Call timed_when_warm(Ranks& ranks, const Price& price) {
    constexpr double short_seconds = 2e-3;
    constexpr int most_calls = 10;
    Call call = timed(ranks, price);
    for (int calls = 1; calls < most_calls && call.result.run.seconds < short_seconds; ++calls)
        call = timed(ranks, price);
    return call;
}

// Cold and warm calls alternate, so that a drift in the machine's speed falls on both alike.
Timing time_job(const BenchJob& job, unsigned repeats, const std::shared_ptr<Ranks>& ranks) {
    std::vector<Call> cold;
    std::vector<Call> warm;
    for (unsigned i = 0; i < repeats; ++i) {
        std::optional<Engine> engine;
        const auto price = [&] {
            return (engine ? *engine : engine.emplace(ranks))
                .price(job.holding.position, job.settings);
        };
        cold.push_back(timed(*ranks, price));
        warm.push_back(timed_when_warm(*ranks, price));
    }
    return timing_of(job, std::move(cold), std::move(warm));
}

// Collective. A list of backends may then serve on any machine. With cuda alone it is an error.
void skip_absent_gpu(std::vector<BenchJob>& jobs, Ranks& ranks, Console& console) {
    const auto needs_gpu = [](const BenchJob& job) {
        return job.settings.backend == Backend::cuda;
    };
    if (std::ranges::none_of(jobs, needs_gpu) || std::ranges::all_of(jobs, needs_gpu)) return;
    const GpuList found = find_gpus();
    if (!on_any_rank(ranks, found.gpus.empty())) return;
    console.warning(fmt::format("--backend: skipped {} on cuda: {}",
                                io::counted(std::erase_if(jobs, needs_gpu), "job"),
                                found.gpus.empty() ? found.why_none : "another rank has no GPU"));
}

// Only the engine can refuse a hardware setting, and the user should hear of that early. So each
// instruction set that was asked for is first tried on one path. Such a trial would spoil a GPU's
// cold time, so GPU jobs, which are quick, are timed before the others instead.
std::vector<std::size_t> running_order(const std::vector<BenchJob>& jobs, Engine engine) {
    std::vector<std::size_t> order(jobs.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_partition(order.begin(), order.end(),
                          [&](std::size_t i) { return jobs[i].settings.backend == Backend::cuda; });
    for (const BenchJob& job : jobs) {
        if (Settings trial = job.settings; trial.isa != Isa::automatic) {
            trial.paths = 1;
            engine.price(job.holding.position, trial);
        }
    }
    return order;
}

ExitCode run_bench(const Invocation& invocation) {
    Console& console = invocation.console;
    std::vector<BenchJob> jobs;
    io::Diagnostics diagnostics;
    unsigned repeats = 0;
    all_or_none(*invocation.ranks, [&] {
        jobs = read_sweep(invocation.inputs, diagnostics);
        repeats = invocation.inputs.get_or_default<unsigned>(Field::repeats);
    });
    const Output output{invocation.inputs, *invocation.ranks};
    for (const Diagnostic& warning : diagnostics.warnings) {
        console.warning(io::worded(warning, io::Spelling::flags));
    }

    skip_absent_gpu(jobs, *invocation.ranks, console);

    std::vector<Timing> timings(jobs.size());
    std::size_t started = 0;
    for (const std::size_t i : running_order(jobs, Engine{invocation.ranks})) {
        const std::string status = fmt::format("timing job {} of {}", ++started, jobs.size());
        Console::is_live() ? console.status(status) : console.detail(status);
        timings[i] = time_job(jobs[i], repeats, invocation.ranks);
    }
    console.clear_status();

    invocation.on_first_rank([&] {
        output.write(bench_report(timings, output.format(), invocation.mpi_startup_seconds));
        if (const auto disagreement = find_disagreement(timings)) {
            throw RunError("digests that must agree differ: " + *disagreement);
        }
    });
    return ExitCode::done;
}

}  // namespace

Command bench_command() {
    using enum io::Group;
    auto fields = io::fields_in(std::array{position, units, simulation, hardware, bench, program});
    std::erase(fields, Field::target_error);
    return {
        .name = "bench",
        .summary = "time jobs over lists of settings",
        .description =
            "Times every combination of comma lists of --paths, --steps, --generator, --precision, "
            "--backend, --isa, --threads, --block-size and --grid-size, and fails if digests that "
            "must agree do not. Commas only separate values here. In place of the defaults below, "
            "the job is 2e8 paths of one written call: spot and strike 100, maturity 1, rate 5%, "
            "vol 20%.",
        .example = "optmc bench --paths 1e6,1e7 --precision double,single --threads 1,2",
        .fields = std::move(fields),
        .run = run_bench,
    };
}

}  // namespace optmc::apps
