// The start and end of MPI. CMake picks mpi_runtime.cpp, or mpi_absent.cpp where there is no MPI.
#pragma once

#include <memory>
#include <string>

#include "optmc/ranks.hpp"

namespace optmc::apps::mpi {

// "Open MPI v4.1.4"; empty in a build without MPI. Does not start MPI.
std::string version();

// The ranks must be destroyed before `finish`.
std::shared_ptr<Ranks> start();
void finish();
void abort(int exit_code);

}  // namespace optmc::apps::mpi
