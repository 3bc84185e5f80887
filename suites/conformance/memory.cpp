#include "suites/catalogue.hpp"
#include "suites/conformance/rules.hpp"

namespace gpuvet::conformance {

Descriptor managed_memory() {
  return judged_by_assertions(
      {.purpose = "Managed memory moves between the GPU and the CPU with its contents.",
       .method = "The GPU writes 2 MiB, the CPU inverts them, and the GPU verifies them.",
       .requirements = {.compute_capability = 50}});
}

Descriptor stream_ordered_allocation() {
  return judged_by_assertions({.purpose = "Memory from cudaMallocAsync is usable in stream order.",
                               .method =
                                   "Allocates, writes and frees in one stream without waiting, and "
                                   "verifies the next allocation.",
                               .requirements = {.driver_cuda_version = "11.2"}});
}

Descriptor virtual_memory() {
  return judged_by_assertions(
      {.purpose = "Memory keeps its contents when it is mapped at another address.",
       .method = "Creates memory with the driver's virtual memory API, writes it at "
                 "one address and verifies it at another."});
}

Descriptor ipc() {
  return judged_by_assertions(
      {.purpose = "Two processes can share device memory.",
       .method = "A second process opens the first one's memory by its IPC handle, verifies it and "
                 "overwrites it, and the first verifies the new data.",
       .execution = {.starts_processes = true},
       .requirements = {.inapplicable = [](const Gpu& gpu) {
         return gpu.compute_mode == "exclusive_process" ? "The compute mode allows one process."
                                                        : "";
       }}});
}

}  // namespace gpuvet::conformance
