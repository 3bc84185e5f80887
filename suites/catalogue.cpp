#include "suites/catalogue.hpp"

namespace gpuvet {

Catalogue catalogue() {
  Catalogue checks;
#define GPUVET_CHECK(category, name) checks.emplace_back(category::name()).id = #category "." #name;
#include "suites/checks.inc"
#undef GPUVET_CHECK
  // These have not run on a real GPU, so they stay out of a verdict that nobody asked them into.
  const Strings unproven{"concurrency.*", "timeslice.*", "mps.*", "compute_mode.*"};
  for (Descriptor& check : checks) {
    if (check.opt_in.empty() && any_glob_matches(unproven, check.id)) check.opt_in = "sharing";
  }
  return checks;
}

}  // namespace gpuvet
