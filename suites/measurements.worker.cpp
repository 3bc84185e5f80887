#include "suites/measurements.hpp"

namespace gpuvet {

Measure find_measurement(const std::string& id) {
  const std::map<std::string_view, Measure> all{
#define GPUVET_CHECK(category, name) {#category "." #name, category::measure_##name},
#define GPUVET_PASSIVE_CHECK(category, name)
#include "suites/checks.inc"
#undef GPUVET_PASSIVE_CHECK
#undef GPUVET_CHECK
  };
  const auto found = all.find(id);
  return found == all.end() ? nullptr : found->second;
}

}  // namespace gpuvet
