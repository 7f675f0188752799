// What the operating system says of this machine, and of this process's share of it.
#pragma once

#include <string>
#include <vector>

namespace optmc::cpu {

std::string host_name();
std::string processor_name();

// The logical CPUs that a process may run on. Process 0 means the calling process.
std::vector<int> affinity(int process = 0);

}  // namespace optmc::cpu
