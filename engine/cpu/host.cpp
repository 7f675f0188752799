#include "engine/cpu/host.hpp"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <locale>

#include "optmc/settings.hpp"

namespace optmc::cpu {
namespace {

std::ifstream open_plainly(const std::filesystem::path& path) {
    std::ifstream file(path);
    file.imbue(std::locale::classic());
    return file;
}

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

// Takes the tightest limit of this process's cgroup and its ancestors (cgroup v2), or the
// container's limit (v1). The files say "max" or -1 where there is no limit.
unsigned quota() {
    double cpus = max_threads;
    const auto limit = [&](std::istream& allowance, std::istream& period) {
        double allowed = 0;
        double every = 0;
        if (allowance >> allowed && period >> every && allowed > 0 && every > 0) {
            cpus = std::min(cpus, allowed / every);
        }
    };
    const std::filesystem::path root = "/sys/fs/cgroup";
    std::filesystem::path group = line_after("/proc/self/cgroup", "0::/");
    for (;; group = group.parent_path()) {
        std::ifstream file = open_plainly(root / group / "cpu.max");
        limit(file, file);
        if (group.empty()) break;
    }
    std::ifstream allowance = open_plainly(root / "cpu/cpu.cfs_quota_us");
    std::ifstream period = open_plainly(root / "cpu/cpu.cfs_period_us");
    limit(allowance, period);
    return static_cast<unsigned>(std::ceil(cpus));
}

}  // namespace optmc::cpu
