// Replaces mpi_runtime.cpp in builds without MPI, where a process is always on its own.
#include "apps/mpi_runtime.hpp"

namespace optmc::apps::mpi {

std::string version() {
    return {};
}

std::shared_ptr<Ranks> start() {
    return std::make_shared<SingleRank>();
}

void finish() {}

void abort(int /*exit_code*/) {}

}  // namespace optmc::apps::mpi
