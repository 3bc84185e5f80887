#pragma once

#include <string>

#include "harness/analysis/digest/history.hpp"

namespace gpuvet::analysis {

/// Lines of evidence on why `slow` did worse in a check than `others`, from the conditions and
/// settings that were recorded. `whose` names the others, as in "before" or "on its peers".
Strings likely_causes(const Sighting& slow, const Sightings& others, const std::string& check,
                      const std::string& whose);

}  // namespace gpuvet::analysis
