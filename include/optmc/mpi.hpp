// Ranks over an MPI communicator. The only public header that includes mpi.h.
#pragma once

#include <mpi.h>

#include <memory>

#include "optmc/export.h"
#include "optmc/ranks.hpp"

namespace optmc {

// Collective. The ranks work on a duplicate of `communicator`, from the thread that calls the
// Engine. The caller starts MPI before this, and destroys the result before it ends MPI.
OPTMC_API std::shared_ptr<Ranks> mpi_ranks(MPI_Comm communicator);

}  // namespace optmc
