// Replaces mpi_runtime.cpp in builds without MPI, where a process is always on its own.
#include "apps/mpi_runtime.hpp"

namespace optmc::apps::mpi {

std::string version() {
    return {};
}

std::unique_ptr<Runtime> start(double /*host_timeout*/) {
    return nullptr;
}

}  // namespace optmc::apps::mpi
