#include "harness/run/supervisor/probe_client.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/enum_names.hpp"
#include "harness/base/files.hpp"
#include "harness/model/result/channel.hpp"
#include "harness/node/host.hpp"
#include "harness/node/survey/survey.hpp"

namespace gpuvet {
namespace {

/// Without persistence mode the driver takes seconds for each GPU, and a log can be gigabytes.
constexpr double step_seconds = 50;
constexpr double step_seconds_a_gpu = 10;
/// After an interrupt, the closing readings get this long: they judge what has run.
constexpr double closing_grace_seconds = 1;
/// These files come from memory, unless the driver is stuck.
constexpr double driver_files_seconds = 10;
/// The most that is done with those is to unpack a kernel module.
constexpr double plain_files_seconds = 25;

Stop late(const std::string& step, bool in_driver) {
  return {.code = in_driver ? "driver.hang" : "worker.timeout",
          .summary = in_driver ? "The driver does not answer."
                               : "Reading the node's system information timed out.",
          .evidence = {fmt::format("the step \"{}\"", step)}};
}

}  // namespace

ProbeClient::ProbeClient(WorkerSettings settings, const Interrupts& interrupts, Root root,
                         const std::string& application, bool tidy)
    : settings_(std::move(settings)),
      interrupts_(&interrupts),
      root_(std::move(root)),
      facts_(root_.is_live() ? host_facts(root_) : Facts{.tool = this_tool()}) {
  if (root_.is_live()) probe(tidy);
  survey(application);
}

std::optional<Stop> ProbeClient::hear(WorkerProcess& child, double seconds, Stop timed_out) {
  const bool closing = facts_.node.system.step == SurveyStep::done;
  auto heard = child.await_facts(*interrupts_,
                                 {.seconds = seconds,
                                  .seconds_after_interrupt = closing ? closing_grace_seconds : 0,
                                  .timed_out = std::move(timed_out)});
  if (auto* facts = std::get_if<Facts>(&heard)) {
    facts_ = std::move(*facts);
    return std::nullopt;
  }
  Stop stop = std::get<Stop>(heard);
  if (!child.kill())
    stop.evidence.push_back(fmt::format("pid {} is still there after SIGKILL", child.pid()));
  return stop;
}

void ProbeClient::probe(bool tidy) {
  std::optional<Stop> stop;
  if (access(settings_.program.c_str(), X_OK) != 0) {
    const std::string cause = system_error_text();
    stop = Stop{.code = "worker.missing",
                .summary = "gpuvet-worker cannot be started.",
                .evidence = {settings_.program + ": " + cause}};
  } else {
    worker_.emplace(settings_, tidy ? "probe" : "look");
  }
  while (worker_ && !stop && facts_.node.probe_step != ProbeStep::done) {
    const ProbeStep step = facts_.node.probe_step;
    const double seconds =
        step_seconds + (step_seconds_a_gpu * static_cast<double>(facts_.node.pci_gpus.size()));
    stop = hear(*worker_, step == ProbeStep::driver_files ? driver_files_seconds : seconds,
                late(name_of(step), step != ProbeStep::start));
    if (!stop && facts_.node.probe_step <= step) {
      stop = invalid_output(name_of(facts_.node.probe_step), "it is not the probe's next step");
    }
  }
  if (stop) worker_.reset();
  facts_.node.probe_stop = std::move(stop);
}

void ProbeClient::survey(const std::string& application) {
  WorkerProcess child(settings_, [&] {
    // Any file under --root may block, so only the child reads one.
    survey_node(root_, application, root_.is_live() ? facts_ : host_facts(root_),
                [](const Facts& known) { channel::send(known); });
  });
  std::optional<Stop> stop;
  while (!stop && facts_.node.system.step != SurveyStep::done) {
    const SurveyStep step = facts_.node.system.step;
    const bool in_driver = step == SurveyStep::driver_files;
    double seconds = step == SurveyStep::files ? plain_files_seconds : step_seconds;
    if (in_driver || step == SurveyStep::start) seconds = driver_files_seconds;
    stop = hear(child, seconds, late(name_of(step), in_driver));
  }
  if (!facts_.node.probe_stop) facts_.node.probe_stop = std::move(stop);
}

void ProbeClient::close() {
  const Node before = facts_.node;
  std::optional<Stop> stop;
  if (worker_ &&
      std::ranges::any_of(facts_.gpus, [](const Gpu& gpu) { return gpu.health.has_value(); })) {
    worker_->send("close\n");
    stop = hear(*worker_, step_seconds, late("health after the run", true));
    // The worker has never seen the survey.
    auto events = std::move(facts_.node.xid_events);
    facts_.node = before;
    facts_.node.xid_events = std::move(events);
  }
  WorkerProcess child(settings_, [&] {
    survey_again(root_, facts_.node.system);
    channel::send(facts_);
  });
  const auto log_stop = hear(child, step_seconds, late("the kernel log after the run", false));
  facts_.node.closing_stop = stop ? stop : log_stop;
}

}  // namespace gpuvet
