#include "engine/devices/gpu_faults.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "optmc/errors.hpp"

namespace optmc {
namespace {

int major_of(int version) {
    return version / 1000;
}

// NVIDIA's first driver for each major version of CUDA.
std::string_view first_driver_for(int toolkit) {
    if (major_of(toolkit) == 12) return " to 525 or later";
    return major_of(toolkit) == 13 ? " to 580 or later" : "";
}

}  // namespace

std::string cuda_version_name(int version) {
    return fmt::format("{}.{}", major_of(version), version % 1000 / 10);
}

// A driver runs machine code from any toolkit of its own major version.
std::optional<std::string> driver_too_old(CudaVersions versions) {
    if (major_of(versions.driver) >= major_of(versions.toolkit)) return std::nullopt;
    return fmt::format(
        "the NVIDIA driver supports CUDA {}, and this optmc was built with CUDA {}: update the "
        "driver{}, or build with an older toolkit",
        cuda_version_name(versions.driver), cuda_version_name(versions.toolkit),
        first_driver_for(versions.toolkit));
}

// But it compiles PTX only from a toolkit that is no newer than itself.
std::string no_code_for(const std::string& capability, CudaVersions versions) {
    std::string architecture = capability;
    std::erase(architecture, '.');
    std::string text =
        fmt::format("this optmc has no code for compute capability {}: build it with CUDAARCHS={}",
                    capability, architecture);
    if (versions.driver >= versions.toolkit) return text;
    return text + fmt::format(", or update the driver, which supports CUDA {}, to CUDA {}",
                              cuda_version_name(versions.driver),
                              cuda_version_name(versions.toolkit));
}

OpenedGpus open_usable(std::span<const int> own, std::span<const int> spare,
                       const std::function<void(int)>& open) {
    OpenedGpus opened;
    const auto attempt = [&](int number) {
        try {
            open(number);
            opened.numbers.push_back(number);
        } catch (const RunError& error) {
            opened.faults.emplace_back(error.what());
        }
    };
    for (const int number : own) attempt(number);
    for (const int number : spare) {
        if (opened.numbers.empty() && std::ranges::count(own, number) == 0) attempt(number);
    }
    return opened;
}

}  // namespace optmc
