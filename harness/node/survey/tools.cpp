#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/node/survey/elf_file.hpp"
#include "harness/node/survey/parts.hpp"
#include "harness/node/survey/programs.hpp"

namespace gpuvet::survey {
namespace {

struct Tool {
  const char* name;
  /// Its folder within a toolkit, whose bin/ then has only a wrapper. Empty for the toolkit's own.
  std::string_view product;
};
constexpr Tool known_tools[] = {
    {"nsys", "nsight-systems"}, {"ncu", "nsight-compute"}, {"nvcc", ""}, {"nvprof", ""}};

/// The toolkit's folder of a wrapped product, or else the program's own folder.
std::string home_of(const Root& root, const Tool& tool, const std::string& real_path) {
  std::string folder = folder_of(real_path);
  if (tool.product.empty() || name_in(folder) != "bin") return folder;
  const Strings inner =
      root.find(fmt::format("{}/{}*/target-linux-*", folder_of(folder), tool.product));
  return inner.empty() ? folder : inner.back();
}

std::string version_from_files(const Root& root, const Tool& tool, const std::string& home) {
  if (!tool.product.empty()) return dotted_number_after(home, "20", true);
  const std::string toolkit = folder_of(home);
  for (const std::string& version :
       {dotted_number_after(root.read(toolkit + "/version.json"), "\"version\""),
        dotted_number_after(root.read(toolkit + "/version.txt"), "Version"),
        dotted_number_after(name_in(toolkit), "cuda")}) {
    if (!version.empty()) return version;
  }
  return {};
}

/// glibc 2.34 dropped private symbols that old profilers reach for.
std::string missing_private_symbol(const Root& root, const Loader& loader, const ToolCopy& copy,
                                   const std::string& home) {
  Strings files = name_in(home) == "bin" ? Strings{} : root.find(home + "/lib*.so*");
  files.insert(files.begin(), copy.real_path);
  std::optional<std::set<std::string>> offered;
  for (const std::string& file : files) {
    for (const std::string& symbol : ElfFile(root.to_open(file)).imports_at("GLIBC_PRIVATE")) {
      if (!offered) {
        offered.emplace();
        for (const char* part : {"libc.so.6", "libdl.so.2", "libpthread.so.0",
                                 "ld-linux-x86-64.so.2", "ld-linux-aarch64.so.1"}) {
          const auto copies = loader.copies(part);
          if (!copies.empty())
            std::ranges::copy(ElfFile(root.to_open(copies.front().path)).exports(),
                              std::inserter(*offered, offered->end()));
        }
      }
      if (!offered->empty() && !offered->contains(symbol)) {
        return fmt::format("{} needs {}@GLIBC_PRIVATE, which this glibc lacks", file, symbol);
      }
    }
  }
  return {};
}

void take_answer(ToolCopy& copy, const std::string& output) {
  for (const std::string& line : split(output, '\n')) {
    if (any_glob_matches({"*undefined symbol*", "*error while loading*", "*GLIBC_*not *"}, line)) {
      copy.broken = trim(line).substr(0, 300);
      return;
    }
  }
  for (const char* marker : {"ersion ", "release "}) {
    if (const std::string version = dotted_number_after(output, marker); !version.empty())
      copy.version = version;
  }
}

}  // namespace

std::vector<ToolCopy> find_tools(const Root& root, const Environment& environment,
                                 const Loader& loader) {
  std::vector<ToolCopy> found;
  std::vector<std::size_t> asked;
  std::vector<Strings> commands;
  for (const Tool& tool : known_tools) {
    const Strings paths = on_path(root, environment, tool.name);
    for (const std::string& path : paths) {
      ToolCopy copy{.name = tool.name, .path = path, .real_path = root.real_path(path)};
      const std::string home = home_of(root, tool, copy.real_path);
      copy.version = version_from_files(root, tool, home);
      copy.broken = missing_private_symbol(root, loader, copy, home);
      // A start costs tenths of a second, so only where the answer can matter.
      if (root.is_live() && (paths.size() > 1 || copy.name == "nsys")) {
        asked.push_back(found.size());
        commands.push_back({path, "--version"});
      }
      found.push_back(std::move(copy));
    }
  }
  const Strings answers = outputs_of(commands, environment);
  for (std::size_t i = 0; i < asked.size(); ++i) take_answer(found[asked[i]], answers[i]);
  return found;
}

}  // namespace gpuvet::survey
