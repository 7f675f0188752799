// Finds out whether mpirun, srun or another launcher started this process.
#pragma once

#include <optional>
#include <string>

namespace optmc::apps {

struct Launch {
    std::string launcher{};      // empty when there is none
    std::optional<int> tasks{};  // unset if the launcher does not say
    int task = 0;
    bool joinable = false;  // true if the tasks have a way to find each other

    // True if every task is known to be optmc itself, and not a script that may run it on some
    // tasks only, or several times.
    bool direct = false;

    // True if task 0 can be relied on to print what this task would.
    [[nodiscard]] bool is_echo() const { return direct && task != 0; }
};

Launch find_launch();

// Leaves a mark in the launcher's own temporary folder, if it has one. Returns true if an earlier
// process of this task had left it.
bool mark_as_joined(const Launch& launch);

// After MPI_Abort, Open MPI 4's mpirun and orted wait for a silent host until TCP gives up. If this
// process's parent is one, this kills it and returns true. The host's other tasks then end too.
bool kill_open_mpi_parent();

}  // namespace optmc::apps
