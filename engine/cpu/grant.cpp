#include "engine/cpu/grant.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <locale>
#include <string>

#include "engine/cpu/host.hpp"
#include "optmc/settings.hpp"

namespace optmc::cpu {
namespace {

std::ifstream open_plainly(const std::filesystem::path& path) {
    std::ifstream file(path);
    file.imbue(std::locale::classic());
    return file;
}

// The files say "max" or -1 where there is no limit.
double cpus_allowed(std::istream& allowance, std::istream& period) {
    double allowed = 0;
    double every = 0;
    const bool limited = allowance >> allowed && period >> every && allowed > 0 && every > 0;
    return limited ? allowed / every : max_threads;
}

double limit_of_version_2(const std::filesystem::path& group) {
    std::ifstream both = open_plainly(group / "cpu.max");
    return cpus_allowed(both, both);
}

double limit_of_version_1(const std::filesystem::path& group) {
    std::ifstream allowance = open_plainly(group / "cpu.cfs_quota_us");
    std::ifstream period = open_plainly(group / "cpu.cfs_period_us");
    return cpus_allowed(allowance, period);
}

// An ancestor's limit binds too. A container may see only its own group, which is then at `mount`.
double tightest_limit(const std::filesystem::path& mount, std::filesystem::path group,
                      double (*limit_of)(const std::filesystem::path&)) {
    double cpus = limit_of(mount);
    for (; !group.empty(); group = group.parent_path()) {
        cpus = std::min(cpus, limit_of(mount / group));
    }
    return cpus;
}

unsigned count_in_variable(const char* name) {
    const char* text = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing here sets any
    const auto count = text == nullptr ? 0 : std::strtoul(text, nullptr, 10);
    return count > 0 && count < max_threads ? static_cast<unsigned>(count) : max_threads;
}

}  // namespace

unsigned cgroup_quota(const std::filesystem::path& root) {
    const std::filesystem::path mounts = root / "sys/fs/cgroup";
    double cpus = max_threads;
    std::ifstream groups(root / "proc/self/cgroup");
    // A line is ID:CONTROLLERS:/GROUP. Version 2 names no controllers.
    for (std::string line; std::getline(groups, line);) {
        const std::size_t start = line.find(':') + 1;
        const std::size_t end = line.find(":/", start);
        if (end == std::string::npos) continue;
        const std::string controllers = line.substr(start, end - start);
        const auto group = std::filesystem::path{line.substr(end + 1)}.relative_path();
        if (controllers.empty()) {
            cpus = std::min(cpus, tightest_limit(mounts, group, limit_of_version_2));
        } else if ((',' + controllers + ',').find(",cpu,") != std::string::npos) {
            const auto named = mounts / controllers;
            std::error_code absent;
            const auto mount = std::filesystem::exists(named, absent) ? named : mounts / "cpu";
            cpus = std::min(cpus, tightest_limit(mount, group, limit_of_version_1));
        }
    }
    return static_cast<unsigned>(std::ceil(cpus));
}

// If SLURM binds no cores, only its variables say how much of the node the job may use.
Grant grant() {
    return {.per_node = std::min(cgroup_quota(), count_in_variable("SLURM_CPUS_ON_NODE")),
            .per_task = count_in_variable("SLURM_CPUS_PER_TASK")};
}

unsigned granted_cores() {
    const auto [per_node, per_task] = grant();
    return std::min({static_cast<unsigned>(affinity().size()), per_node, per_task});
}

}  // namespace optmc::cpu
