#include "engine/cuda/curand_twister.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "engine/cuda/runtime.hpp"
#include "optmc/errors.hpp"

#define OPTMC_CURAND_FUNCTION(name) find_function<decltype(&(name))>(library_, #name)
#define OPTMC_CURAND(name, ...) check_curand(OPTMC_CURAND_FUNCTION(name)(__VA_ARGS__), #name)

namespace optmc::cuda {
namespace {

// Tries the loader's search path, then the build's toolkit folder. The library stays loaded.
void* load_library() {
    const std::string name = fmt::format("libcurand.so.{}", CURAND_VER_MAJOR);
    for (const std::string& path : {name, OPTMC_CUDA_LIBRARY_DIR "/" + name}) {
        if (void* library = ::dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) return library;
    }
    throw RunError(fmt::format(
        "curand-mt19937 needs {}, which could not be loaded: add its folder to LD_LIBRARY_PATH",
        name));
}

template <class Function>
Function find_function(void* library, const char* name) {
    void* address = ::dlsym(library, name);
    if (address == nullptr) throw RunError(fmt::format("libcurand has no {}", name));
    return reinterpret_cast<Function>(address);
}

void check_curand(curandStatus_t status, const char* call) {
    if (status == CURAND_STATUS_SUCCESS) return;
    throw RunError(fmt::format("{} failed with status {}", call, static_cast<int>(status)));
}

}  // namespace

CurandTwister::CurandTwister(std::uint64_t seed, cudaStream_t stream)
    : device_(current_device()),
      library_(load_library()),
      destroy_(OPTMC_CURAND_FUNCTION(curandDestroyGenerator)) {
    OPTMC_CURAND(curandCreateGenerator, &generator_, CURAND_RNG_PSEUDO_MT19937);
    try {
        OPTMC_CURAND(curandSetGeneratorOrdering, generator_, CURAND_ORDERING_PSEUDO_LEGACY);
        OPTMC_CURAND(curandSetPseudoRandomGeneratorSeed, generator_, seed);
        OPTMC_CURAND(curandSetStream, generator_, stream);
    } catch (const RunError&) {
        destroy_(generator_);
        throw;
    }
}

CurandTwister::~CurandTwister() {
    release_on(device_, [this] { destroy_(generator_); });
}

void CurandTwister::generate(std::uint32_t* words, std::size_t count) {
    OPTMC_CURAND(curandGenerate, generator_, words, count);
}

}  // namespace optmc::cuda
