// Ranks over an mpi4py communicator, so that the module itself links no MPI.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>

#include "optmc/ranks.hpp"

namespace optmc::python {

// The result must be made and destroyed with the GIL held, and used with it released.
std::shared_ptr<Ranks> mpi4py_ranks(nanobind::object communicator);

}  // namespace optmc::python
