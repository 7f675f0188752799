// Joins the processes that mpirun or srun started.
#include "apps/launcher.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <limits>

#include "apps/mpi_runtime.hpp"
#include "engine/run/stopwatch.hpp"
#include "io/text/numbers.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

std::optional<int> variable(const char* name) {
    const char* const text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): no threads yet
    const auto number = text == nullptr ? std::nullopt : io::parse_count(text);
    if (!number || *number > std::numeric_limits<int>::max()) return std::nullopt;
    return static_cast<int>(*number);
}

[[noreturn]] void refuse_copies(const Launch& launch, std::string_view cause) {
    throw InputError("", fmt::format("{} started {} tasks, and each would run the whole job: {}",
                                     launch.launcher, launch.tasks.value_or(0), cause));
}

}  // namespace

Launch find_launch() {
    // Test for mpirun first: inside a SLURM job, its processes inherit its step's variables.
    if (const auto tasks = variable("OMPI_COMM_WORLD_SIZE")) {
        return {"mpirun", tasks, variable("OMPI_COMM_WORLD_RANK").value_or(0), true};
    }
    const auto pmix_rank = variable("PMIX_RANK");
    const auto pmi_rank = pmix_rank ? pmix_rank : variable("PMI_RANK");
    // A batch script has SLURM_NTASKS but is no step. Under srun --pty only one task has the shell.
    const auto step_tasks = variable("SLURM_STEP_NUM_TASKS");
    const auto pmi_tasks = variable("PMI_SIZE");
    if (variable("SLURM_PTY_PORT") && pmi_tasks.value_or(step_tasks.value_or(0)) == step_tasks) {
        return {};
    }
    if (step_tasks && pmi_tasks.value_or(*step_tasks) == step_tasks) {
        return {"srun", step_tasks, variable("SLURM_PROCID").value_or(0),
                pmi_rank && *step_tasks > 1};
    }
    if (pmi_rank) return {"the launcher", pmi_tasks, *pmi_rank, true};
    return {};
}

World::World(const Launch& launch) : ranks_(std::make_shared<SingleRank>()) {
    const bool several = launch.tasks.value_or(1) > 1;
    if (several && mpi::version().empty()) {
        refuse_copies(launch, "this optmc was built without MPI; start one task, or rebuild it");
    }
    if (several && !launch.joinable) {
        refuse_copies(launch, "it gave them no way to join; use srun --mpi=pmix, or mpirun");
    }
    if (!launch.joinable || mpi::version().empty()) return;
    const Stopwatch stopwatch;
    ranks_ = mpi::start();
    started_ = true;
    startup_seconds_ = stopwatch.seconds();
    if (several && ranks_->size() == 1) {
        ranks_.reset();
        mpi::finish();
        refuse_copies(launch, fmt::format("{} could not join them; use its own mpirun, or srun "
                                          "--mpi=pmix",
                                          mpi::version()));
    }
}

World::~World() {
    ranks_.reset();
    if (started_) mpi::finish();
}

void World::abort_others(int exit_code) const {
    if (ranks_->size() > 1) mpi::abort(exit_code);
}

}  // namespace optmc::apps
