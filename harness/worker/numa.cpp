#include "harness/worker/numa.hpp"

#include <fmt/format.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cerrno>
#include <climits>

#include "harness/base/files.hpp"
#include "harness/base/text.hpp"

namespace gpuvet {
namespace {

bool bind_cpus(const std::vector<int>& local) {
  cpu_set_t allowed{};
  cpu_set_t wanted{};
  sched_getaffinity(0, sizeof allowed, &allowed);
  for (const int cpu : local) {
    if (CPU_ISSET(static_cast<std::size_t>(cpu), &allowed)) {
      CPU_SET(static_cast<std::size_t>(cpu), &wanted);
    }
  }
  return sched_setaffinity(0, sizeof wanted, &wanted) == 0;
}

bool bind_memory(std::size_t node) {
  constexpr std::size_t word_bits = sizeof(unsigned long) * CHAR_BIT;
  std::vector<unsigned long> mask((node / word_bits) + 1);
  mask.back() = 1UL << (node % word_bits);
  return syscall(SYS_set_mempolicy, MPOL_BIND, mask.data(), (mask.size() * word_bits) + 1) == 0;
}

}  // namespace

std::vector<int> parse_cpu_list(const std::string& list) {
  std::vector<int> cpus;
  for (const std::string& range : split(list, ',')) {
    const Strings ends = split(range, '-');
    const auto first = parse_integer(ends.front());
    const auto last = parse_integer(ends.back());
    if (!first || !last) return {};
    for (auto cpu = *first; cpu <= *last && cpu < CPU_SETSIZE; ++cpu) {
      cpus.push_back(static_cast<int>(cpu));
    }
  }
  return cpus;
}

std::string bind_to_numa_node(int node, const std::string& cpu_list) {
  if (node < 0) return {};
  const bool on_local_cpus = bind_cpus(parse_cpu_list(cpu_list));
  // Containers often forbid the call. Memory then follows the CPU that first touches it.
  if (!bind_memory(static_cast<std::size_t>(node)) && errno != EPERM && errno != ENOSYS) {
    return fmt::format("the memory of NUMA node {} cannot be used: {}", node, system_error_text());
  }
  if (on_local_cpus) return {};
  return fmt::format("this process may use none of the CPUs of NUMA node {} ({})", node, cpu_list);
}

}  // namespace gpuvet
