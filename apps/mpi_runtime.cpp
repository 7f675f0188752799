// The start and end of MPI: the program's only calls to it.
#include "apps/mpi_runtime.hpp"

#include <mpi.h>

#include <array>

#include "optmc/errors.hpp"
#include "optmc/mpi.hpp"

namespace optmc::apps::mpi {

std::string version() {
    std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    const std::string full = text.data();
    return full.substr(0, full.find_first_of(",\n"));
}

std::shared_ptr<Ranks> start() {
    int provided = MPI_THREAD_SINGLE;
    if (MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided) != MPI_SUCCESS) {
        throw RunError("MPI could not be started");
    }
    if (provided < MPI_THREAD_FUNNELED) {
        finish();
        throw RunError(version() + " does not allow threads (MPI_THREAD_FUNNELED)");
    }
    return mpi_ranks(MPI_COMM_WORLD);
}

void finish() {
    // A launcher kills every rank once one exits with a failure, so wait until rank 0 has printed.
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}

void abort(int exit_code) {
    MPI_Abort(MPI_COMM_WORLD, exit_code);
}

}  // namespace optmc::apps::mpi
