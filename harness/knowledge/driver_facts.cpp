#include "harness/knowledge/driver_facts.hpp"

#include <algorithm>

#include "harness/util/embedded.hpp"
#include "harness/util/json_fields.hpp"

namespace gpuvet {

// NOLINTBEGIN(misc-use-anonymous-namespace): lookup by argument would not find them there.
static void fields(auto& field, Toolkit& value) {
  field("cuda", value.cuda);
  field("driver", value.driver);
  field("least_driver", value.least_driver);
  field("ptx", value.ptx);
}

static void fields(auto& field, Branch& value) {
  field("branch", value.branch);
  field("kind", value.kind);
  field("ends", value.ends);
}

static void fields(auto& field, Architecture& value) {
  field("name", value.name);
  field("capabilities", value.capabilities);
  field("last_branch", value.last_branch);
}

static void fields(auto& field, DeviceRange& value) {
  field("first", value.first);
  field("last", value.last);
  field("capability", value.capability);
}

static void fields(auto& field, NvmlSymbol& value) {
  field("name", value.name);
  field("first_driver", value.first_driver);
}

static void fields(auto& field, NvmlBinding& value) {
  field("package", value.package);
  field("first", value.first);
  field("last", value.last);
  field("needs", value.needs);
}

static void fields(auto& field, InitError& value) {
  field("code", value.code);
  field("meaning", value.meaning);
  field("finding", value.finding);
}

static void fields(auto& field, DriverFacts& value) {
  field("toolkits", value.toolkits);
  field("branches", value.branches);
  field("architectures", value.architectures);
  field("devices", value.devices);
  field("nvml_symbols", value.nvml_symbols);
  field("nvml_bindings", value.nvml_bindings);
  field("init_errors", value.init_errors);
}

static void fields(auto& field, XidKind& value) {
  field("codes", value.codes);
  field("meaning", value.meaning);
  field("origin", value.origin);
  field("effect", value.effect);
  field("action", value.action);
}

static void fields(auto& field, Xids& value) {
  field("kinds", value.kinds);
  field("fixes", value.fixes);
}

// NOLINTEND(misc-use-anonymous-namespace)

namespace {

template <class T>
T load(const std::string& name) {
  return json_fields::decoded<T>(parse_json(embedded::file(name), name), name);
}

template <class T>
const T* first_where(const std::vector<T>& table, const auto& fits) {
  const auto found = std::ranges::find_if(table, fits);
  return found == table.end() ? nullptr : &*found;
}

}  // namespace

const DriverFacts& driver_facts() {
  static const auto facts = load<DriverFacts>("driver-facts.json");
  return facts;
}

const Xids& xids() {
  static const auto table = load<Xids>("xids.json");
  return table;
}

const Toolkit* find_toolkit(const std::string& cuda_version) {
  if (cuda_version.empty()) return nullptr;
  return first_where(driver_facts().toolkits, [&](const Toolkit& each) {
    return compare_versions(each.cuda, cuda_version) == 0;
  });
}

std::string cuda_version_of_driver(const std::string& driver_version) {
  const std::vector<Toolkit>& toolkits = driver_facts().toolkits;
  const int branch = branch_of(driver_version);
  if (branch > branch_of(toolkits.back().driver)) return {};
  std::string newest;
  for (const Toolkit& each : toolkits) {
    if (branch_of(each.driver) <= branch) newest = each.cuda;
  }
  return newest;
}

std::string capability_of_device(const std::string& pci_device_id) {
  // The ids are of one length and case, so they sort as text.
  const auto* range = first_where(driver_facts().devices, [&](const DeviceRange& each) {
    return each.first <= pci_device_id && pci_device_id <= each.last;
  });
  return range == nullptr ? "" : range->capability;
}

const Architecture* find_architecture(int capability) {
  return first_where(driver_facts().architectures, [&](const Architecture& each) {
    return std::ranges::count(each.capabilities, capability) > 0;
  });
}

const XidKind* find_xid(int code) {
  return first_where(xids().kinds,
                     [&](const XidKind& each) { return std::ranges::count(each.codes, code) > 0; });
}

int branch_of(const std::string& driver_version) {
  return static_cast<int>(parse_integer(split(driver_version, '.').front()).value_or(0) % 100'000);
}

}  // namespace gpuvet
