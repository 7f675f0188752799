// What the operating system says of this machine, and of this process's share of it.
#pragma once

#include <string>
#include <vector>

namespace optmc::cpu {

std::string host_name();
std::string processor_name();

// The logical CPUs that a process may run on; 0 is this one.
std::vector<int> affinity(int process = 0);

// The CPUs' worth of time that a container or a batch system allows, or a very large number.
unsigned quota();

}  // namespace optmc::cpu
