#include "harness/judge/selection.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/base/bus_id.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/base/input_error.hpp"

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
  if (name.starts_with("/dev/"))
    return gpu.minor && name == fmt::format("/dev/nvidia{}", *gpu.minor);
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
  Strings kept;
  for (const Descriptor& check : catalogue) {
    const bool allowed = check.opt_in.empty() || std::ranges::count(opt_ins, check.opt_in) > 0;
    if (!allowed && std::ranges::count(only, check.id) > 0) {
      throw InputError(fmt::format("{} runs only with {}", check.id, opt_in_text(check)));
    }
    if (allowed && check.level <= level && (only.empty() || any_glob_matches(only, check.id)) &&
        !any_glob_matches(skip, check.id)) {
      kept.push_back(check.id);
      std::ranges::copy(check.brings, std::back_inserter(kept));
    }
  }
  Catalogue selected = catalogue;
  std::erase_if(selected, [&](const Descriptor& check) {
    return !is_gate(check) &&
           (!any_glob_matches(kept, check.id) || any_glob_matches(skip, check.id));
  });
  if (kept.empty()) {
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

Strings injectable_faults(const Catalogue& catalogue, bool across_nodes) {
  std::set<std::string> faults;
  for (const Descriptor& check : catalogue) {
    if (is_across_nodes(check) == across_nodes)
      faults.insert(check.injects.begin(), check.injects.end());
  }
  return {faults.begin(), faults.end()};
}

void require_catcher(const Catalogue& catalogue, const Catalogue& selected,
                     const std::string& fault) {
  if (std::ranges::count(injectable_faults(selected), fault) > 0) return;
  Strings catchers;
  for (const Descriptor& check : catalogue) {
    if (std::ranges::count(check.injects, fault) > 0) catchers.push_back(check.id);
  }
  throw InputError(
      fmt::format("--inject {} needs one of these checks, which the run leaves out: {}", fault,
                  join(catchers, ", ")));
}

std::vector<int> select_gpus(const std::vector<Gpu>& gpus, const Strings& names) {
  std::set<int> selected;
  Strings absent;
  for (const std::string& name : names) {
    std::size_t matches = 0;
    // These name a card, and so all of its MIG instances.
    const bool names_card = name.starts_with("/dev/") || !sysfs_bus_id(name).empty();
    for (const Gpu& gpu : gpus) {
      if (!is_named(gpu, name)) continue;
      selected.insert(gpu.index);
      ++matches;
    }
    if (matches == 0) absent.push_back("'" + name + "'");
    if (matches > 1 && !names_card) {
      throw InputError(fmt::format("--gpu: '{}' matches several GPUs. {}", name, inventory(gpus)));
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
