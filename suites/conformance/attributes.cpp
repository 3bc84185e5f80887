#include "suites/catalogue.hpp"
#include "suites/conformance/rules.hpp"

namespace gpuvet::conformance {

Descriptor attributes() {
  return judged_by_assertions(
      {.purpose = "The runtime, the driver API and NVML describe the same GPU.",
       .method = "Reads what deviceQuery prints from cudaDeviceProp, from the runtime's attributes "
                 "and from the driver's, and keeps it in the details. NVML must agree on the UUID, "
                 "the compute capability, ECC and the memory."});
}

}  // namespace gpuvet::conformance
