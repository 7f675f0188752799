// Implements the public functions that describe this build, the CPU and the GPUs.
#include "optmc/machine.hpp"

#include <algorithm>

#include "engine/cpu/host.hpp"
#include "engine/cpu/stages.hpp"
#include "engine/cuda/gpu.hpp"
#include "optmc_build.hpp"

namespace optmc {

BuildInfo build_info() {
    return {.version = build::version,
            .commit = build::commit,
            .compiler = build::compiler,
            .isas = cpu::built_isas(),
            .cuda = cuda::toolkit_version()};
}

CpuInfo cpu_info() {
    return {.name = cpu::processor_name(),
            .cores = std::min(static_cast<unsigned>(cpu::affinity().size()), cpu::quota()),
            .isas = cpu::usable_isas()};
}

GpuList find_gpus() {
    return cuda::find();
}

}  // namespace optmc
