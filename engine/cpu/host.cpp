#include "engine/cpu/host.hpp"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <fstream>

#include "optmc/settings.hpp"

namespace optmc::cpu {
namespace {

// Returns the rest of the file's first line that begins with `start`.
std::string line_after(const char* path, std::string_view start) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        if (line.starts_with(start)) return line.substr(start.size());
    }
    return {};
}

}  // namespace

std::string host_name() {
    std::array<char, 256> name{};
    ::gethostname(name.data(), name.size() - 1);
    return name.data();
}

std::string processor_name() {
    const std::string rest = line_after("/proc/cpuinfo", "model name");
    const std::size_t start = rest.find_first_not_of("\t :");
    return start == std::string::npos ? "unknown CPU" : rest.substr(start);
}

std::vector<int> affinity(int process) {
    std::array<cpu_set_t, max_threads / CPU_SETSIZE> mask{};
    if (::sched_getaffinity(process, sizeof mask, mask.data()) != 0) return {0};
    std::vector<int> cpus;
    const auto count = static_cast<std::size_t>(CPU_COUNT_S(sizeof mask, mask.data()));
    for (int cpu = 0; cpus.size() < count; ++cpu) {
        if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
    }
    return cpus;
}

}  // namespace optmc::cpu
