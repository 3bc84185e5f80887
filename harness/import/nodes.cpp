#include "harness/import/nodes.hpp"

#include "harness/base/sorting.hpp"
#include "harness/import/imported_result.hpp"
#include "harness/import/log_reader.hpp"
#include "harness/import/same_node.hpp"
#include "harness/judge/expectations.hpp"
#include "harness/judge/plan.hpp"

namespace gpuvet {
namespace {

void fill_if_empty(std::string& text, const std::string& other) {
  if (text.empty()) text = other;
}

/// Gives the index that the GPU has in `whole`.
int add_gpu(Result& whole, Gpu gpu) {
  const Gpu* same = same_gpu(whole.gpus, gpu);
  if (same == nullptr) {
    gpu.index = static_cast<int>(whole.gpus.size());
    return whole.gpus.emplace_back(std::move(gpu)).index;
  }
  Gpu& known = whole.gpus.at(static_cast<std::size_t>(same - whole.gpus.data()));
  if (gpu.health && !known.health) {
    // nvidia-smi knows more than the driver's files, but for what lspci showed.
    std::swap(known, gpu);
    known.index = gpu.index;
    if (!gpu.pci_path.empty()) known.pci_path = gpu.pci_path;
  }
  for (const auto text : {&Gpu::name, &Gpu::pci_bus_id, &Gpu::pci_device_id, &Gpu::serial})
    fill_if_empty(known.*text, gpu.*text);
  return known.index;
}

void add_part(Result& whole, const Result& part) {
  Node& node = whole.node;
  const Node& more = part.node;
  if (!contains(", " + whole.run.source + ", ", ", " + part.run.source + ", "))
    whole.run.source += ", " + part.run.source;
  for (const std::string& name : part.run.contents)
    add_content(whole, from_name<Content>(name).value_or(Content::figures));
  for (const auto text : {&Node::hostname, &Node::driver_version, &Node::driver_cuda_version,
                          &Node::kernel_module_version, &Node::kernel})
    fill_if_empty(node.*text, more.*text);
  fill_if_empty(node.nvml.error, more.nvml.error);
  node.virtual_machine = node.virtual_machine || more.virtual_machine;
  if (node.driver_gpus.empty()) node.driver_gpus = more.driver_gpus;
  if (more.probe_stop) note_missing(whole, more.probe_stop->evidence);
  add_log(node.system.log, more.system.log);
  std::map<int, int> indices;
  for (const Gpu& gpu : part.gpus) indices[gpu.index] = add_gpu(whole, gpu);
  for (Record record : part.checks) {
    for (int& gpu : record.gpus) gpu = indices[gpu];
    whole.checks.push_back(std::move(record));
  }
}

/// Beside a report of the node, the log's span is only stated, as `doctor` does.
void require_whole_log(Result& result) {
  const KernelLog& log = result.node.system.log;
  if (result.run.contents != Strings{name_of(Content::kernel_log)}) return;
  if (!log.span || !begins_at_boot(*log.span)) {
    note_missing(result,
                 {"the log does not go back to the boot, or to when the driver was loaded"});
  } else if (result.node.kernel_module_version.empty()) {
    note_missing(result, {"the log does not show NVIDIA's driver being loaded"});
  }
}

void complete(Result& result, const std::string& first_source, const Catalogue& catalogue) {
  Node& node = result.node;
  if (const std::string shared = name_in_path(first_source);
      result.run.source != first_source && !shared.starts_with('.'))
    fill_if_empty(node.hostname, shared);
  fill_if_empty(node.hostname, name_after_file(first_source));
  fill_if_empty(node.driver_version, node.kernel_module_version);
  add_what_log_implies(result);
  require_whole_log(result);
  Catalogue checks;
  for (const Descriptor* check : expected_checks(result, {}, catalogue)) checks.push_back(*check);
  std::vector<Record> plan = make_plan(result, checks, tested_gpus(result));
  result.checks.insert(result.checks.begin(), plan.begin(), plan.end());
}

}  // namespace

std::vector<Result> results_by_node(std::vector<Result> parts, const Catalogue& catalogue) {
  std::vector<Result> results;
  for (std::vector<std::size_t> group : groups_of_one_node(parts)) {
    // The one that knows most of the node comes first.
    sort_stably(group, std::greater{}, [&](std::size_t part) {
      return std::pair(has_content(parts[part], Content::bug_report), lists_all_gpus(parts[part]));
    });
    Result& whole = results.emplace_back(std::move(parts[group.front()]));
    const std::string first_source = whole.run.source;
    for (std::size_t i = 1; i < group.size(); ++i) add_part(whole, parts[group[i]]);
    complete(whole, first_source, catalogue);
  }
  return results;
}

}  // namespace gpuvet
