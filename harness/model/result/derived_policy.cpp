#include "harness/model/result/derived_policy.hpp"

#include <fmt/format.h>

#include "harness/base/enum_names.hpp"
#include "harness/base/input_error.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/model/result/order.hpp"

namespace gpuvet {
namespace {

/// What every GPU has, if they agree.
template <class T>
std::optional<T> common(const std::vector<Gpu>& gpus, T Gpu::* fact) {
  const bool agree =
      std::ranges::all_of(gpus, [&](const Gpu& gpu) { return gpu.*fact == gpus.front().*fact; });
  return agree ? std::optional(gpus.front().*fact) : std::nullopt;
}

/// The worst of the GPUs' links, each at its best: an idle link is slow on purpose.
std::optional<LinkExpectation> link_under_load(const Result& good) {
  std::map<int, PciPort> best;
  for (const Record& record : good.checks) {
    const Gpu* gpu = gpu_of(good, record);
    if (gpu == nullptr || gpu->coherent_host_link) continue;
    if (!record.conditions || record.conditions->links.empty()) continue;
    const PciPort& seen = record.conditions->links.front();
    PciPort& link = best[gpu->index];
    link.generation = std::max(link.generation, seen.generation);
    link.width = std::max(link.width, seen.width);
  }
  std::optional<LinkExpectation> worst;
  for (const auto& [index, link] : best) {
    if (link.generation == 0 || link.width == 0) continue;
    if (!worst) worst.emplace();
    worst->generation = std::min(worst->generation.value_or(link.generation), link.generation);
    worst->width = std::min(worst->width.value_or(link.width), link.width);
  }
  return worst;
}

}  // namespace

std::string derive_policy_text(const Result& good, const std::string& source, bool with_order) {
  if (good.verdict > Verdict::warn || good.gpus.empty()) {
    throw InputError(
        fmt::format("{}: its verdict is {}, with {}; use the result of a node that passed", source,
                    name_of(good.verdict), count_text(good.gpus.size(), "GPU")));
  }
  Policy policy{.gpu_count = static_cast<int>(good.gpus.size()),
                .gpu_model = common(good.gpus, &Gpu::name),
                .link = link_under_load(good),
                .ecc = common(good.gpus, &Gpu::ecc),
                .compute_mode = common(good.gpus, &Gpu::compute_mode)};
  if (const std::string& driver = good.node.driver_version; !driver.empty()) {
    policy.driver = DriverRange{.min = driver, .max = split(driver, '.').front()};
  }
  if (with_order) policy.expect = order_of(good);
  return fmt::format(
      "// What {} had on {}.\n"
      "// \"driver\" allows this version and later ones of its branch.\n"
      "// \"required_checks\" and \"tolerances\" can be added; the default tolerances apply.\n{}",
      printable(good.node.hostname), printable(good.run.started), to_json_document(policy));
}

}  // namespace gpuvet
