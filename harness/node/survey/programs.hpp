#pragma once

#include "harness/base/environment.hpp"
#include "harness/node/root.hpp"

namespace gpuvet::survey {

/// Each distinct program of this name, in the order of PATH. Relative entries are left out, so
/// that nothing is run for lying in the current folder.
Strings on_path(const Root& root, const Environment& environment, const std::string& name);

/// Runs the programs side by side, and gives the start of what each prints on both streams within
/// a few seconds.
Strings outputs_of(const std::vector<Strings>& commands, const Environment& environment);

}  // namespace gpuvet::survey
