// What this build and this machine can run.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "optmc/export.h"
#include "optmc/settings.hpp"

namespace optmc {

struct BuildInfo {
    std::string version;
    std::string commit;  // "unknown" outside a git checkout
    std::string compiler;
    std::vector<Isa> isas;  // compiled in
    std::string cuda;       // the toolkit's version; empty when built without CUDA
};

struct CpuInfo {
    std::string name;
    unsigned cores = 1;     // granted to this process, by affinity, CPU quota and SLURM
    std::vector<Isa> isas;  // usable here, the fastest last
};

struct GpuInfo {
    int number = 0;
    std::string name;
    std::string compute_capability;
    std::uint64_t memory_bytes = 0;
    unsigned multiprocessors = 0;
    unsigned warp_size = 0;
    unsigned max_block_size = 0;  // of our kernels on this device
    unsigned max_grid_size = 0;
    unsigned max_threads_per_multiprocessor = 0;
    std::uint64_t shared_bytes_per_block = 0;
    std::string uuid{};  // 32 hexadecimal digits; unlike the number, the same in every process
};

struct GpuList {
    std::vector<GpuInfo> gpus;
    std::string why_none;               // when there is no usable GPU
    std::vector<std::string> faults{};  // why a GPU or a driver that is there cannot be used
};

OPTMC_API BuildInfo build_info();
OPTMC_API CpuInfo cpu_info();
OPTMC_API GpuList find_gpus();  // starts the CUDA driver

}  // namespace optmc
