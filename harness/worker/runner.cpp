#include "harness/worker/runner.hpp"

#include "harness/result/channel.hpp"
#include "harness/worker/context.hpp"
#include "harness/worker/monitor.hpp"
#include "harness/worker/numa.hpp"

namespace gpuvet {

Runner::Runner(const Request& first)
    : numa_error_(bind_to_numa_node(first.gpu.numa_node, first.gpu.local_cpus)),
      neighbours_(nvml_, first.gpu) {}

Device& Runner::open_device(const Request& request) {
  if (device_) return *device_;
  open_context(request.gpu);
  neighbours_.recognise_self();
  const double seconds = request.hang_seconds;
  return device_.emplace(
      HangWatch{.seconds = seconds, .report_and_exit = [this, seconds] { report_hang(seconds); }});
}

void Runner::report_hang(double seconds) {
  record_.stop = hang(seconds);
  channel::send(Reply{.record = record_});
  _exit(0);
}

void Runner::measure(const Descriptor& check, const Request& request) {
  // A GPU that is in use is left alone: a context or a memory sweep could end someone's job.
  Conditions& conditions = record_.conditions.emplace();
  conditions.other_processes = neighbours_.list();
  if (const auto busy = sharing(conditions)) throw Stopped(*busy);
  Device* device = check.kind == Kind::in_processes ? nullptr : &open_device(request);
  if (device != nullptr) conditions.time_lost_percent = device->time_lost_percent();
  if (const auto busy = sharing(conditions)) throw Stopped(*busy);

  Monitor monitor(nvml_, request.gpu, neighbours_, check.kind);
  Context context(check, request, device, monitor, record_);
  check.measure(context);
  conditions = monitor.conditions();
  conditions.numa_error = numa_error_;
  // The check's own processes are gone by now, so any that are left are neighbours.
  if (!watches_neighbours(check.kind)) conditions.other_processes = neighbours_.list();
  if (device == nullptr) return;
  conditions.time_lost_percent = device->time_lost_percent();
  conditions.mps_client = Device::is_mps_client();
}

Reply Runner::run(const Descriptor& check, const Request& request) {
  record_ = {.id = check.id, .version = check.version, .gpus = {request.gpu.index}};
  try {
    measure(check, request);
  } catch (const Stopped& stopped) {
    record_.stop = stopped.stop();
  } catch (const std::exception& error) {
    record_.stop = Stop{.code = "worker.error",
                        .summary = check.id + " ended with an error.",
                        .evidence = {error.what()}};
  }
  // A fault poisons the context, and a skip does not.
  const bool sound = !record_.stop || effect_of(finding_from(*record_.stop)) <= Effect::skip;
  return {.record = record_, .reusable = sound && !check.spoils_worker};
}

}  // namespace gpuvet
