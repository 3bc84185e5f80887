#pragma once

#include "harness/probe/shared_library.hpp"

namespace gpuvet {

/// From the loader's path, or else from the toolkit of this build, which is often not on it. If
/// neither has it, the error is the loader's. Worker only.
inline SharedLibrary toolkit_library(const std::string& name) {
  SharedLibrary found(name);
  for (const char* folder : {"/", "/../extras/CUPTI/lib64/"}) {
    if (found) break;
    if (SharedLibrary in_toolkit(GPUVET_TOOLKIT_LIBRARIES + (folder + name)); in_toolkit)
      return in_toolkit;
  }
  return found;
}

}  // namespace gpuvet
