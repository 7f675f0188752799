// Joins the processes that mpirun or srun started.
#include "apps/world.hpp"

#include <fmt/format.h>

#include "apps/console.hpp"
#include "engine/run/stopwatch.hpp"
#include "io/fields/inputs.hpp"
#include "optmc/errors.hpp"

namespace optmc::apps {
namespace {

[[noreturn]] void refuse_copies(const Launch& launch, std::string_view cause) {
    throw InputError("", fmt::format("{} started {} tasks, and each would run the whole job: {}; "
                                     "if each has a job of its own, give --mpi off",
                                     launch.launcher, launch.tasks.value_or(0), cause));
}

}  // namespace

World::World(const Launch& launch) : ranks_(std::make_shared<SingleRank>()) {
    const bool several = launch.tasks.value_or(1) > 1;
    if (several && mpi::version().empty()) {
        refuse_copies(launch, "this optmc was built without MPI; start one task, or rebuild it");
    }
    if (several && !launch.joinable) {
        refuse_copies(launch, "it gave them no way to join; use srun --mpi=pmix, or mpirun");
    }
    if (!launch.joinable || mpi::version().empty()) return;
    // A launch can be joined only once, and a script of one task may have more jobs to run.
    if (launch.tasks == 1 && !launch.direct) return;
    // MPI's own message for this names no cause.
    if (!launch.direct && mark_as_joined(launch)) {
        Console{true}.warning(
            "an earlier job has joined these ranks, and MPI may not start twice: launch each job "
            "by itself, or give --mpi off");
    }
    const Stopwatch stopwatch;
    runtime_ = mpi::start(io::Inputs{}.get_or_default<double>(io::Field::host_timeout));
    ranks_ = runtime_->ranks();
    startup_seconds_ = stopwatch.seconds();
    if (several && ranks_->size() == 1) {
        refuse_copies(launch, fmt::format("{} could not join them; use its own mpirun, or srun "
                                          "--mpi=pmix",
                                          mpi::version()));
    }
}

void World::set_host_timeout(double seconds) const {
    if (runtime_) runtime_->set_host_timeout(seconds);
}

void World::abort_others(int exit_code) const {
    if (ranks_->size() > 1) runtime_->abort(exit_code);
}

}  // namespace optmc::apps
