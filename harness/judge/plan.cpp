#include "harness/judge/plan.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/judge/expectations.hpp"
#include "harness/model/policy/rails.hpp"

namespace gpuvet {
namespace {

std::optional<Stop> unmet_requirement(const Descriptor& check, const Node& node, const Gpu& gpu) {
  const Requirements& needs = check.requirements;
  if (capability(gpu) < needs.compute_capability) {
    return Stop{
        .code = "check.not_applicable",
        .summary = fmt::format("Needs compute capability {}; found {}.",
                               capability_text(needs.compute_capability), gpu.compute_capability)};
  }
  if (auto reason = needs.inapplicable ? needs.inapplicable(gpu) : ""; !reason.empty()) {
    return Stop{.code = "check.not_applicable", .summary = std::move(reason)};
  }
  if (needs.context && gpu.compute_mode == "prohibited") {
    return Stop{.code = "gpu.unavailable", .summary = "The GPU's compute mode is PROHIBITED."};
  }
  if (compare_versions(node.driver_cuda_version, needs.driver_cuda_version) < 0) {
    return Stop{.code = "check.needs_driver",
                .summary = fmt::format("Needs a driver for CUDA {}; found {}, for CUDA {}.",
                                       needs.driver_cuda_version, node.driver_version,
                                       node.driver_cuda_version)};
  }
  return std::nullopt;
}

/// Judged with no policy: a node that merely differs from a site's wish can still be measured.
bool blocks(const Descriptor& gate, const Result& result, const Record& record) {
  if (cuda_described(result.gpus) && !gate.always_blocks) return false;
  const Policy no_policy;
  return worst_effect(gate.assess(evidence_for(result, record, no_policy))) >= Effect::skip;
}

std::optional<Stop> blocked(const Record& record, const std::vector<Record>& faulty_gates,
                            const std::optional<Strings>& only_by = std::nullopt) {
  for (const Record& gate : faulty_gates) {
    if (only_by && std::ranges::count(*only_by, gate.id) == 0) continue;
    if (gate.gpus.empty() || gate.gpus == record.gpus) {
      return Stop{.code = "check.blocked",
                  .summary = "Not run, because of what " + gate.id + " found.",
                  .caused_by = gate.id};
    }
  }
  return std::nullopt;
}

Stop no_gpu() {
  return {.code = "check.blocked", .summary = "There is no GPU to run on."};
}

Stop files_only() {
  return {.code = "check.files_only", .summary = "Needs the driver; --root reads only files."};
}

/// A passive check goes ahead on a broken driver for as long as it has its facts.
std::optional<Stop> passive_state(const Descriptor& check, const Result& result,
                                  const Record& record, const std::vector<Record>& faulty_gates) {
  const Requirements& needs = check.requirements;
  if ((needs.live || needs.nvml) && is_from_files(result.run)) return files_only();
  // A report that is not whole is still judged on what it has.
  if (is_import(result.run))
    return blocked(record, faulty_gates, check.blocked_by.value_or(Strings{}));
  // Half a survey would pass for a healthy node's. The first gate says why it ended.
  if (result.node.system.step != SurveyStep::done) return blocked(record, faulty_gates);
  if (is_gate(check)) return blocked(record, faulty_gates, check.blocked_by);
  const Gpu* gpu = gpu_of(result, record);
  if (check.execution.per_node) return std::nullopt;
  if (gpu == nullptr) {
    return blocked(record, faulty_gates)
        .value_or(is_from_files(result.run) ? files_only() : no_gpu());
  }
  if (!needs.nvml || gpu->health) return std::nullopt;
  return blocked(record, faulty_gates)
      .value_or(Stop{.code = "check.needs_nvml", .summary = "NVML does not answer for this GPU."});
}

std::optional<Stop> lack_of_rails(const Result& result, const Gpu* gpu) {
  if (!rails_to_measure(result, gpu).empty()) return std::nullopt;
  const char* reason =
      gpu == nullptr ? "No RDMA port can be tested: it must be up, near a tested GPU, and not EFA."
                     : "This GPU is not the nearest GPU of any testable RDMA port.";
  return Stop{
      .code = "check.not_applicable",
      .summary = result.node.system.infiniband.empty() ? "There is no RDMA adapter." : reason};
}

Stop measuring_state(const Descriptor& check, const Result& result, const Record& record,
                     const std::vector<Record>& faulty_gates, const std::vector<int>& gpus) {
  if (auto stop = blocked(record, faulty_gates)) return *stop;
  if (check.requirements.adapters) {
    if (auto stop = lack_of_rails(result, gpu_of(result, record))) return *stop;
  }
  if (check.execution.per_node) return cuda_described(result.gpus) ? interrupted() : no_gpu();
  const Gpu* gpu = gpu_of(result, record);
  if (gpu == nullptr || gpu->described_by != Describer::cuda) return no_gpu();
  const auto takes_part = [&](const Gpu& other) {
    return std::ranges::count(gpus, other.index) > 0 && (!other.mig || gpu->mig);
  };
  if (check.execution.across_gpus && std::ranges::count_if(result.gpus, takes_part) < 2 &&
      !result.run.loopback) {
    return {.code = "check.not_applicable", .summary = "Needs two GPUs; this run has one."};
  }
  return unmet_requirement(check, result.node, *gpu).value_or(interrupted());
}

}  // namespace

std::vector<InfinibandPort> rails_to_measure(const Result& result, const Gpu* gpu) {
  std::vector<InfinibandPort> ports;
  if (result.node.system.infiniband.empty()) return ports;
  // The rails of other GPUs may be another job's.
  const std::vector<int> gpus = gpu == nullptr ? tested_gpus(result) : std::vector{gpu->index};
  for (Rail& rail : rails_of(result.node, result.gpus, result.policy.value_or(Policy{}))) {
    if (is_up(rail.port) && has_connections(rail.port) && std::ranges::count(gpus, rail.gpu) > 0)
      ports.push_back(std::move(rail.port));
  }
  return ports;
}

std::vector<Record> make_plan(const Result& result, const Catalogue& checks,
                              const std::vector<int>& gpus) {
  std::vector<Record> plan;
  std::vector<Record> faulty_gates;
  for (const Descriptor& check : checks) {
    const bool on_node = is_of_node(check) || gpus.empty();
    for (std::size_t i = 0; i < (on_node ? 1 : gpus.size()); ++i) {
      Record record{.id = check.id, .version = check.version};
      if (!on_node) record.gpus.assign(1, gpus[i]);
      record.stop = is_passive(check) ? passive_state(check, result, record, faulty_gates)
                                      : measuring_state(check, result, record, faulty_gates, gpus);
      if (!record.stop && is_gate(check) && blocks(check, result, record)) {
        faulty_gates.push_back(record);
      }
      plan.push_back(std::move(record));
    }
  }
  return plan;
}

void divide_duration(std::vector<Record>& plan, const Catalogue& checks, double seconds) {
  std::map<std::string, int> weights;
  for (const Record& record : plan) {
    if (is_pending(record)) weights[record.id] = find_check(checks, record.id)->duration_weight;
  }
  int total = 0;
  for (const auto& [id, weight] : weights) total += weight;
  for (Record& record : plan) {
    if (!is_pending(record) || weights[record.id] == 0) continue;
    record.parameters[duration_parameter] =
        std::round(1e3 * seconds * weights[record.id] / total) / 1e3;
  }
}

double deadline_of(const Descriptor& check, const NetworkStep& step) {
  constexpr double ranks_a_second = 16;
  return check.deadline_seconds + (step.ranks ? step.ranks->count / ranks_a_second : 0);
}

double deadline_for(const Descriptor& check, std::size_t gpu_count) {
  const auto others = static_cast<double>(std::max<std::size_t>(gpu_count, 1) - 1);
  return check.deadline_seconds * (1 + (check.execution.across_gpus ? others : others / 4));
}

}  // namespace gpuvet
