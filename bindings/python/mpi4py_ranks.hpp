// Ranks over an mpi4py communicator, so that the module itself links no MPI.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>

#include "optmc/ranks.hpp"

namespace optmc::python {

// Made and destroyed with the GIL, and used without it.
std::shared_ptr<Ranks> mpi4py_ranks(nanobind::object communicator);

}  // namespace optmc::python
