#include <fmt/format.h>

#include "suites/catalogue.hpp"

/// A client that comes after others have ended, well or badly.
namespace gpuvet::mps {
namespace {

MetricSpec start_time() {
  return {.name = "start",
          .unit = "ms",
          .better = Better::lower,
          .counts = "the new client's time to start CUDA and create its context"};
}

}  // namespace

Descriptor new_client() {
  return {.purpose = "A new MPS client works after another has ended.",
          .method =
              "One client does verified work and exits; then a second attaches and does the same.",
          .execution = {.worker_context = false, .starts_processes = true},
          .metrics = {start_time()}};
}

Descriptor fault_recovery() {
  return {
      .purpose = "MPS recovers from a client's fatal fault.",
      .method =
          "One of two clients writes to an illegal address, which puts an Xid in the kernel log. "
          "The other client may be killed too. When both have exited, a new client must work.",
      .opt_in = "provoke-mps-fault",
      .execution = {.worker_context = false, .starts_processes = true},
      .metrics = {start_time()},
      .note = [](const Evidence& seen) {
        return detail_of<bool>(seen.record, "other_client_survived")
                   ? "the other client survived"
                   : "the fault killed the other client too";
      }};
}

}  // namespace gpuvet::mps
