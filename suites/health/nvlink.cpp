#include <fmt/format.h>

#include "harness/model/policy/known_model.hpp"
#include "suites/catalogue.hpp"
#include "suites/health/rules.hpp"
#include "suites/nvlinks.hpp"

namespace gpuvet::health {
namespace {

using enum Reading;

/// What a GPU's links are held against.
struct DueLinks {
  std::int64_t count = 0;
  std::string source;
  Effect effect = Effect::fail;
};

/// Of each GPU of its model that should have links, itself included.
std::vector<std::int64_t> active_links_of_model(const Evidence& evidence) {
  std::vector<std::int64_t> counts;
  for (const Gpu& other : evidence.result.gpus) {
    if (other.name == evidence.gpu.name && other.health &&
        !is_in_mig_mode(evidence.result.node, other))
      counts.push_back(Readings(other).least(nvlinks_active));
  }
  return counts;
}

DueLinks warning(DueLinks due) {
  due.effect = Effect::warn;
  return due;
}

/// A bridge may have been left off, but none carries only some of its links.
DueLinks due_of_bridges(int bridges, std::int64_t active, const DueLinks& of_model,
                        const DueLinks& of_siblings) {
  if (bridges == 0 || of_model.count < bridges) return warning(of_siblings);
  return active % (of_model.count / bridges) != 0 ? of_model : warning(of_model);
}

DueLinks due_links(const Evidence& evidence, const Readings& values) {
  const Result& result = evidence.result;
  const KnownModel model(evidence.gpu, evidence.policy);
  const NvlinkUse use = model[&GpuModel::nvlink_use];
  const bool is_stated =
      model.is_corrected(&GpuModel::nvlink_use) || model.is_corrected(&GpuModel::nvlinks);
  DueLinks of_model{.count = model[&GpuModel::nvlinks],
                    .source = is_stated ? "the policy expects" : "this model has"};
  DueLinks of_siblings{.count = std::ranges::max(active_links_of_model(evidence)),
                       .source = "another GPU of that model here has"};

  const std::int64_t active = values.least(nvlinks_active);
  const std::size_t cards = cards_of(result.node, result.gpus).size();

  if (is_stated && use == NvlinkUse::none) return {};
  if (is_stated && use == NvlinkUse::required) {
    if (of_model.count == 0) of_model.count = std::max<std::int64_t>(1, of_siblings.count);
    return of_model;
  }
  if (has_nvswitches(result, evidence.policy, evidence.gpu)) {
    if (of_model.count > 0) return of_model;
    if (active < of_siblings.count) return of_siblings;
    // Some models leave links unused.
    const DueLinks own{.count = values.most(nvlinks), .source = "the GPU has"};
    return active == 0 ? own : warning(own);
  }
  if (use == NvlinkUse::required && cards > 1 &&
      (values.has(nvlinks_active) || of_siblings.count > 0)) {
    // A part of a board without switches has only the links among its own GPUs.
    constexpr std::size_t smallest_board = 4;
    if (active == 0 || (cards >= smallest_board && !result.node.virtual_machine)) return of_model;
    return warning(of_siblings);
  }
  if (active == 0) return {};
  return due_of_bridges(model[&GpuModel::bridges], active, of_model, of_siblings);
}

/// GPUs that all lack the same links share a cause, and get one finding.
Finding links_down(const Evidence& evidence, std::int64_t active, const DueLinks& due) {
  const std::vector<std::int64_t> all = active_links_of_model(evidence);
  const std::string count = fmt::format("{} NVLinks are up; {} {}", active, due.source, due.count);
  const bool is_common = all.size() > 2 && std::ranges::max(all) < due.count;
  if (!is_common) {
    return with_effect(finding("health.nvlink_down",
                               active == 0 ? "All of the GPU's NVLinks are down."
                                           : "Some of the GPU's NVLinks are down.",
                               {identity(evidence.gpu), count}),
                       due.effect);
  }
  const bool switched = has_nvswitches(evidence.result, evidence.policy, evidence.gpu);
  const char* summary = switched ? "Every GPU has NVLinks down, which suggests a failed NVSwitch."
                                 : "Every GPU has NVLinks down.";
  if (std::ranges::max(all) == 0) summary = "Every NVLink of every GPU is down.";
  Finding found = finding("health.nvlink_down", summary, {count});
  if (KnownModel(evidence.gpu, evidence.policy)[&GpuModel::switches] == Switches::in_rack) {
    found.fix =
        "Check the rack's NVLink switch trays, and this tray's seating on the cable cartridges. "
        "Then reset the GPUs.";
    found.action = "inspect";
  } else if (due.effect == Effect::fail) {
    found.fix =
        R"(Look at Fabric Manager's log and at NVreg_NvLinkDisable, and power-cycle the node. If the links stay down, have the board serviced. If this model is sold without NVLink, say so under "models" in the policy.)";
    found.action = "reboot";
  }
  return with_effect(found, due.effect);
}

Findings without_links(const Evidence& evidence, const Readings& values) {
  const KnownModel model(evidence.gpu, evidence.policy);
  if (model[&GpuModel::nvlink_use] == NvlinkUse::required)
    return driver::unseen(
        evidence.gpu.described_by == Describer::report
            ? "The imported report does not list NVLinks."
            : "The GPU's NVLinks are hidden, as when a single GPU is passed through to a VM.");
  return not_applicable(values.has(nvlinks_active) ? "The card has no NVLink bridge."
                                                   : "The GPU does not report this.");
}

Findings judge_nvlink(const Evidence& evidence, const Readings& values) {
  if (is_in_mig_mode(evidence.result.node, evidence.gpu))
    return not_applicable("MIG turns NVLink off.");
  if ((evidence.gpu.described_by == Describer::report && !values.has(nvlinks_active)) ||
      !evidence.gpu.health)
    return without_links(evidence, values);
  const std::int64_t active = values.least(nvlinks_active);
  if (values.growth(nvlinks_active) < 0)
    return {links_down(evidence, active,
                       {.count = values.most(nvlinks_active), .source = "before the run it had"})};
  if (const DueLinks due = due_links(evidence, values); active < due.count)
    return {links_down(evidence, active, due)};
  if (active == 0) return without_links(evidence, values);

  if (const auto limit = limits_of(evidence).link_errors) {
    return over_limit(evidence, values.most(nvlink_errors) + values.most(nvlink_recoveries), limit,
                      "NVLink errors and recoveries");
  }
  const auto grown = [&](Reading which) {
    return static_cast<std::size_t>(std::max<std::int64_t>(0, values.growth(which)));
  };
  if (grown(nvlink_recoveries) + grown(nvlink_errors) == 0) return {};
  return {finding("health.nvlink_errors",
                  grown(nvlink_recoveries) > 0
                      ? fmt::format("NVLinks had to recover {} during the run.",
                                    count_text(grown(nvlink_recoveries), "time"))
                      : fmt::format("NVLinks had {} during the run.",
                                    count_text(grown(nvlink_errors), "packet error")),
                  {identity(evidence.gpu)})};
}

/// It goes ahead without readings, since a GPU whose links are all down may give none.
Findings assess_nvlink(const Evidence& evidence) {
  Findings findings = judge_nvlink(evidence, Readings(evidence.gpu));
  add_unreadable(findings, evidence, {nvlinks_active});
  return findings;
}

std::string note_nvlink(const Evidence& evidence) {
  const Readings values(evidence.gpu);
  if (values.least(nvlinks_active) == 0) return {};
  return fmt::format(
      "{} up{}", values.least(nvlinks_active),
      values.has(nvlink_recoveries) ? "" : "; the driver does not count their errors");
}

Findings judge_c2c(const Evidence& evidence, const Readings& values) {
  if (values.least(c2c_links_active) >= values.most(c2c_links)) return {};
  return {finding("health.c2c_down",
                  "Some of the links between the Grace CPU and the GPU are down.",
                  {identity(evidence.gpu),
                   fmt::format("{} of {} C2C links are up", values.least(c2c_links_active),
                               values.most(c2c_links))})};
}

}  // namespace

Descriptor nvlink() {
  return {.purpose = "The GPU's NVLinks are up, and stay up.",
          .method =
              "Counts the active links, and compares them with the policy, the model catalogue and "
              "the other GPUs of that model. A card with no NVLink bridge is not a fault.",
          .level = Level::quick,
          .always_counts = true,
          .imports = {Content::nvidia_smi},
          .requirements = {.nvml = true},
          .assess = assess_nvlink,
          .note = note_nvlink};
}

Descriptor c2c() {
  return of_readings({.purpose = "The C2C links between a Grace CPU and its GPU are up.",
                      .method = "Reads the state of each from NVML."},
                     {c2c_links}, judge_c2c);
}

}  // namespace gpuvet::health
