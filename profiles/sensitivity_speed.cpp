// Times whole calls with every sensitivity, beside the same call for the price alone.
// Usage, from the project's root: sensitivity_speed cuda|THREADS [PART OF A JOB'S NAME]
// Prints one CSV row per job: the medians of warm calls, and the first call's time.
#include <cstdio>

#include "commands/holding.hpp"
#include "io/fields/config.hpp"
#include "profiles/timed_jobs.hpp"

namespace {

using namespace optmc;

// It is unaudited, and not comparable with STAC's results.
TimedJob stac_a2_like(const std::string& size) {
    const std::string file = "profiles/stac_a2_like/" + size + ".ini";
    const commands::Request request(
        io::parse_config(io::read_config_file(file), file, commands::all_fields()));
    io::Diagnostics diagnostics;
    const io::Holding holding = commands::read_holding(request, diagnostics);
    return {"STAC-A2-like (unaudited): " + size,
            {holding.as_trade()},
            io::read_settings(request.inputs()),
            holding.market_data()};
}

void time_job(TimedJob job, const std::string& hardware) {
    job.settings.backend = hardware == "cuda" ? Backend::cuda : Backend::cpu;
    if (hardware != "cuda") job.settings.threads = std::stoi(hardware);
    job.settings.sensitivities = true;
    Engine engine;
    const Timing all = timing_of(engine, job);
    job.settings.sensitivities = job.settings.greeks = false;
    const Timing price = timing_of(engine, job);
    fmt::print("{},{},{},{:.2f},{:.2f},{:.2f},{:.3f},{:.3f}\n", job.name,
               job.settings.paths.value(), all.first.positions[0].sensitivities.value().size(),
               1e3 * all.seconds, 1e3 * price.seconds, all.seconds / price.seconds,
               all.first_seconds, all.first.run.compile_seconds);
    std::fflush(stdout);
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc < 2) throw InputError("backend", "use cuda, or a number of threads");
    fmt::print("job,paths,rows,milliseconds,price_alone,ratio,first_seconds,compile_seconds\n");
    for (const TimedJob& job :
         {under_local_vol(autocallable("autocallable on 630 quotes", 3, long_paths)),
          under_local_vol(autocallable("autocallable on 6300 quotes", 3, long_paths), 210),
          stac_a2_like("baseline"), stac_a2_like("large")}) {
        if (argc < 3 || job.name.find(argv[2]) != std::string::npos) time_job(job, argv[1]);
    }
    return 0;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
