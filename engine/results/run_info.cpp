#include "engine/results/run_info.hpp"

namespace optmc {

RunInfo added(const RunInfo& earlier, RunInfo run) {
    if (earlier.backend == Backend::cuda && run.backend != Backend::cuda) {
        run.backend = earlier.backend;
        run.gpus = earlier.gpus;
        run.block_size = earlier.block_size;
        run.grid_size = earlier.grid_size;
    }
    for (const auto part : {&RankSeconds::min, &RankSeconds::max, &RankSeconds::mean})
        run.rank_seconds.*part += earlier.rank_seconds.*part;
    for (const auto part :
         {&Phases::simulation, &Phases::selection, &Phases::copies, &Phases::communication})
        run.phases.*part += earlier.phases.*part;
    if (earlier.phases.gpu_events)
        run.phases.gpu_events = *earlier.phases.gpu_events + run.phases.gpu_events.value_or(0);
    run.startup_seconds += earlier.startup_seconds;
    run.retries += earlier.retries;
    run.replays += earlier.replays;
    run.kernels_compiled += earlier.kernels_compiled;
    run.compile_seconds += earlier.compile_seconds;
    return run;
}

}  // namespace optmc
