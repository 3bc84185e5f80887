#pragma once

#include <string>
#include <vector>

namespace gpuvet {

/// The numbers in a list such as "0-3,8"; none if it is malformed.
std::vector<int> parse_cpu_list(const std::string& list);

/// Binds this thread, the threads that it starts and their memory to a NUMA node and to those of
/// its CPUs that the process may use. Gives the reason if that fails; a node of -1 is no failure.
std::string bind_to_numa_node(int node, const std::string& cpu_list);

}  // namespace gpuvet
