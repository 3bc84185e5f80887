#include "harness/supervisor/probe_client.hpp"

#include <fmt/format.h>

#include "harness/facts/host.hpp"
#include "harness/result/codec.hpp"
#include "harness/util/enum_names.hpp"
#include "harness/util/files.hpp"
#include "harness/util/input_error.hpp"
#include "harness/util/stopwatch.hpp"

namespace gpuvet {
namespace {

/// Without persistence mode the driver takes seconds for each GPU.
constexpr double step_deadline_seconds = 50;

Stop timed_out(ProbeStep step, double seconds) {
  const std::string evidence =
      fmt::format("the step \"{}\" had not ended after {:g} s", name_of(step), seconds);
  if (step == ProbeStep::start) {
    return {.code = "worker.timeout", .summary = "The worker never began.", .evidence = {evidence}};
  }
  return {.code = "driver.hang", .summary = "The driver does not answer.", .evidence = {evidence}};
}

}  // namespace

ProbeClient::ProbeClient(const WorkerSettings& settings, Interrupts& interrupts)
    : facts_(host_facts()) {
  if (access(settings.program.c_str(), X_OK) != 0) {
    const std::string cause = system_error_text();
    facts_.node.probe_stop = Stop{.code = "worker.missing",
                                  .summary = "The worker program cannot be run.",
                                  .evidence = {settings.program + ": " + cause}};
    return;
  }
  WorkerProcess& worker = worker_.emplace(settings, "probe");
  auto stop = listen(worker, step_deadline_seconds * settings.timeout_scale, interrupts);
  if (!stop) return;
  if (!worker.kill())
    stop->evidence.push_back(fmt::format("pid {} outlives SIGKILL", worker.pid()));
  facts_.node.probe_stop = std::move(stop);
}

std::optional<Stop> ProbeClient::listen(WorkerProcess& worker, double deadline_seconds,
                                        Interrupts& interrupts) {
  Stopwatch in_step;
  while (facts_.node.probe_step != ProbeStep::done) {
    if (interrupts.raised()) return interrupted();
    const auto news = worker.news();
    if (const auto* stop = std::get_if<Stop>(&news)) return *stop;
    if (const auto* line = std::get_if<std::string>(&news)) {
      try {
        auto facts = from_json_text<Facts>(*line, "the probe");
        if (facts.node.probe_step <= facts_.node.probe_step) {
          return rubbish(*line, "it is not the probe's next step");
        }
        facts_ = std::move(facts);
        in_step = {};
      } catch (const InputError& error) {
        return rubbish(*line, error.what());
      }
    } else if (in_step.seconds() > deadline_seconds) {
      return timed_out(facts_.node.probe_step, deadline_seconds);
    } else {
      WorkerProcess::await_any({&worker}, interrupts);
    }
  }
  return std::nullopt;
}

}  // namespace gpuvet
