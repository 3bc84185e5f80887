#include "harness/worker/runner.hpp"

#include <utility>

#include "harness/model/result/channel.hpp"
#include "harness/worker/monitor.hpp"
#include "harness/worker/numa.hpp"

namespace gpuvet {
namespace {

/// A fault poisons the context, and a skip does not.
bool leaves_worker_usable(const Record& record) {
  return !record.stop || effect_of(finding_from(*record.stop)) <= Effect::skip;
}

}  // namespace

Runner::Runner(const Descriptor& check, const Request& first)
    : numa_error_(
          first.gpus.size() > 1 || check.execution.per_node
              ? ""
              : bind_to_numa_node(first.gpus.at(0).numa_node, first.gpus.at(0).local_cpus)) {
  for (const Gpu& gpu : first.gpus) {
    gpus_.emplace_back(gpu, &neighbours_.try_emplace(gpu.uuid, nvml_, gpu).first->second);
  }
}

/// A GPU that is in use is left alone: a context or a memory sweep could end someone's job.
void Runner::admit(TestedGpu& tested, const Descriptor& check, const Request& request) {
  if (check.execution.per_node) return;
  Conditions& conditions = tested.record.conditions.emplace();
  const auto give_way = [&] {
    if (request.step && request.step->shares_gpu) return;
    if (const auto busy = sharing(conditions)) throw Stopped(*busy);
  };
  conditions.other_processes = tested.neighbours->list();
  give_way();
  if (!check.execution.worker_context) return;
  if (!tested.device) {
    open_context(tested.gpu);
    tested.neighbours->recognise_self();
    const auto report_and_exit = [this, seconds = request.hang_seconds] {
      stop_all(hang(seconds));
      channel::send(Reply{.records = records()});
      _exit(0);
    };
    tested.device.emplace(
        HangWatch{.seconds = request.hang_seconds, .report_and_exit = report_and_exit});
  }
  tested.device->activate();
  conditions.time_lost_percent = tested.device->time_lost_percent();
  give_way();
}

void Runner::close(TestedGpu& tested, const Descriptor& check, Conditions conditions) const {
  if (check.execution.per_node) return;
  conditions.numa_error = numa_error_;
  // The check's own processes are gone by now, so any that are left are neighbours.
  if (!watches_neighbours(check.execution)) conditions.other_processes = tested.neighbours->list();
  if (check.execution.worker_context && tested.device) {
    tested.device->activate();
    conditions.time_lost_percent = tested.device->time_lost_percent();
    conditions.mps_client = Device::is_mps_client();
  }
  tested.record.conditions = std::move(conditions);
}

void Runner::admit_and_measure(const Descriptor& check, Measure measure, const Request& request) {
  std::vector<TestedGpu*> admitted;
  for (TestedGpu& tested : gpus_) {
    tested.under_way = "starting";
    tested.record.stop = attempt(check.id, [&] { admit(tested, check, request); });
    tested.under_way.clear();
    if (!tested.record.stop) admitted.push_back(&tested);
  }
  // The other nodes count on every rank.
  const std::size_t needed = is_across_nodes(check) ? gpus_.size() : 1;
  if (admitted.size() < (check.execution.across_gpus ? 2 : needed)) {
    throw Stopped(
        {.code = "check.blocked", .summary = "Not run, because no other GPU can be used."});
  }
  std::list<Monitor> monitors;
  std::list<Context> contexts;
  std::vector<Context*> team;
  for (TestedGpu* tested : admitted) {
    Device* device =
        !check.execution.worker_context || !tested->device ? nullptr : &*tested->device;
    team.push_back(&contexts.emplace_back(Context::Parts{
        .check = &check,
        .request = &request,
        .gpu = &tested->gpu,
        .device = device,
        .monitor = &monitors.emplace_back(nvml_, tested->gpu, *tested->neighbours, check.execution),
        .record = &tested->record,
        .under_way = &tested->under_way,
        .inject = tested == &gpus_.front() ? request.inject : "",
        .team = &team,
        .between_steps = &between_steps_,
        .handshake = &handshake_}));
  }
  measure(contexts.front());
  for (std::size_t i = 0; i < team.size(); ++i) close(*admitted[i], check, team[i]->conditions());
}

/// Where the check has said which GPUs it was at, the others are not at fault.
void Runner::stop_all(const Stop& stop) {
  const bool located =
      std::ranges::any_of(gpus_, [](const TestedGpu& tested) { return !tested.under_way.empty(); });
  for (TestedGpu& tested : gpus_) {
    if (tested.record.stop) continue;
    Stop own = stop;
    if (located && tested.under_way.empty()) {
      own = {.code = "check.blocked",
             .summary = "Stopped early because of a problem on another GPU."};
    } else if (located) {
      own.evidence.push_back("while " + tested.under_way);
    }
    tested.record.stop = std::move(own);
  }
}

/// A GPU that is its own peer has two seats, and one record.
std::vector<Record> Runner::records() const {
  std::vector<Record> records;
  for (const TestedGpu& tested : gpus_) {
    const auto& seen = tested.record.verification;
    if (records.empty() || records.back().gpus != tested.record.gpus) {
      records.push_back(tested.record);
    } else if (auto& account = records.back().verification; account && seen) {
      add_to(*account, seen->bytes, seen->wrong, seen->examples);
    }
  }
  return records;
}

Reply Runner::run(const Descriptor& check, Measure measure, const Request& request) {
  for (TestedGpu& tested : gpus_) {
    tested.record = {.id = check.id, .version = check.version, .gpus = {tested.gpu.index}};
    if (check.execution.per_node) tested.record.gpus.clear();
  }
  if (const auto stop = attempt(check.id, [&] { admit_and_measure(check, measure, request); }))
    stop_all(*stop);
  for (TestedGpu& tested : gpus_) {
    // A neighbour that came after the check began may have taken the memory, or the whole GPU.
    Record& record = tested.record;
    const bool may_be_crowded_out =
        record.stop &&
        any_glob_matches({"memory.too_little", "gpu.unavailable"}, record.stop->code) &&
        watches_neighbours(check.execution);
    if (may_be_crowded_out && record.conditions) {
      record.conditions->other_processes = tested.neighbours->list();
    }
  }
  Reply reply{.records = records(), .handshake = std::exchange(handshake_, {})};
  reply.reusable = !check.spoils_worker && std::ranges::all_of(reply.records, leaves_worker_usable);
  return reply;
}

}  // namespace gpuvet
