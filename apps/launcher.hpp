// Joins the processes that mpirun or srun started. With no launcher, MPI is never started.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "optmc/ranks.hpp"

namespace optmc::apps {

// What a launcher has left in this process's environment.
struct Launch {
    std::string launcher{};      // empty when there is none
    std::optional<int> tasks{};  // as far as it says
    int task = 0;
    bool joinable = false;  // it offers the tasks a way to find each other
};

Launch find_launch();

// This process's place in the job, from the start of MPI to its end.
class World {
public:
    // Throws InputError if there are several tasks and they cannot be joined, since each would
    // otherwise run the whole job.
    explicit World(const Launch& launch);
    World(const World&) = delete;
    World& operator=(const World&) = delete;
    ~World();

    [[nodiscard]] const std::shared_ptr<Ranks>& ranks() const { return ranks_; }
    [[nodiscard]] double startup_seconds() const { return startup_seconds_; }

    // For a failure that the other ranks know nothing of: ends them all, so that none waits.
    void abort_others(int exit_code) const;

private:
    std::shared_ptr<Ranks> ranks_;
    bool started_ = false;
    double startup_seconds_ = 0;
};

}  // namespace optmc::apps
