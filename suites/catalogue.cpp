#include "suites/catalogue.hpp"

namespace gpuvet {

Catalogue catalogue() {
  Catalogue checks;
#define GPUVET_CHECK(category, name) checks.emplace_back(category::name()).id = #category "." #name;
#include "suites/checks.inc"
#undef GPUVET_CHECK
  return checks;
}

}  // namespace gpuvet
