#include "harness/plan/selection.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/facts/bus_id.hpp"
#include "harness/util/enum_names.hpp"
#include "harness/util/input_error.hpp"

namespace gpuvet {
namespace {

std::string category_globs(const Catalogue& catalogue) {
  Strings globs;
  for (const Descriptor& check : catalogue) {
    const std::string glob = category_of(check.id) + ".*";
    if (std::ranges::count(globs, glob) == 0) globs.push_back(glob);
  }
  return join(globs, ", ");
}

void require_match(const Catalogue& catalogue, const std::string& option, const std::string& glob,
                   std::optional<Level> level) {
  const Descriptor* at_higher_level = nullptr;
  for (const Descriptor& check : catalogue) {
    if (!glob_matches(glob, check.id)) continue;
    if (!level || check.level <= *level) return;
    at_higher_level = &check;
  }
  if (at_higher_level != nullptr) {
    throw InputError(fmt::format("{} '{}' matches no check of this level; {} needs --level {}",
                                 option, glob, at_higher_level->id,
                                 name_of(at_higher_level->level)));
  }
  throw InputError(
      fmt::format("{} '{}' matches no check. The nearest is {}; there are {} (`gpuvet list`)",
                  option, glob, nearest(glob, ids_of(catalogue)), category_globs(catalogue)));
}

bool is_named(const Gpu& gpu, const std::string& name) {
  if (const auto index = parse_integer(name)) return *index == gpu.index;
  if (const std::string bus_id = sysfs_bus_id(name); !bus_id.empty()) {
    return bus_id == sysfs_bus_id(gpu.pci_bus_id);
  }
  const std::string uuid = lower_case(gpu.uuid);
  const std::string wanted = lower_case(name);
  constexpr std::size_t prefix = std::string_view("GPU-").size();
  return wanted.size() > prefix && (uuid.starts_with(wanted) || uuid.find(wanted) == prefix);
}

std::string inventory(const std::vector<Gpu>& gpus) {
  std::string text = "This node has " + count_text(gpus.size(), "GPU") + ":";
  for (const Gpu& gpu : gpus) {
    text += fmt::format("\n  {}  {}  {}  {}", gpu.index, gpu.name, gpu.pci_bus_id, gpu.uuid);
  }
  return text;
}

}  // namespace

Catalogue select_checks(const Catalogue& catalogue, Level level, const Strings& only,
                        const Strings& skip, const Strings& opt_ins) {
  for (const auto& glob : only) require_match(catalogue, "--only", glob, level);
  for (const auto& glob : skip) require_match(catalogue, "--skip", glob, std::nullopt);
  Catalogue selected;
  bool any_wanted = false;
  for (const Descriptor& check : catalogue) {
    const bool allowed = check.opt_in.empty() || std::ranges::count(opt_ins, check.opt_in) > 0;
    if (!allowed && std::ranges::count(only, check.id) > 0) {
      throw InputError(fmt::format("{} runs only with --{}", check.id, check.opt_in));
    }
    const bool wanted = allowed && check.level <= level &&
                        (only.empty() || any_glob_matches(only, check.id)) &&
                        !any_glob_matches(skip, check.id);
    any_wanted = any_wanted || wanted;
    if (wanted || is_gate(check)) selected.push_back(check);
  }
  if (!any_wanted) {
    throw InputError("the selection leaves no check to run; there are " +
                     category_globs(catalogue));
  }
  return selected;
}

Strings opt_in_flags(const Catalogue& catalogue) {
  Strings flags;
  for (const Descriptor& check : catalogue) {
    if (!check.opt_in.empty()) flags.push_back(check.opt_in);
  }
  return flags;
}

std::vector<int> select_gpus(const std::vector<Gpu>& gpus, const Strings& names) {
  std::set<int> selected;
  Strings absent;
  for (const std::string& name : names) {
    std::size_t matches = 0;
    for (const Gpu& gpu : gpus) {
      if (!is_named(gpu, name)) continue;
      selected.insert(gpu.index);
      ++matches;
    }
    if (matches == 0) absent.push_back("'" + name + "'");
    if (matches > 1) {
      throw InputError(fmt::format("--gpu: '{}' fits several GPUs. {}", name, inventory(gpus)));
    }
  }
  if (!absent.empty()) {
    throw InputError(
        fmt::format("--gpu: there is no GPU {}. {}", join(absent, ", "), inventory(gpus)));
  }
  if (names.empty()) {
    for (const Gpu& gpu : gpus) selected.insert(gpu.index);
  }
  return {selected.begin(), selected.end()};
}

}  // namespace gpuvet
