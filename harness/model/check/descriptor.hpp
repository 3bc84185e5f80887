#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/model/result/result.hpp"

namespace gpuvet {

/// Everything that a check's rules may look at. All of it is stored in the result, so the rules
/// give the same answer on any machine.
struct Evidence {
  const Result& result;
  const Record& record;
  /// An empty GPU for a check of the node.
  const Gpu& gpu;
  /// Empty conditions where none were recorded.
  const Conditions& conditions;
  const Policy& policy;
};

/// The physical limit of a figure, in the figure's unit.
struct Limit {
  /// From rated clocks. Floors are shares of it.
  double peak = 0;
  /// At the highest clocks. A figure above it was measured wrongly.
  double ceiling = 0;
  std::string basis;
  /// A limit that no source confirms can warn, but not fail.
  bool confirmed = true;
  /// What the data crosses, since floors differ by it: pcie, c2c, nvlink, nvswitch, rdma or
  /// rdma_via_cpu.
  std::string link;
};

inline Limit in_both_directions(Limit limit) {
  limit.peak *= 2;
  limit.ceiling *= 2;
  limit.basis += ", both ways";
  return limit;
}

struct MetricSpec {
  std::string name;
  std::string unit;
  Better better = Better::higher;
  std::string counts;
  std::function<std::optional<Limit>(const Evidence&)> limit;
  /// The check's own `assess` bounds it.
  bool assessed = false;
  /// And applies the policy's floors too, to each of the figures that this one sums up.
  bool floors_assessed = false;
  /// Results of an earlier release lack it, and are whole all the same.
  bool may_be_absent = false;
};

struct Requirements {
  /// The least CUDA version that the driver must support.
  std::string driver_cuda_version = "11.0";
  /// As 90. On an older GPU the check does not apply.
  int compute_capability = 0;
  /// False for a check that can learn something from being refused.
  bool context = true;
  /// For a passive check: the driver must have been asked, which --root rules out.
  bool live = false;
  /// For a passive check: NVML must have given the GPU's health.
  bool nvml = false;
  /// It is about the RDMA adapters. If it measures, its worker is given the rails.
  bool adapters = false;
  /// Says why the check does not apply to a GPU; empty if it does.
  std::function<std::string(const Gpu&)> inapplicable;
};

/// See Execution::in_rounds.
inline constexpr std::size_t round_count = 5;

/// What a check between nodes tests: each rail by itself, or groups of whole nodes.
enum class AcrossNodes : std::uint8_t { no, by_rail, by_node };

/// How a check is run. The defaults are for one that a worker measures on each GPU, with a context,
/// while the other GPUs go on at their own pace.
struct Execution {
  /// It is judged from the facts alone, so `doctor` has it. Its line in suites/checks.inc sets
  /// this.
  bool passive = false;
  /// It is part of every run, and if it finds why CUDA cannot be used, it blocks the checks after
  /// it.
  bool gate = false;
  /// It has one record for the node, and not one for each GPU. If it measures, nothing else runs.
  bool per_node = false;
  /// The worker itself has a context.
  bool worker_context = true;
  /// The worker starts processes that use the GPU.
  bool starts_processes = false;
  /// GPUs that share a way to host memory take turns.
  bool uses_host_link = false;
  /// It starts on all GPUs at one moment, once all are idle.
  bool starts_together = false;
  /// One worker has all GPUs, and nothing else runs. It needs two, or --loopback.
  bool across_gpus = false;
  /// Only `gpuvet cluster` runs it, in steps, and writes its record. Its opt_in is cluster_command.
  AcrossNodes across_nodes = AcrossNodes::no;
  /// The host's other work disturbs it, so it is measured in several rounds that are spread over
  /// the run. Each figure is its best round's. The quick level has one.
  bool in_rounds = false;
};

/// Another program's measurement of what a check measures. Where its limit is known, its first
/// figure is held to the check's floors.
struct Counterpart {
  /// A glob of imported records.
  std::string id;
  std::function<std::optional<Limit>(const Evidence&)> limit;
  std::function<std::optional<Finding>(const Evidence&)> explain_low;
};

/// All that the harness knows of a check.
struct Descriptor {
  std::string id;
  std::string purpose;
  std::string method;
  /// Raise it when a change of method makes old figures incomparable.
  int version = 1;
  /// Earlier versions that the same rules still judge. A released one must stay among them.
  std::vector<int> also_judges;
  /// The lowest level that includes the check.
  Level level = Level::standard;
  /// For a check that disturbs the GPU or takes long: the flag, without its dashes, that it runs
  /// only with.
  std::string opt_in;
  Execution execution;
  /// For a gate: the earlier ones whose fault leaves it nothing to say. Absent means all.
  std::optional<Strings> blocked_by;
  /// For a gate: its fault blocks later checks even where CUDA has started and shows a GPU.
  bool always_blocks = false;
  /// It leaves something loaded that could disturb a later check, so its worker is replaced.
  bool spoils_worker = false;
  /// For a passive check: a run that did not select it still fails on what it would find, and
  /// reports what the run's own load brought about.
  bool always_counts = false;
  /// It is part of an import that has any of these.
  std::vector<Content> imports;
  std::optional<Counterpart> counterpart;
  /// For a GEMM, its precision. Its rate is set by the power limit, so it differs between sound
  /// chips.
  std::string precision;
  /// With one GPU. For a check that is held for a time, the longest that it may stay silent.
  double deadline_seconds = 30;
  /// Not zero for a check that is held for a time: its weight when --duration is divided.
  int duration_weight = 0;
  /// Globs of the checks that judge what this one provokes, and which --only therefore keeps.
  Strings brings;
  /// The faults that it plants for --inject, and must catch.
  Strings injects;
  Requirements requirements;
  /// The first is the headline.
  std::vector<MetricSpec> metrics;

