#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"
#include "suites/profiling/rules.hpp"

/// The three reasons for ncu's "a driver resource was unavailable" and ERR_NVGPUCTRPERM.
namespace gpuvet::profiling {
namespace {

using driver::not_applicable;

Findings assess_permission(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  const Profiling& facts = node.system.profiling;
  if (!facts.admin_only) return not_applicable("The kernel module's parameters are hidden.");
  const bool perfmon_counts = compare_versions(node.driver_version, "565.57.01") >= 0;
  if (!*facts.admin_only || facts.sys_admin || (facts.perfmon && perfmon_counts)) return {};
  return {
      obstacle(evidence, restricted({"/proc/driver/nvidia/params has RmProfilingAdminOnly: 1",
                                     fmt::format("a profiler needs CAP_SYS_ADMIN{} on the host; "
                                                 "being root in a container is not enough",
                                                 perfmon_counts ? " or CAP_PERFMON" : "")}))};
}

Findings assess_holders(const Evidence& evidence) {
  const auto& users = evidence.result.node.system.profiling.users;
  if (!users) return not_applicable("The host's processes are hidden.");
  if (users->empty()) return {};
  const Finding found = finding("profiling.counters_in_use",
                                "A program that uses the GPU's performance counters is running, "
                                "and only one program can use them at a time.",
                                holder_lines(*users));
  // DCGM runs on most clusters, and takes them only for its profiling fields.
  return {std::ranges::all_of(*users, is_dcgm) && !is_required(evidence)
              ? with_effect(found, Effect::info)
              : found};
}

Findings assess_lock(const Evidence& evidence) {
  const Strings& locks = evidence.result.node.system.profiling.unwritable_locks;
  if (locks.empty()) return {};
  return {obstacle(evidence,
                   finding("profiling.lock_unwritable",
                           "Nsight Compute's lock file is not writable without root.", locks))};
}

}  // namespace

Descriptor permission() {
  return {.purpose = "This user may read the GPU's performance counters.",
          .method = "Reads RmProfilingAdminOnly, and this process's capabilities.",
          .level = Level::quick,
          .execution = {.per_node = true},
          .assess = assess_permission,
          .note = [](const Evidence& seen) {
            return seen.result.node.system.profiling.admin_only == true
                       ? "administrators only (RmProfilingAdminOnly)"
                       : "";
          }};
}

Descriptor holders() {
  return {.purpose = "No other program is using the performance counters.",
          .method = "Looks for DCGM and for profilers among the processes.",
          .level = Level::quick,
          .execution = {.per_node = true},
          .assess = assess_holders};
}

Descriptor lock() {
  return {.purpose = "Nsight Compute can write its lock files.",
          .method =
              "Reads their permissions and owners in the temporary folder. A leftover lock file is "
              "not a fault.",
          .level = Level::quick,
          .execution = {.per_node = true},
          .assess = assess_lock};
}

}  // namespace gpuvet::profiling
