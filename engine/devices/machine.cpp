// Implements the public functions that describe this build, the CPU and the GPUs.
#include "optmc/machine.hpp"

#include "engine/cpu/grant.hpp"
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
    return {
        .name = cpu::processor_name(), .cores = cpu::granted_cores(), .isas = cpu::usable_isas()};
}

GpuList find_gpus() {
    return cuda::find();
}

}  // namespace optmc
