// The CUDA driver's own functions, for what its runtime does not offer. They are found when first
// needed, so that the library loads on a machine with no driver.
#pragma once

#include <cuda.h>

// Null if there is no driver, in which case no GPU is opened. Only for functions that cuda.h does not rename.
#define OPTMC_DRIVER_FUNCTION(name)                                                               \
    [] {                                                                                          \
        static const auto found = reinterpret_cast<decltype(&(name))>(::optmc::cuda::find_in_driver(#name)); \
        return found;                                                                             \
    }()

// Throws RunError, naming the call.
#define OPTMC_DRIVER(name, ...) ::optmc::cuda::check_driver(OPTMC_DRIVER_FUNCTION(name)(__VA_ARGS__), #name)

namespace optmc::cuda {

void* find_in_driver(const char* name);
void check_driver(CUresult status, const char* call);

}  // namespace optmc::cuda
