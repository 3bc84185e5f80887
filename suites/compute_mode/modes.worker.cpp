#include "suites/compute_mode/modes.hpp"

#include "harness/worker/sharing/mode_change.hpp"
#include "harness/worker/sharing/participant.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::compute_mode {
namespace {

void try_to_share(Context& context, const std::string& mode) {
  const auto note = [&](const char* attempt, const Report& report) {
    context.detail(mode + "." + attempt, std::int64_t{report.code});
    return report.code == 0;
  };
  const Order brief{.action = Action::work, .duration_ns = 100'000};
  Participant first(context, current_environment());
  const Report opened = first.finish();
  context.detail(mode + ".mps_client", opened.mps_client);
  if (!note("first_process", opened)) return;
  // A process that cannot be seen may hold an exclusive GPU, or be working on a shared one.
  if (const auto busy = sharing({.time_lost_percent = opened.time_lost_percent}))
    throw Stopped(*busy);
  Participant second(context, current_environment());
  first.ask(brief);
  note("second_thread", first.ask({.action = Action::second_thread}));
  note("second_context", first.ask({.action = Action::second_context}));
  if (note("second_process", second.finish())) second.ask(brief);
  first.release();
}

}  // namespace

void measure_enforcement(Context& context) {
  try_to_share(context, context.gpu().compute_mode);
}

void measure_cycle(Context& context) {
  {
    const ModeChange change(context.gpu());
    for (const char* mode : cycled_modes) {
      change.set(mode);
      try_to_share(context, mode);
    }
  }
  const Nvml library;
  context.detail("mode_afterwards", library.compute_mode(library.device(context.gpu().pci_bus_id)));
}

}  // namespace gpuvet::compute_mode
