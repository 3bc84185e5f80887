#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/base/json/value.hpp"
#include "harness/base/text.hpp"

/// What is known of libraries, profilers and the user's program.
namespace gpuvet {

/// A file that the loader could take for a library.
struct LibraryCopy {
  std::string path;
  std::string real_path;
  std::string version;
  /// What put it on the search path.
  std::string source;
  bool stub = false;
  /// It is no ELF file, which stops the loader.
  bool damaged = false;
  UnknownKeys unknown;
};

/// One copy of a toolkit program on PATH.
struct ToolCopy {
  std::string name;
  std::string path;
  std::string real_path;
  std::string version;
  /// Why it cannot start.
  std::string broken;
  UnknownKeys unknown;
};

/// A process of a kind that takes the GPU's performance counters.
struct CounterUser {
  int pid = 0;
  std::string name;
  UnknownKeys unknown;
};

struct Profiling {
  /// RmProfilingAdminOnly. Absent if the module's parameters are hidden.
  std::optional<bool> admin_only;
  /// This process's capabilities, in the host's user namespace.
  bool sys_admin = false;
  bool perfmon = false;
  /// Absent where the host's processes are hidden and none was seen.
  std::optional<std::vector<CounterUser>> users;
  /// Nsight Compute's lock files and folders that this user cannot write.
  Strings unwritable_locks;
  /// In the order of PATH.
  std::vector<ToolCopy> tools;
  UnknownKeys unknown;
};

/// A program, a library or a Python package, and what it was built for.
struct Component {
  std::string name;
  std::string path;
  bool uses_cuda = false;
  /// The toolkit's version, or its major number alone.
  std::string cuda_version;
  /// Compute capabilities, as 90.
  std::vector<int> architectures;
  std::vector<int> ptx_architectures;
  /// CUDA libraries that it needs, and that the loader does not find.
  Strings missing_libraries;
  /// In the order of its own search path.
  std::vector<LibraryCopy> libcuda_copies;
  UnknownKeys unknown;
};

/// What --app named.
struct Application {
  std::string path;
  bool python = false;
  std::vector<Component> components;
  /// Its NVML bindings, as "pynvml 11.4.1".
  Strings nvml_bindings;
  UnknownKeys unknown;
};

}  // namespace gpuvet
