#include "suites/catalogue.hpp"

namespace gpuvet {

Catalogue catalogue() {
  Catalogue checks;
  const auto add = [&](const char* id, Descriptor (*describe)(), bool passive) {
    Descriptor& check = checks.emplace_back(describe());
    check.id = id;
    check.execution.passive = passive;
  };
#define GPUVET_CHECK(category, name) add(#category "." #name, category::name, false);
#define GPUVET_PASSIVE_CHECK(category, name) add(#category "." #name, category::name, true);
#include "suites/checks.inc"
#undef GPUVET_PASSIVE_CHECK
#undef GPUVET_CHECK
  return checks;
}

}  // namespace gpuvet
