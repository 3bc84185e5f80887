#include "suites/driver/nvml_symbols.hpp"

#include <fmt/format.h>

#include "harness/model/knowledge/driver_facts.hpp"
#include "suites/catalogue.hpp"
#include "suites/driver/node_evidence.hpp"

namespace gpuvet::driver {
namespace {

/// By the library's own table where it has one, and else by its version.
bool lacks(const Node& node, const std::string& name) {
  if (node.system.nvml_lacks) return std::ranges::count(*node.system.nvml_lacks, name) > 0;
  const auto& symbols = driver_facts().nvml_symbols;
  const auto symbol = std::ranges::find(symbols, name, &NvmlSymbol::name);
  return symbol != symbols.end() && !node.nvml.version.empty() &&
         compare_versions(node.nvml.version, symbol->first_driver) < 0;
}

Strings missing_functions_text(const Node& node) {
  Strings fitting;
  for (const NvmlBinding& each : driver_facts().nvml_bindings) {
    if (!lacks(node, each.needs)) {
      fitting.push_back(fmt::format("{} {} {}", each.package, each.first,
                                    each.last.empty() ? "and later" : "to " + each.last));
    }
  }
  Strings lines{"releases that work with this driver: " + join(fitting, "; ")};
  for (const NvmlSymbol& symbol : driver_facts().nvml_symbols) {
    if (lacks(node, symbol.name))
      lines.push_back(fmt::format("it lacks {}, added in {}", symbol.name, symbol.first_driver));
  }
  return lines;
}

Findings assess_nvml_symbols(const Evidence& evidence) {
  const Node& node = evidence.result.node;
  if (!node.system.nvml_lacks && node.nvml.version.empty())
    return not_applicable("No NVML library was found.");
  if (std::ranges::none_of(driver_facts().nvml_bindings,
                           [&](const NvmlBinding& each) { return lacks(node, each.needs); }))
    return {};
  return {finding("driver.nvml_symbols_missing",
                  fmt::format("{} lacks functions that newer Python bindings call; they fail with "
                              "\"Function Not Found\".",
                              trim("NVML " + node.nvml.version)),
                  missing_functions_text(node))};
}

}  // namespace

std::optional<Finding> judge_binding(const Node& node, const std::string& binding) {
  const Strings parts = split(binding, ' ');
  for (const NvmlBinding& each : driver_facts().nvml_bindings) {
    if (each.package != parts.front() || compare_versions(parts.back(), each.first) < 0 ||
        (!each.last.empty() && compare_versions(parts.back(), each.last) > 0) ||
        !lacks(node, each.needs))
      continue;
    return finding("app.binding_too_new",
                   fmt::format("{} calls {}, which this driver lacks.", binding, each.needs),
                   missing_functions_text(node));
  }
  return std::nullopt;
}

Descriptor nvml_symbols() {
  return {.purpose = "NVML has the functions that monitoring tools and Python bindings call.",
          .method = "Reads the library's table of symbols, without loading it.",
          .level = Level::quick,
          .execution = {.per_node = true},
          .assess = assess_nvml_symbols};
}

}  // namespace gpuvet::driver
