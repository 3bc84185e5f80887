#include "suites/catalogue.hpp"
#include "suites/conformance/rules.hpp"

namespace gpuvet::conformance {

Descriptor ptx_jit() {
  return judged_by_assertions(
      {.purpose = "The driver compiles PTX, and the result runs.",
       .method =
           "Loads a small kernel from PTX for compute capability 5.0, and verifies what it writes.",
       .requirements = {.compute_capability = 50}});
}

Descriptor cooperative_launch() {
  return judged_by_assertions(
      {.purpose = "In a cooperative launch, the barrier synchronises the whole grid.",
       .method = "One block on each SM passes a value to the next block across the barrier, 50 "
                 "times, with different blocks arriving late each time.",
       .requirements = {.compute_capability = 60}});
}

Descriptor cluster_launch() {
  return judged_by_assertions(
      {.purpose =
           "The blocks of a cluster wait for each other, and read each other's shared memory.",
       .method = "In 16 clusters of four, each block reads the next block's shared memory across "
                 "the barrier, 50 times.",
       .requirements = {.driver_cuda_version = "11.8", .compute_capability = 90}});
}

Descriptor graph_capture() {
  return judged_by_assertions(
      {.purpose = "Stream capture runs nothing, and the captured graph runs what was captured.",
       .method = "Captures two dependent kernels, and verifies memory before the "
                 "graph is launched and after each of two launches.",
       .requirements = {.driver_cuda_version = "11.4"}});
}

Descriptor errors() {
  return judged_by_assertions(
      {.purpose = "An invalid launch and an oversized allocation return the documented errors, and "
                  "leave the context usable.",
       .method = "Asks for too many threads, no blocks, too much shared memory and 64 TiB, and "
                 "then uses the context again."});
}

}  // namespace gpuvet::conformance
