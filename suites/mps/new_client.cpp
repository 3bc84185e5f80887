#include <fmt/format.h>

#include "suites/catalogue.hpp"

#ifdef GPUVET_WORKER
#include <numeric>
#include <thread>

#include "suites/mps/private_mps.hpp"
#endif

/// A client that comes after others have ended, well or badly.
namespace gpuvet::mps {
namespace {

#ifdef GPUVET_WORKER
Order brief_work() {
  return experiments::by_clock(experiments::millisecond_ns);
}

/// A server that is recovering says "not ready" for a while.
void measure_newcomer(Context& context, const MpsDaemon& daemon, int attempts) {
  for (int attempt = 1;; ++attempt) {
    try {
      Group newcomer(context, 1, daemon.client_environment());
      require_attached(daemon, newcomer);
      newcomer.at(0).ask(brief_work());
      const std::vector<double>& seconds = newcomer.openings().front().seconds;
      context.metric("start", 1e3 * std::reduce(seconds.begin(), seconds.end()));
      return;
    } catch (const Stopped& stopped) {
      if (stopped.stop().code == "gpu.busy") throw;
      if (attempt == attempts) {
        throw Stopped({.code = "mps.no_recovery",
                       .summary = "A new client could not work under MPS.",
                       .evidence = stopped.stop().evidence});
      }
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(300));
  }
}

void measure_new_client(Context& context) {
  const MpsDaemon daemon(usable_program(context));
  {
    Group first(context, 1, daemon.client_environment());
    require_attached(daemon, first);
    first.at(0).ask(brief_work());
  }
  measure_newcomer(context, daemon, 1);
}

void measure_fault_recovery(Context& context) {
  const MpsDaemon daemon(usable_program(context));
  {
    Group clients(context, 2, daemon.client_environment());
    require_attached(daemon, clients);
    if (clients.at(0).ask({.action = Action::fault}).code == 0) {
      throw std::runtime_error("an illegal write raised no fault");
    }
    bool survived = true;
    try {
      clients.at(1).ask(brief_work());
    } catch (const Stopped&) {
      survived = false;
    }
    context.detail("other_client_survived", survived);
  }
  measure_newcomer(context, daemon, 8);
}
#endif

MetricSpec start_time() {
  return {.name = "start",
          .unit = "ms",
          .better = Better::lower,
          .counts = "the new client's start of CUDA and its context"};
}

}  // namespace

Descriptor new_client() {
  return {.purpose = "A new MPS client works after another has ended.",
          .method = "One client does verified work and ends; then a second attaches and does too.",
          .kind = Kind::in_processes,
          .metrics = {start_time()},
          .measure = GPUVET_MEASURE(measure_new_client)};
}

Descriptor fault_recovery() {
  return {.purpose = "MPS recovers from a client's fatal fault.",
          .method =
              "One of two clients writes to an illegal address, which puts an Xid in the kernel "
              "log. The other may be ended too. When both have gone, a new client must work.",
          .opt_in = "provoke-mps-fault",
          .kind = Kind::in_processes,
          .metrics = {start_time()},
          .note =
              [](const Evidence& seen) {
                return detail_of<bool>(seen.record, "other_client_survived")
                           ? "the other client survived"
                           : "the fault ended the other client too";
              },
          .measure = GPUVET_MEASURE(measure_fault_recovery)};
}

}  // namespace gpuvet::mps
