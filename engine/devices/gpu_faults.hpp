// What is said and done about a GPU that is there but cannot be used. Nothing here calls CUDA.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace optmc {

// CUDA's versions, as it numbers them: 12040 is 12.4.
struct CudaVersions {
    int driver = 0;  // the newest that the driver supports
    int toolkit = 0;
};

std::string cuda_version_name(int version);

// Says why this driver cannot run this build at all, if that is so.
std::optional<std::string> driver_too_old(CudaVersions versions);

// Says why a GPU of this compute capability can load none of this build's kernels.
std::string no_code_for(const std::string& capability, CudaVersions versions);

struct OpenedGpus {
    std::vector<int> numbers;
    std::vector<std::string> faults;  // one for each GPU that failed
};

// Calls `open` for each of `own`, and leaves out those for which it throws RunError. If that leaves
// none, it takes the first of `spare` that opens.
OpenedGpus open_usable(std::span<const int> own, std::span<const int> spare,
                       const std::function<void(int)>& open);

}  // namespace optmc
