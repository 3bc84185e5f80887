#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

bool names_a_gpu(const std::string& entry, const std::vector<Gpu>& gpus) {
  if (const auto index = parse_integer(entry)) return *index >= 0 && *index < std::ssize(gpus);
  return entry.starts_with("MIG-") ||
         (entry.starts_with("GPU-") && std::ranges::any_of(gpus, [&](const Gpu& gpu) {
            return gpu.uuid.empty() || gpu.uuid.starts_with(entry);
          }));
}

Findings assess_variable(const Evidence& evidence) {
  const Result& result = evidence.result;
  const auto setting = result.node.environment.find("CUDA_VISIBLE_DEVICES");
  if (setting == result.node.environment.end() || result.gpus.empty()) return {};
  const Strings entries = split(setting->second, ',');
  // CUDA stops at the first entry that names nothing. Where it ran, its count says which.
  std::size_t good = result.gpus.size();
  if (!cuda_works(result)) {
    for (good = 0; good < entries.size() && names_a_gpu(trim(entries[good]), result.gpus);) ++good;
  }
  const Strings lines{fmt::format("CUDA_VISIBLE_DEVICES='{}'", setting->second)};
  if (good == 0)
    return {
        finding("driver.gpus_hidden", "CUDA_VISIBLE_DEVICES hides every GPU from CUDA.", lines)};
  if (good >= entries.size() || entries[good].empty() || entries[good] == "-1" ||
      contains(setting->second, "MIG-"))
    return {};
  return {finding(
      "driver.visible_devices",
      fmt::format("CUDA ignores the entry '{}' of CUDA_VISIBLE_DEVICES, and every entry after it.",
                  entries[good]),
      lines)};
}

}  // namespace

Descriptor visibility() {
  return gate({.purpose = "CUDA_VISIBLE_DEVICES, if set, names GPUs that exist.",
               .method = "Compares each entry with the GPUs. CUDA silently ignores an invalid "
                         "entry and all entries after it.",
               .assess = assess_variable});
}

}  // namespace gpuvet::driver
