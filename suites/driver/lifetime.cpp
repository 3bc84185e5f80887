#include <fmt/format.h>

#include "harness/model/knowledge/driver_facts.hpp"
#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

/// By the result's own date, so that judging it again later changes nothing.
bool has_ended(const Branch& branch, const Run& run) {
  return !branch.ends.empty() && branch.ends < run.started.substr(0, branch.ends.size());
}

const Branch* listed_branch(const Node& node) {
  const auto& branches = driver_facts().branches;
  const auto found = std::ranges::find(branches, branch_of(node.driver_version), &Branch::branch);
  return found == branches.end() ? nullptr : &*found;
}

/// An old GPU cannot follow to the newer branches.
Strings choices(const Result& result) {
  Strings lines;
  Strings supported;
  for (const Branch& each : driver_facts().branches) {
    if (!each.ends.empty() && !has_ended(each, result.run))
      supported.push_back(fmt::format("R{} until {}", each.branch, each.ends));
  }
  if (!supported.empty()) lines.push_back("supported: " + join(supported, ", "));
  for (const Gpu& gpu : result.gpus) {
    const Architecture* kind = find_architecture(capability(gpu));
    if (kind != nullptr && kind->last_branch) {
      lines.push_back(
          fmt::format("the last branch for {} GPUs is R{}", kind->name, *kind->last_branch));
      break;
    }
  }
  return lines;
}

Findings assess_lifetime(const Evidence& evidence) {
  const Result& result = evidence.result;
  const int number = branch_of(result.node.driver_version);
  if (result.node.system.wsl) return not_applicable("Under WSL, the driver is Windows's.");
  if (number == 0) return not_applicable("The driver's version is unknown.");
  const Branch* own = listed_branch(result.node);
  const bool dated = own != nullptr && !own->ends.empty();
  // A branch without a date of its own does not outlive a later one that has one.
  for (const Branch& each : driver_facts().branches) {
    if ((dated ? &each != own : each.branch < number) || !has_ended(each, result.run)) continue;
    return {finding("driver.end_of_life",
                    fmt::format("Support for driver branch R{} ended {} {}.", number,
                                dated ? "in" : "by", each.ends),
                    choices(result))};
  }
  return {};
}

std::string note_lifetime(const Evidence& evidence) {
  const Branch* own = listed_branch(evidence.result.node);
  if (own == nullptr || evidence.result.node.system.wsl) return {};
  return fmt::format("R{}, {}{}", own->branch, own->kind,
                     own->ends.empty() ? "" : ", until " + own->ends);
}

}  // namespace

Descriptor lifetime() {
  return {.purpose = "The driver's branch still gets fixes.",
          .method =
              "Compares the run's date with NVIDIA's end-of-life dates. A branch that is newer "
              "than gpuvet's list is not a fault.",
          .level = Level::quick,
          .execution = {.per_node = true},
          .imports = {Content::bug_report},
          .assess = assess_lifetime,
          .note = note_lifetime};
}

}  // namespace gpuvet::driver
