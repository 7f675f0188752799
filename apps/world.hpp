// Joins the processes that mpirun or srun started. With no launcher, MPI is never started.
#pragma once

#include <memory>

#include "apps/launcher.hpp"
#include "apps/mpi_runtime.hpp"
#include "optmc/ranks.hpp"

namespace optmc::apps {

// This process's place in the job, from the start of MPI to its end.
class World {
public:
    // Throws InputError if there are several tasks and they cannot be joined, since each would
    // otherwise run the whole job.
    explicit World(const Launch& launch);

    [[nodiscard]] const std::shared_ptr<Ranks>& ranks() const { return ranks_; }
    [[nodiscard]] double startup_seconds() const { return startup_seconds_; }

    void set_host_timeout(double seconds) const;

    // Ends the other ranks after a failure that they do not know of, so that none waits.
    void abort_others(int exit_code) const;

private:
    std::unique_ptr<mpi::Runtime> runtime_;
    std::shared_ptr<Ranks> ranks_;
    double startup_seconds_ = 0;
};

}  // namespace optmc::apps
