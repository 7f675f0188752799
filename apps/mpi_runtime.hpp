// The start and end of MPI. CMake picks mpi_runtime.cpp, or mpi_absent.cpp where there is no MPI.
#pragma once

#include <memory>
#include <string>

#include "optmc/ranks.hpp"

namespace optmc::apps::mpi {

// "Open MPI v4.1.4"; empty in a build without MPI. Does not start MPI.
std::string version();

// MPI runs for as long as this lives. Making and destroying it are collective.
class Runtime {
public:
    Runtime() = default;
    Runtime(const Runtime&) = delete;
    Runtime& operator=(const Runtime&) = delete;
    virtual ~Runtime() = default;

    // They must be destroyed first.
    [[nodiscard]] virtual std::shared_ptr<Ranks> ranks() const = 0;
    virtual void set_host_timeout(double seconds) = 0;
    virtual void abort(int exit_code) const = 0;
};

// Gives null in a build without MPI.
std::unique_ptr<Runtime> start(double host_timeout);

}  // namespace optmc::apps::mpi
