// How many of this machine's cores a container or a batch system has granted to this process.
#pragma once

#include <filesystem>

namespace optmc::cpu {

// The CPUs' worth of time that this process's cgroups allow; max_threads if they set no limit.
// Tests give a `root` with a /proc and a /sys of their own.
unsigned cgroup_quota(const std::filesystem::path& root = "/");

struct Grant {
    unsigned per_node;  // for all of the job's processes on this machine
    unsigned per_task;  // for each of them
};

// Each is max_threads if nothing limits it. Affinity is not counted here.
Grant grant();

// The cores for a process on its own: the least of its affinity mask and its grant.
unsigned granted_cores();

}  // namespace optmc::cpu