  /// Rules beyond floors and wrong data, which the judge applies to every check.
  std::function<Findings(const Evidence&)> assess;
  /// Names the cause of a figure below its floor. Without it the judge looks at the clocks.
  std::function<std::optional<Finding>(const Evidence&)> explain_low;
  /// Given the judge's finding of wrong data, gives one that names the place.
  std::function<Finding(const Evidence&, Finding)> explain_wrong;
  /// For a copy to or from the host: what the host had to do with it.
  std::function<std::optional<HostLoad>(const Evidence&)> host_load;
  /// A few words for the table.
  std::function<std::string(const Evidence&)> note;
  /// What the figures mean, in plain words, for a check that needs more than a note.
  std::function<std::string(const Evidence&)> describe;
};

inline bool has_rules_for(const Descriptor& check, const Record& record) {
  return check.version == record.version ||
         std::ranges::count(check.also_judges, record.version) > 0;
}

/// In the order of running.
using Catalogue = std::vector<Descriptor>;

inline bool is_gate(const Descriptor& check) {
  return check.execution.gate;
}

inline bool is_passive(const Descriptor& check) {
  return check.execution.passive;
}

inline bool is_across_nodes(const Descriptor& check) {
  return check.execution.across_nodes != AcrossNodes::no;
}

/// It has one record for the node.
inline bool is_of_node(const Descriptor& check) {
  return check.execution.per_node || is_across_nodes(check);
}

/// It runs the user's own program, whose results it cannot verify.
inline bool runs_workload(const Descriptor& check) {
  return check.opt_in == share_command;
}

/// Its opt_in is a command, and no flag of `run`.
inline bool has_own_command(const Descriptor& check) {
  return is_across_nodes(check) || runs_workload(check);
}

/// What an opt-in check runs only with.
inline std::string opt_in_text(const Descriptor& check) {
  return has_own_command(check) ? "`gpuvet " + check.opt_in + "`" : "--" + check.opt_in;
}

/// A run with no options has it.
inline bool is_default(const Descriptor& check) {
  return check.opt_in.empty() && check.level <= Level::standard;
}

inline const Descriptor* find_check(const Catalogue& catalogue, const std::string& id) {
  const auto found = std::ranges::find(catalogue, id, &Descriptor::id);
  return found == catalogue.end() ? nullptr : &*found;
}

inline Strings ids_of(const Catalogue& catalogue) {
  Strings ids;
  for (const Descriptor& check : catalogue) ids.push_back(check.id);
  return ids;
}

inline std::string category_of(const std::string& id) {
  return id.substr(0, id.find('.'));
}

inline Evidence evidence_for(const Result& result, const Record& record, const Policy& policy) {
  static const Gpu no_gpu;
  static const Conditions no_conditions;
  const Gpu* gpu = gpu_of(result, record);
  return {.result = result,
          .record = record,
          .gpu = gpu != nullptr ? *gpu : no_gpu,
          .conditions = record.conditions ? *record.conditions : no_conditions,
          .policy = policy};
}

}  // namespace gpuvet
