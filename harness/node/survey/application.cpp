#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/base/input_error.hpp"
#include "harness/model/knowledge/driver_facts.hpp"
#include "harness/node/survey/binary_formats.hpp"
#include "harness/node/survey/elf_file.hpp"
#include "harness/node/survey/parts.hpp"
#include "harness/node/survey/programs.hpp"
#include "harness/node/survey/survey.hpp"

namespace gpuvet::survey {
namespace {

bool is_python(const std::string& path) {
  return any_glob_matches({"python", "python[0-9]*", "pypy*"}, name_in(path));
}

/// They fit every GPU that their toolkit does, and are hundreds of megabytes.
bool is_nvidias(const std::string& library) {
  return any_glob_matches(
      {"libcuda.*", "libcudart*", "libcublas*", "libcudnn*", "libcufft*", "libcurand*",
       "libcusolver*", "libcusparse*", "libcupti*", "libcufile*", "libnccl*", "libnvrtc*",
       "libnvJitLink*", "libnvshmem*", "libnvToolsExt*", "libnpp*"},
      library);
}

/// A static runtime does not say; but its compiler signs the machine code, and dates the PTX.
std::string toolkit_of(std::string_view fatbin, const DeviceCode& code) {
  std::string signed_by =
      dotted_number_after(fatbin.substr(0, std::size_t{16} << 20U), "compilation tools, release ");
  if (!signed_by.empty()) return signed_by;
  const auto& toolkits = driver_facts().toolkits;
  const auto writer = std::ranges::find(toolkits, code.ptx_version, &Toolkit::ptx);
  return writer == toolkits.end() ? "" : writer->cuda;
}

class BinaryInspector {
 public:
  BinaryInspector(const Root& root, const Loader& loader) : root_(&root), loader_(&loader) {}

  /// The file and all that it needs, as one component for each that uses CUDA. If none does, one
  /// that says so.
  std::vector<Component> components(const std::string& name, const std::string& path,
                                    const OwnPaths& parent) {
    found_.clear();
    seen_.clear();
    visit(path, parent);
    if (found_.empty()) found_.push_back({.path = path});
    for (Component& each : found_) {
      each.name = each.path == path ? name : fmt::format("{}'s {}", name, name_in(each.path));
    }
    return found_;
  }

 private:
  void visit(const std::string& path, const OwnPaths& parent) {
    constexpr std::size_t most_files = 400;
    if (seen_.size() > most_files || !seen_.insert(root_->real_path(path)).second) return;
    const ElfFile file(root_->to_open(path));
    const OwnPaths own = parent.loading(*root_, path);
    const std::string_view fatbin = file.section(".nv_fatbin");
    const DeviceCode code = device_code_in(fatbin);
    Component component{
        .path = path,
        .uses_cuda = !fatbin.empty() || contains(file.section(".rodata"), "libcuda.so"),
        .cuda_version = toolkit_of(fatbin, code),
        .architectures = {code.machine_code.begin(), code.machine_code.end()},
        .ptx_architectures = {code.ptx.begin(), code.ptx.end()}};
    for (const std::string& needed : file.dynamic(DT_NEEDED)) {
      const auto copies = loader_->copies(needed, own);
      if (!is_nvidias(needed)) {
        if (!copies.empty()) visit(copies.front().path, own);
        continue;
      }
      component.uses_cuda = true;
      if (copies.empty() && !needed.starts_with("libcuda."))
        component.missing_libraries.push_back(needed);
      if (needed.starts_with("libcudart.so.") && component.cuda_version.empty()) {
        component.cuda_version = needed.substr(std::string_view("libcudart.so.").size());
      }
    }
    component.libcuda_copies = loader_->copies("libcuda.so.1", own);
    if (component.uses_cuda) found_.push_back(std::move(component));
  }

