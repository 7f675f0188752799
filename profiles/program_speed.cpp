// Times path programs: each job's whole call, with every statistic, in double precision.
// Usage: program_speed cpu|cuda [PART OF A JOB'S NAME]. The CPU uses one thread, and a 64th of the
// paths. Prints one CSV row per job: the median of warm calls, and what its first call compiled.
// Set CUDA_CACHE_DISABLE=1, or the driver may have the kernels on its disk.
#include <cstdio>

#include "profiles/timed_jobs.hpp"

namespace {

using namespace optmc;

constexpr std::uint64_t short_paths = 200'000'000;
constexpr Position call{
    .spot = 100, .strike = 100, .maturity = 1, .rate = 0.05, .vol = 0.2, .quantity = -1};

Position with_payoff(Payoff payoff, std::optional<std::uint32_t> steps = {}) {
    Position position = call;
    position.payoff = payoff;
    position.steps = steps;
    return position;
}

Trade asian_contract(std::uint32_t steps) {
    return {.position = with_payoff(Payoff::contract, steps),
            .contract = built_in_contract(Payoff::asian)};
}

TimedJob bermudan_put() {
    const Position put{.type = OptionType::put,
                       .spot = 36,
                       .strike = 40,
                       .maturity = 1,
                       .rate = 0.06,
                       .vol = 0.2,
                       .steps = 50,
                       .exercise = Exercise::bermudan};
    return {"exercise: Bermudan put", {{put}}};
}

// So many paths give both bounds an error under 0.01.
TimedJob max_call() {
    TimedJob job{.name = "exercise: max-call on 5 assets with both bounds",
                 .trades = {{.position = {.strike = 100,
                                          .maturity = 3,
                                          .rate = 0.05,
                                          .payoff = Payoff::best_of,
                                          .steps = 9,
                                          .exercise = Exercise::bermudan}}},
                 .settings = {.paths = 8 * long_paths, .upper_bound = true},
                 .market = {.correlation = 0}};
    for (const char* name : {"1", "2", "3", "4", "5"}) {
        job.trades[0].underlyings.emplace_back(name);
        job.market.underlyings.push_back({.name = name, .spot = 100, .vol = 0.2, .dividend = 0.1});
    }
    return job;
}

TimedJob calls_on_surfaces(std::string name, int underlyings, std::uint64_t paths) {
    TimedJob job{.name = std::move(name), .trades = {}, .settings = {.paths = paths}};
    for (int i = 0; i < underlyings; ++i) {
        job.trades.push_back({.position = {.strike = 100, .maturity = 3, .quantity = -1},
                              .underlyings = {fmt::to_string(i)}});
        job.market.underlyings.push_back({.name = fmt::to_string(i), .spot = 100});
    }
    return under_local_vol(std::move(job));
}

std::vector<TimedJob> all_jobs() {
    const Position asian = with_payoff(Payoff::asian, 252);
    Position barrier = with_payoff(Payoff::barrier, 252);
    barrier.barrier = 90;
    barrier.barrier_type = BarrierType::down_out;
    barrier.monitoring = Monitoring::discrete;
    const Position heston{.spot = 100,
                          .strike = 100,
                          .maturity = 1,
                          .rate = 0.05,
                          .model = Model::heston,
                          .steps = 252,
                          .quantity = -1,
                          .v0 = 0.04,
                          .kappa = 1.5,
                          .theta = 0.04,
                          .xi = 0.3,
                          .rho = -0.7};
    std::vector<TimedJob> jobs{
        {"daily Asian", {{asian}}},
        {"daily Asian as a contract", {asian_contract(252)}},
        {"daily barrier", {{barrier}}},
        {"Heston", {{heston}}},
        {"Sobol Asian", {{asian}}, {.paths = long_paths, .generator = Generator::sobol}},
        {"vanilla", {{call}}, {.paths = short_paths}},
        {"digital", {{with_payoff(Payoff::digital)}}, {.paths = short_paths}},
        {"antithetic", {{call}}, {.paths = short_paths, .antithetic = true}},
        {"control", {{call}}, {.paths = short_paths, .control_variate = true}},
        {"daily Asian with Greeks", {{asian}}, {.paths = long_paths, .greeks = true}},
        autocallable("1000 autocallables on 3 assets", 3, long_paths / 16, 1000)};
    for (const std::uint32_t dates : {2520, 25'200}) {
        jobs.push_back({fmt::format("contract on {} dates", dates), {asian_contract(dates)}});
    }
    for (const int assets : {3, 10, 30, 100, 1000}) {
        jobs.push_back(autocallable(fmt::format("autocallable on {} assets", assets), assets,
                                    assets < 1000 ? long_paths : long_paths / 4));
    }
    jobs.push_back(calls_on_surfaces("local vol: call", 1, long_paths));
    for (const int count : {125, 250, 500})
        jobs.push_back(calls_on_surfaces(fmt::format("local vol: {} calls", count), count, 8192));
    for (const int assets : {3, 50, 500}) {
        jobs.push_back(under_local_vol(
            autocallable(fmt::format("local vol: autocallable on {} assets", assets), assets,
                         assets == 3 ? long_paths : long_paths / 16)));
    }
    jobs.insert(jobs.end(), {bermudan_put(), max_call()});
    return jobs;
}

void time_job(Engine& engine, TimedJob job, Backend backend) {
    job.settings.backend = backend;
    if (backend == Backend::cpu) {
        job.settings.threads = 1;
        job.settings.paths = job.settings.paths.value() / 64;
    }
    const auto [first, first_seconds, seconds, on_gpu] = timing_of(engine, job);
    fmt::print("{},{},{:.3f},{:.3f},{},{:.3f},{:.6f}\n", job.name, job.settings.paths.value(),
               1e3 * seconds, 1e3 * on_gpu, first.run.kernels_compiled, first.run.compile_seconds,
               first.positions[0].price);
    std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string_view backend = argc > 1 ? argv[1] : "";
    if (backend != "cpu" && backend != "cuda") throw InputError("backend", "use cpu or cuda");
    Engine engine;
    fmt::print("job,paths,milliseconds,of_them_on_gpu,kernels_compiled,compile_seconds,price\n");
    for (TimedJob& job : all_jobs()) {
        if (argc > 2 && job.name.find(argv[2]) == std::string::npos) continue;
        time_job(engine, std::move(job), backend == "cpu" ? Backend::cpu : Backend::cuda);
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