  const Root* root_;
  const Loader* loader_;
  std::vector<Component> found_;
  std::set<std::string> seen_;
};

/// The interpreter knows best, and is asked without importing anything. Under --root, the layouts
/// of venv, conda and the distributions stand in.
Strings package_folders(const Root& root, const Environment& environment,
                        const std::string& python) {
  Strings folders;
  if (root.is_live()) {
    for (const std::string& line :
         split(outputs_of({{python, "-c", "import sys; print('\\n'.join(sys.path))"}}, environment)
                   .front(),
               '\n')) {
      if (line.starts_with('/')) folders.push_back(line);
    }
    if (!folders.empty()) return folders;
  }
  folders = split(variable("PYTHONPATH", environment), ':');
  const std::string prefix = folder_of(folder_of(python));
  const std::string version = dotted_number_after(name_in(root.real_path(python)), "python");
  for (const char* layout : {"/local/lib/python{}*/*-packages", "/lib*/python{}*/*-packages",
                             "/lib/python3/dist-packages"}) {
    std::ranges::copy(root.find(prefix + fmt::format(fmt::runtime(layout), version)),
                      std::back_inserter(folders));
  }
  return folders;
}

/// From a line such as `cuda: Optional[str] = '13.0'`; empty for None.
std::string assigned(const Strings& lines, const std::string& name) {
  for (const std::string& line : lines) {
    if (!any_glob_matches({name + " = *", name + ": *= *"}, line)) continue;
    const auto open = line.find_first_of("'\"", line.find('='));
    if (open != std::string::npos)
      return line.substr(open + 1, line.find_first_of("'\"", open + 1) - open - 1);
  }
  return {};
}

Component pytorch(const Root& root, const Loader& loader, const std::string& package,
                  const OwnPaths& python) {
  const Strings facts = root.lines(package + "/version.py");
  const std::string library = package + "/lib/libtorch_cuda.so";
  const DeviceCode code = device_code_in(ElfFile(root.to_open(library)).section(".nv_fatbin"));
  const std::string cuda = assigned(facts, "cuda");
  return {.name = "PyTorch " + assigned(facts, "__version__"),
          .path = package,
          .uses_cuda = !cuda.empty(),
          .cuda_version = cuda,
          .architectures = {code.machine_code.begin(), code.machine_code.end()},
          .ptx_architectures = {code.ptx.begin(), code.ptx.end()},
          .libcuda_copies = loader.copies("libcuda.so.1", python.loading(root, library))};
}

void examine_python(const Root& root, const Environment& environment, const Loader& loader,
                    Application& found) {
  const Strings folders = package_folders(root, environment, found.path);
  // As in an import, the first folder that has a package hides the rest.
  const auto first = [&](const std::string& glob) -> std::string {
    for (const std::string& folder : folders) {
      if (const Strings paths = root.find(fmt::format("{}/{}", folder, glob));
          !folder.empty() && !paths.empty())
        return paths.front();
    }
    return {};
  };
  const OwnPaths own = OwnPaths{}.loading(root, found.path);
  if (const std::string file = first("torch/version.py"); !file.empty()) {
    found.components.push_back(pytorch(root, loader, folder_of(file), own));
  }
  if (const std::string file = first("caffe/_caffe*.so"); !file.empty()) {
    std::ranges::copy(BinaryInspector(root, loader).components("Caffe", file, own),
                      std::back_inserter(found.components));
  }
  for (const std::string package : {"nvidia_ml_py", "pynvml"}) {
    const std::string version = dotted_number_after(name_in(first(package + "-[0-9]*-info")), "-");
    if (!version.empty())
      found.nvml_bindings.push_back((package == "pynvml" ? "pynvml " : "nvidia-ml-py ") + version);
  }
}

}  // namespace

Application examine_application(const Root& root, const Environment& environment,
                                const Loader& loader, const std::string& path) {
  Application found{.path = path, .python = is_python(path)};
  if (found.python) {
    examine_python(root, environment, loader, found);
  } else {
    found.components = BinaryInspector(root, loader).components(name_in(path), path, {});
  }
  return found;
}

}  // namespace gpuvet::survey

namespace gpuvet {

std::string locate_application(const Root& root, const std::string& name) {
  const Strings found = contains(name, "/") || root.has(name)
                            ? Strings{name}
                            : survey::on_path(root, current_environment(), name);
  if (found.empty() || !root.has_file(found.front())) {
    throw InputError(fmt::format("--app {}: there is no such file{}", name,
                                 root.is_live() ? "" : " under --root"));
  }
  // Links are not followed: a venv's interpreter is known by where its link stands.
  const std::string folder = folder_of(found.front());
  const std::string path =
      fmt::format("{}/{}", root.real_path(folder.empty() ? "." : folder), name_in(found.front()));
  const ElfFile file(root.to_open(path));
  if (survey::is_python(path) || file.is_elf()) return path;
  throw InputError(fmt::format(
      "--app {}: {}", name,
      file.is_readable()
          ? "it is not a program or a library; for a script, give its Python interpreter"
          : "it cannot be read"));
}

}  // namespace gpuvet
